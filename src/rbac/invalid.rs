//! The API server's validation of RBAC objects. One refusal fails a whole InstallPlan.

use crate::kube::{Binding, Cause, PolicyRule, RBAC_GROUP, Subject, legacy_rbac, names};
use crate::olm::may_ship_in_bundle;
use crate::operator::Operator;
use crate::yaml::Node;

pub struct Invalid<'a> {
    pub cause: Cause,
    pub node: Node<'a>,
    pub problem: &'static str,
    /// As the API server words it.
    pub refusal: &'static str,
    pub cure: &'static str,
}

pub fn fails_plan(operator: &Operator) -> bool {
    !operator.is_applied_directly()
        && (!in_bundle(operator).is_empty()
            || operator
                .objects
                .iter()
                .any(|object| !may_ship_in_bundle(object)))
}

pub fn in_bundle<'a>(operator: &Operator<'a>) -> Vec<Invalid<'a>> {
    let mut found = Vec::new();
    for permission in &operator.grants.permissions {
        found.extend(of_account_name(permission.account));
        found.extend(
            permission
                .rules
                .iter()
                .filter_map(|rule| of_rule(rule, permission.is_cluster)),
        );
    }
    for role in &operator.grants.roles {
        found.extend(
            role.rules
                .iter()
                .filter_map(|rule| of_rule(rule, role.is_cluster)),
        );
    }
    found.extend(
        operator
            .grants
            .bindings
            .iter()
            .filter(|binding| binding.object.group != legacy_rbac::GROUP)
            .filter_map(of_binding),
    );
    found
}

fn invalid<'a>(
    cause: Cause,
    node: Node<'a>,
    problem: &'static str,
    refusal: &'static str,
    cure: &'static str,
) -> Option<Invalid<'a>> {
    Some(Invalid {
        cause,
        node,
        problem,
        refusal,
        cure,
    })
}

fn of_account_name(node: Node<'_>) -> Option<Invalid<'_>> {
    let cure = "set `serviceAccountName` to the account that the deployment runs as";
    match node.text() {
        "" => invalid(
            Cause::new("account-absent"),
            node,
            "a permissions entry has no service account",
            "metadata.name: Required value",
            cure,
        ),
        name if !names::is_dns_subdomain(name) => invalid(
            Cause::new("account-name-malformed"),
            node,
            "a service account's name is not a DNS subdomain",
            "metadata.name: Invalid value",
            cure,
        ),
        _ => None,
    }
}

pub fn of_rule<'a>(rule: &PolicyRule<'a>, is_cluster: bool) -> Option<Invalid<'a>> {
    let node = rule.node?;
    let names_resources =
        !(rule.groups.is_empty() && rule.resources.is_empty() && rule.names.is_empty());
    if rule.verbs.is_empty() {
        let refusal = "verbs: Required value: verbs must contain at least one value";
        invalid(
            Cause::new("rule-without-verbs"),
            node,
            "a rule has no verbs",
            refusal,
            "list its `verbs`, or remove the rule",
        )
    } else if !rule.urls.is_empty() && !is_cluster {
        let refusal =
            "nonResourceURLs: Invalid value: namespaced rules cannot apply to non-resource URLs";
        let cure = "move the rule to `clusterPermissions` or a ClusterRole";
        invalid(
            Cause::new("rule-urls-in-namespace"),
            node.get("nonResourceURLs"),
            "a namespaced rule names non-resource URLs",
            refusal,
            cure,
        )
    } else if !rule.urls.is_empty() && names_resources {
        let refusal = "nonResourceURLs: Invalid value: rules cannot apply to both regular resources and non-resource URLs";
        invalid(
            Cause::new("rule-urls-and-resources"),
            node.get("nonResourceURLs"),
            "a rule names both resources and URLs",
            refusal,
            "split it into two rules",
        )
    } else if rule.urls.is_empty() && rule.groups.is_empty() {
        let refusal =
            "apiGroups: Required value: resource rules must supply at least one api group";
        invalid(
            Cause::new("rule-without-groups"),
            node,
            "a rule has no apiGroups",
            refusal,
            "list its `apiGroups`; the core group is `apiGroups: [\"\"]`",
        )
    } else if rule.urls.is_empty() && rule.resources.is_empty() {
        let refusal = "resources: Required value: resource rules must supply at least one resource";
        invalid(
            Cause::new("rule-without-resources"),
            node,
            "a rule has no resources",
            refusal,
            "list its `resources`, or remove the rule",
        )
    } else {
        None
    }
}

pub fn of_binding<'a>(binding: &Binding<'a>) -> Option<Invalid<'a>> {
    let role = binding.object.node.get("roleRef");
    if binding.role_name.text().is_empty() {
        invalid(
            Cause::new("binding-without-role"),
            binding.role_name,
            "a binding names no role",
            "roleRef.name: Required value",
            "set `roleRef.name`",
        )
    } else if !binding.names_cluster_role() && (binding.is_cluster || binding.role_kind != "Role") {
        let cure = "set `roleRef.kind` to ClusterRole, or in a RoleBinding to Role";
        invalid(
            Cause::new("binding-role-kind"),
            role.get("kind"),
            "a binding cannot refer to this kind of role",
            "roleRef.kind: Unsupported value",
            cure,
        )
    } else if !["", RBAC_GROUP].contains(&role.get("apiGroup").text()) {
        let cure = "set `roleRef.apiGroup` to rbac.authorization.k8s.io";
        invalid(
            Cause::new("binding-role-group"),
            role.get("apiGroup"),
            "a binding's role is in the wrong group",
            "roleRef.apiGroup: Unsupported value",
            cure,
        )
    } else {
        binding
            .subjects
            .iter()
            .find_map(|subject| of_subject(subject, binding.is_cluster))
    }
}

fn of_subject<'a>(subject: &Subject<'a>, is_cluster: bool) -> Option<Invalid<'a>> {
    let (node, is_account) = (subject.node, subject.kind == Subject::ACCOUNT);
    let group = node.get("apiGroup");
    if subject.name.is_empty() {
        invalid(
            Cause::new("subject-unnamed"),
            node,
            "a binding's subject has no name",
            "subjects.name: Required value",
            "set its `name`",
        )
    } else if !is_account && !["User", "Group"].contains(&subject.kind) {
        let cure = "set its `kind` to ServiceAccount, User or Group";
        invalid(
            Cause::new("subject-kind"),
            node.get("kind"),
            "a binding's subject is of an unknown kind",
            "subjects.kind: Unsupported value",
            cure,
        )
    } else if group
        .non_empty()
        .is_some_and(|group| is_account || group != RBAC_GROUP)
    {
        invalid(
            Cause::new("subject-group"),
            group,
            "a binding's subject is in the wrong group",
            "subjects.apiGroup: Unsupported value",
            "remove its `apiGroup`",
        )
    } else if is_account && is_cluster && subject.namespace.is_empty() {
        let cure = "give the subject a `namespace`; in a bundle, move the role's rules to `clusterPermissions` instead";
        invalid(
            Cause::new("subject-without-namespace"),
            node,
            "a ClusterRoleBinding's account has no namespace",
            "subjects.namespace: Required value",
            cure,
        )
    } else {
        None
    }
}
