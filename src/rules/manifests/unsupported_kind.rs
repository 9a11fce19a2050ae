use crate::olm::{Form, may_ship_in_bundle};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "unsupported-kind",
    class: Class::Fault,
    severity: Error,
    summary: "The bundle ships a kind that OLM does not install",
    doc: "\
OLM installs a fixed list of kinds: CRDs, RBAC, Services, ConfigMaps, Secrets, and a few for
scheduling, networking, monitoring and the console. An object of any other kind fails the whole
InstallPlan. That goes for a PodMonitor too, though opm and the validators accept it.

OLM v0 installs a Subscription, and the validators refuse it, so that is policy.",
    sources: &[
        "operator-framework/operator-lifecycle-manager pkg/controller/operators/catalog/supportedresources.go isSupported",
        "operator-framework/operator-registry pkg/lib/bundle/supported_resources.go IsSupported",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    // In the other forms, an object beside the CSV may not be meant for a bundle image.
    if bundle.files.form != Form::Bundle {
        return;
    }
    for object in &cx.operator.objects {
        if may_ship_in_bundle(object) {
            continue;
        }
        let draft = Draft::new(
            object.kind_node(),
            format!("OLM cannot install {object}"),
            "remove the object from the bundle, and let the operator create it",
        )
        .cause(&object.cause())
        .kin(object.kind, object.name)
        .effect("the InstallPlan fails: the InstallPlan contains invalid data");
        if object.kind == "Subscription" {
            out.report(
                draft
                    .class(Class::Policy)
                    .effect("the validators refuse the bundle"),
            );
        } else {
            out.report(draft);
        }
    }
}
