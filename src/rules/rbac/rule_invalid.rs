use crate::rbac::invalid;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "rule-invalid",
    severity: Error,
    summary: "The API server refuses a role or a binding, which fails the InstallPlan",
    doc: "\
One refused object stops the plan, and the CSV stays Pending with `RequirementsNotMet`. Refused are:

- a rule with no `verbs`, no `apiGroups` or no `resources`, or with both resources and `nonResourceURLs`;
- `nonResourceURLs` under `permissions` or in a Role, in AllNamespaces too;
- a permissions entry whose `serviceAccountName` is empty or not a valid name;
- a shipped binding with a bad `roleRef` or subject, such as an account with no namespace in a ClusterRoleBinding.",
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    for invalid in invalid::in_bundle(cx.operator)
        .into_iter()
        .filter(|invalid| !cx.is_mistyped(invalid.node))
    {
        let draft = Draft::new(invalid.node, invalid.problem, invalid.cure).cause(&invalid.cause);
        out.report(
            draft
                .modes(cx.operator.modes().to_vec())
                .effect(format!("the install fails: {}", invalid.refusal)),
        );
    }
}
