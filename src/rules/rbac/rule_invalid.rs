use crate::rbac::invalid;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "rule-invalid",
    severity: Error,
    summary: "The API server refuses a role or a binding, so the install fails",
    doc: "\
One refused object stops the InstallPlan, and the CSV stays Pending with `RequirementsNotMet`. A
chart or a set of manifests fails to apply in the same way. The API server refuses:

- a rule with no `verbs`, no `apiGroups` or no `resources`, or with both resources and
  `nonResourceURLs`;
- `nonResourceURLs` under `permissions` or in a Role, even in AllNamespaces;
- a permissions entry whose `serviceAccountName` is empty or not a valid name;
- a shipped binding with a bad `roleRef` or subject, such as an account with no namespace in a
  ClusterRoleBinding.",
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    for invalid in invalid::in_bundle(cx.operator) {
        // A field of the wrong type reads as empty, and `manifest-invalid` names the real cause.
        if cx.is_mistyped(invalid.node) {
            continue;
        }
        let draft = Draft::new(invalid.node, invalid.problem, invalid.cure)
            .cause(&invalid.cause)
            .modes(cx.operator.modes().to_vec())
            .effect(format!("the install fails: {}", invalid.refusal));
        out.report(draft);
    }
}
