use crate::olm::{Form, may_ship_in_bundle};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "unsupported-kind",
    severity: Error,
    summary: "The bundle ships a kind that OLM does not install",
    doc: "\
OLM installs a fixed list of kinds: CRDs, RBAC, Services, ConfigMaps, Secrets, and a few for monitoring and the
console. Any other fails the whole InstallPlan.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let objects = cx
        .operator
        .objects
        .iter()
        .filter(|_| bundle.files.form == Form::Bundle);
    for object in objects.filter(|object| !may_ship_in_bundle(object)) {
        let draft = Draft::new(
            object.node.get("kind"),
            format!("OLM cannot install {object}"),
            "remove it, and let the operator create it",
        );
        out.report(
            draft
                .cause(&object.cause())
                .effect("the InstallPlan fails: unknown kind"),
        );
    }
}
