use crate::kube::PolicyRule;
use crate::rbac::Request;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "rbac-creates-crds",
    class: Class::Advice,
    severity: Note,
    summary: "The operator may create or patch CRDs",
    doc: "\
OLM manages a bundle's CRDs, and checks that an upgrade of them is safe. An operator that writes
CRDs itself bypasses those checks.

Only an RBAC rule that names the group `apiextensions.k8s.io` is reported. A rule for every group
is not.",
    sources: &[],
    requires: &[],
    check: Check::Bundle(check),
};

const CRD_GROUP: &str = "apiextensions.k8s.io";

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    let permissions = cx.operator.grants.permissions.iter();
    let mut rules = permissions.flat_map(|permission| &permission.rules);
    if let Some(rule) = rules.find(|rule| writes_crds(rule))
        && let Some(group) = rule.locate_group(CRD_GROUP)
    {
        out.report(Draft::new(
            group,
            "the operator may write CRDs",
            "ship the CRDs in the bundle, or depend on the operator that owns them",
        ));
    }
}

fn writes_crds(rule: &PolicyRule) -> bool {
    if !rule.groups.contains(&CRD_GROUP) {
        return false;
    }
    ["create", "patch"]
        .iter()
        .any(|verb| rule.allows(&Request::new(verb, CRD_GROUP, "customresourcedefinitions")))
}
