use crate::olm::Form;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "unsupported-kind",
    severity: Error,
    summary: "The bundle ships a kind that OLM does not install",
    doc: "\
OLM installs a fixed list of kinds: CRDs, RBAC, Services, ConfigMaps, Secrets, and a few for monitoring and the
console. Any other fails the whole InstallPlan.",
    check: Check::Bundle(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let objects = cx
        .bundle
        .objects
        .iter()
        .filter(|_| cx.bundle.input.form == Form::Bundle);
    for object in objects.filter(|object| !object.may_ship_in_bundle()) {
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
