//! The API server's validation of RBAC objects, after `pkg/apis/rbac/validation/validation.go` in
//! Kubernetes. One refusal fails a whole InstallPlan.

use crate::kube::{Binding, Cause, PolicyRule, RBAC_GROUP, Subject, names};
use crate::olm::may_ship_in_bundle;
use crate::operator::Operator;
use crate::yaml::Node;

/// Something that the API server refuses.
pub struct Invalid<'a> {
    pub cause: Cause,
    pub node: Node<'a>,
    pub problem: &'static str,
    /// As the API server words it.
    pub refusal: &'static str,
    /// What to change.
    pub cure: &'static str,
}

/// Whether OLM would fail to carry out the bundle's InstallPlan.
pub fn fails_plan(operator: &Operator) -> bool {
    if operator.is_applied_directly() {
        return false;
    }
    !in_bundle(operator).is_empty() || !operator.objects.iter().all(may_ship_in_bundle)
}

/// The first fault of each account name, rule and binding that is installed with the operator.
pub fn in_bundle<'a>(operator: &Operator<'a>) -> Vec<Invalid<'a>> {
    let mut found = Vec::new();
    for permission in &operator.grants.permissions {
        found.extend(of_account_name(permission.account));
        for rule in &permission.rules {
            found.extend(of_rule(rule, permission.is_cluster));
        }
    }
    for role in &operator.grants.roles {
        for rule in &role.rules {
            found.extend(of_rule(rule, role.is_cluster));
        }
    }
    for binding in &operator.grants.bindings {
        // OpenShift's legacy bindings have other fields, which these checks do not fit.
        if !binding.object.is_legacy_rbac() {
            found.extend(of_binding(binding));
        }
    }
    found
}

/// OLM creates a ServiceAccount of the name that an entry of the CSV's permissions gives.
fn of_account_name(name: Node<'_>) -> Option<Invalid<'_>> {
    let cure = "set `serviceAccountName` to the account that the deployment runs as";
    if name.text().is_empty() {
        return Some(Invalid {
            cause: Cause::new("account-absent"),
            node: name,
            problem: "a permissions entry has no service account",
            refusal: "metadata.name: Required value",
            cure,
        });
    }
    if !names::is_dns_subdomain(name.text()) {
        return Some(Invalid {
            cause: Cause::new("account-name-malformed"),
            node: name,
            problem: "a service account's name is not a DNS subdomain",
            refusal: "metadata.name: Invalid value",
            cure,
        });
    }
    None
}

/// The first fault of a rule. `is_cluster` says that it goes into a ClusterRole.
pub fn of_rule<'a>(rule: &PolicyRule<'a>, is_cluster: bool) -> Option<Invalid<'a>> {
    // A rule that is written nowhere is the cluster's own, or OLM's.
    let node = rule.node?;
    if rule.verbs.is_empty() {
        return Some(Invalid {
            cause: Cause::new("rule-without-verbs"),
            node,
            problem: "an RBAC rule has no `verbs`",
            refusal: "verbs: Required value: verbs must contain at least one value",
            cure: "list its `verbs`, or remove the rule",
        });
    }
    if rule.urls.is_empty() {
        of_resource_rule(rule, node)
    } else {
        of_url_rule(rule, node.get("nonResourceURLs"), is_cluster)
    }
}

fn of_resource_rule<'a>(rule: &PolicyRule, node: Node<'a>) -> Option<Invalid<'a>> {
    if rule.groups.is_empty() {
        return Some(Invalid {
            cause: Cause::new("rule-without-groups"),
            node,
            problem: "an RBAC rule has no `apiGroups`",
            refusal: "apiGroups: Required value: resource rules must supply at least one api group",
            cure: "list its `apiGroups`; the core group is `apiGroups: [\"\"]`",
        });
    }
    if rule.resources.is_empty() {
        return Some(Invalid {
            cause: Cause::new("rule-without-resources"),
            node,
            problem: "an RBAC rule has no `resources`",
            refusal: "resources: Required value: resource rules must supply at least one resource",
            cure: "list its `resources`, or remove the rule",
        });
    }
    None
}

fn of_url_rule<'a>(rule: &PolicyRule, urls: Node<'a>, is_cluster: bool) -> Option<Invalid<'a>> {
    if !is_cluster {
        return Some(Invalid {
            cause: Cause::new("rule-urls-in-namespace"),
            node: urls,
            problem: "a namespaced RBAC rule has `nonResourceURLs`",
            refusal: "nonResourceURLs: Invalid value: \
                      namespaced rules cannot apply to non-resource URLs",
            cure: "move the rule to `clusterPermissions` or a ClusterRole",
        });
    }
    if !rule.groups.is_empty() || !rule.resources.is_empty() || !rule.names.is_empty() {
        return Some(Invalid {
            cause: Cause::new("rule-urls-and-resources"),
            node: urls,
            problem: "an RBAC rule names both resources and `nonResourceURLs`",
            refusal: "nonResourceURLs: Invalid value: \
                      rules cannot apply to both regular resources and non-resource URLs",
            cure: "split it into two rules",
        });
    }
    None
}

/// The first fault of a binding.
pub fn of_binding<'a>(binding: &Binding<'a>) -> Option<Invalid<'a>> {
    if let Some(invalid) = of_role_ref(binding) {
        return Some(invalid);
    }
    binding
        .subjects
        .iter()
        .find_map(|subject| of_subject(subject, binding.is_cluster))
}

fn of_role_ref<'a>(binding: &Binding<'a>) -> Option<Invalid<'a>> {
    if binding.role_name.text().is_empty() {
        return Some(Invalid {
            cause: Cause::new("binding-without-role"),
            node: binding.role_name,
            problem: "a binding names no role",
            refusal: "roleRef.name: Required value",
            cure: "set `roleRef.name`",
        });
    }

    let role_ref = binding.object.node.get("roleRef");
    let is_allowed_kind = match binding.role_kind {
        "ClusterRole" => true,
        "Role" => !binding.is_cluster,
        _ => false,
    };
    if !is_allowed_kind {
        return Some(Invalid {
            cause: Cause::new("binding-role-kind"),
            node: role_ref.get("kind"),
            problem: "a binding refers to a kind of role that it cannot bind",
            refusal: "roleRef.kind: Unsupported value",
            cure: "set `roleRef.kind` to ClusterRole, or in a RoleBinding to Role",
        });
    }

    // The server fills in a group that is left out.
    let group = role_ref.get("apiGroup");
    if group.non_empty().is_some_and(|group| group != RBAC_GROUP) {
        return Some(Invalid {
            cause: Cause::new("binding-role-group"),
            node: group,
            problem: "a binding's role has the wrong `apiGroup`",
            refusal: "roleRef.apiGroup: Unsupported value",
            cure: "set `roleRef.apiGroup` to rbac.authorization.k8s.io",
        });
    }
    None
}

fn of_subject<'a>(subject: &Subject<'a>, is_cluster: bool) -> Option<Invalid<'a>> {
    if subject.name.is_empty() {
        return Some(Invalid {
            cause: Cause::new("subject-unnamed"),
            node: subject.node,
            problem: "a binding's subject has no name",
            refusal: "subjects.name: Required value",
            cure: "set its `name`",
        });
    }

    let expected_group = match subject.kind {
        Subject::ACCOUNT => "",
        "User" | "Group" => RBAC_GROUP,
        _ => {
            return Some(Invalid {
                cause: Cause::new("subject-kind"),
                node: subject.node.get("kind"),
                problem: "a binding's subject is of an unknown kind",
                refusal: "subjects.kind: Unsupported value",
                cure: "set its `kind` to ServiceAccount, User or Group",
            });
        }
    };
    let group = subject.node.get("apiGroup");
    if !group.text().is_empty() && group.text() != expected_group {
        return Some(Invalid {
            cause: Cause::new("subject-group"),
            node: group,
            problem: "a binding's subject has the wrong `apiGroup`",
            refusal: "subjects.apiGroup: Unsupported value",
            cure: "remove its `apiGroup`",
        });
    }

    // In a RoleBinding, an account with no namespace is taken to be in the binding's.
    if is_cluster && subject.kind == Subject::ACCOUNT && subject.namespace.is_empty() {
        return Some(Invalid {
            cause: Cause::new("subject-without-namespace"),
            node: subject.node,
            problem: "a ClusterRoleBinding's account has no namespace",
            refusal: "subjects.namespace: Required value",
            cure: "give the subject a `namespace`; \
                   in a bundle, move the role's rules to `clusterPermissions` instead",
        });
    }
    None
}
