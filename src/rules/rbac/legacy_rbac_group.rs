use crate::model::{RBAC_GROUP, legacy_rbac};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "legacy-rbac-group",
    severity: Warning,
    summary: "An object is in the group `authorization.openshift.io`",
    doc: "Only OpenShift serves this group.",
    reads: Reads::Install,
    check,
};

fn check(cx: &Context, out: &mut Verdict) {
    for object in cx.bundle.objects.iter().filter(|object| object.group == legacy_rbac::GROUP) {
        let message = format!("{object} is in OpenShift's legacy RBAC group");
        let draft = Draft::new(object.node.get("apiVersion"), message, "use Kubernetes RBAC").yaml(format!("apiVersion: {RBAC_GROUP}/v1"));
        out.report(draft.about(object.to_string()).effect("only OpenShift serves this group"));
    }
}
