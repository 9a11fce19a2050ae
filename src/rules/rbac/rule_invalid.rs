use super::legacy_rbac_group;
use crate::kube::legacy_rbac;
use crate::rbac::invalid;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "rule-invalid",
    class: Class::Fault,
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
    sources: &[
        "kubernetes/kubernetes pkg/apis/rbac/validation/validation.go ValidatePolicyRule ValidateRoleBinding",
        "operator-framework/operator-lifecycle-manager pkg/controller/registry/resolver/rbac.go RBACForClusterServiceVersion",
    ],
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    for invalid in invalid::in_bundle(cx.operator) {
        // A field of the wrong type reads as empty, and `manifest-invalid` names the real cause.
        if cx.is_mistyped(invalid.node) {
            continue;
        }
        let mut draft = Draft::new(invalid.node, invalid.problem, invalid.cure)
            .cause(&invalid.cause)
            .modes(cx.operator.modes().to_vec())
            .effect(format!("the install fails: {}", invalid.refusal));
        if lies_in_legacy_object(cx.operator, invalid.node) {
            draft = draft.yields_to(&legacy_rbac_group::RULE);
        }
        out.report(draft);
    }
}

/// In a bundle each object has a file of its own.
fn lies_in_legacy_object(operator: &Operator, node: Node) -> bool {
    operator.objects.iter().any(|object| {
        object.is_bundled
            && object.group == legacy_rbac::GROUP
            && std::ptr::eq(object.node.file, node.file)
    })
}
