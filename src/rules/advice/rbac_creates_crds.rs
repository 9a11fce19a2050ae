use crate::rbac::Request;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "rbac-creates-crds",
    severity: Note,
    summary: "The operator may create or patch CRDs",
    doc: "\
OLM manages a bundle's CRDs. An operator that writes its own bypasses OLM's checks on upgrade. Only a rule that names
the group `apiextensions.k8s.io` counts.",
    requires: &[],
    check: Check::Bundle(check),
};

const GROUP: &str = "apiextensions.k8s.io";

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    let mut rules = cx
        .operator
        .grants
        .permissions
        .iter()
        .flat_map(|permission| &permission.rules)
        .filter(|rule| rule.groups.contains(&GROUP));
    let writes = rules.find(|rule| {
        ["create", "patch"]
            .iter()
            .any(|verb| rule.allows(&Request::new(verb, GROUP, "customresourcedefinitions")))
    });
    if let Some(at) = writes.and_then(|rule| rule.locate_group(GROUP)) {
        out.report(Draft::new(
            at,
            "the operator may write CRDs",
            "ship them in the bundle, or depend on the operator that owns them",
        ));
    }
}
