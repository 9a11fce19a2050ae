//! RBAC as it is written. The `rbac` module works out what it grants.

use super::{Object, legacy_rbac};
use crate::yaml::Node;

pub const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

/// An entry of `rules`. It allows each of its verbs on each of its resources or URLs.
#[derive(Clone, Default)]
pub struct PolicyRule<'a> {
    pub verbs: Vec<&'a str>,
    pub groups: Vec<&'a str>,
    pub resources: Vec<&'a str>,
    /// `resourceNames`. With none, the rule covers every object.
    pub names: Vec<&'a str>,
    /// `nonResourceURLs`, such as `/metrics`.
    pub urls: Vec<&'a str>,
    /// `None` for a rule that the cluster or OLM supplies.
    pub node: Option<Node<'a>>,
}

impl<'a> PolicyRule<'a> {
    /// A rule on one resource, which is written in no file.
    pub fn new(verbs: &[&'a str], group: &'a str, resource: &'a str) -> Self {
        Self {
            verbs: verbs.to_vec(),
            groups: vec![group],
            resources: vec![resource],
            ..Self::default()
        }
    }

    pub fn read(node: Node<'a>) -> Self {
        Self {
            verbs: node.get("verbs").texts(),
            groups: node.get("apiGroups").texts(),
            resources: node.get("resources").texts(),
            names: node.get("resourceNames").texts(),
            urls: node.get("nonResourceURLs").texts(),
            node: Some(node),
        }
    }

    /// Each of its groups with each of its resources.
    pub fn group_resources(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        itertools::iproduct!(&self.groups, &self.resources)
            .map(|(&group, &resource)| (group, resource))
    }

    pub fn locate_resource(&self, resource: &str) -> Option<Node<'a>> {
        self.locate("resources", resource)
    }

    pub fn locate_group(&self, group: &str) -> Option<Node<'a>> {
        self.locate("apiGroups", group)
    }

    pub fn locate_verb(&self, verb: &str) -> Option<Node<'a>> {
        self.locate("verbs", verb)
    }

    pub fn locate_url(&self, url: &str) -> Option<Node<'a>> {
        self.locate("nonResourceURLs", url)
    }

    /// Where `value` stands in the list `field`, else where the list does. `None` for a rule that
    /// is written in no file.
    fn locate(&self, field: &str, value: &str) -> Option<Node<'a>> {
        let list = self.node?.get(field);
        let item = list.items().find(|item| item.text() == value);
        Some(item.unwrap_or(list))
    }

    /// How many single permissions the lists multiply out to.
    pub fn combinations(&self) -> usize {
        let verbs = self.verbs.len().max(1);
        let names = self.names.len().max(1);
        let resources = self.groups.len().saturating_mul(self.resources.len());
        let targets = resources
            .saturating_mul(names)
            .saturating_add(self.urls.len());
        verbs.saturating_mul(targets)
    }
}

/// A Role or a ClusterRole.
pub struct Role<'a> {
    pub object: Object<'a>,
    pub is_cluster: bool,
    pub rules: Vec<PolicyRule<'a>>,
}

impl<'a> Role<'a> {
    /// `None` for an object of any other kind.
    pub fn read(object: Object<'a>) -> Option<Self> {
        if !is_rbac(object) || !matches!(object.kind, "Role" | "ClusterRole") {
            return None;
        }
        let written = object.node.get("rules").items().map(PolicyRule::read);
        let rules = if object.is_legacy_rbac() {
            legacy_rbac::rules(written)
        } else {
            written.collect()
        };
        Some(Self {
            object,
            is_cluster: object.kind == "ClusterRole",
            rules,
        })
    }

    pub fn labels(&self) -> Node<'a> {
        self.object.labels()
    }

    /// The `aggregationRule`, by which a ClusterRole takes its rules from others.
    pub fn aggregation(&self) -> Option<Node<'a>> {
        if !self.is_cluster {
            return None;
        }
        self.object.node.get("aggregationRule").existing()
    }
}

/// The account, user or group that a binding gives a role to.
pub struct Subject<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    pub namespace: &'a str,
    pub node: Node<'a>,
}

impl<'a> Subject<'a> {
    /// The `kind` of a service account.
    pub const ACCOUNT: &'static str = "ServiceAccount";

    pub fn read(node: Node<'a>) -> Self {
        Self {
            kind: node.get("kind").text(),
            name: node.get("name").text(),
            namespace: node.get("namespace").text(),
            node,
        }
    }

    pub fn namespace_node(&self) -> Node<'a> {
        self.node.get("namespace")
    }

    /// The name under which the API server knows a service account.
    pub fn user_of_account(namespace: &str, name: &str) -> String {
        format!("system:serviceaccount:{namespace}:{name}")
    }

    /// The namespace and name in a user name such as `system:serviceaccount:ns:name`.
    pub fn account_of_user(user: &str) -> Option<(&str, &str)> {
        user.strip_prefix("system:serviceaccount:")?.split_once(':')
    }
}

/// A RoleBinding or a ClusterRoleBinding.
pub struct Binding<'a> {
    pub object: Object<'a>,
    pub is_cluster: bool,
    pub role_kind: &'a str,
    pub role_name: Node<'a>,
    pub subjects: Vec<Subject<'a>>,
}

impl<'a> Binding<'a> {
    /// `None` for an object of any other kind.
    pub fn read(object: Object<'a>) -> Option<Self> {
        if !is_rbac(object) || !matches!(object.kind, "RoleBinding" | "ClusterRoleBinding") {
            return None;
        }
        let is_legacy = object.is_legacy_rbac();
        let role_ref = object.node.get("roleRef");
        let role_kind = if is_legacy {
            legacy_rbac::role_kind(role_ref)
        } else {
            role_ref.get("kind").text()
        };
        let subjects = if is_legacy {
            legacy_rbac::subjects(object.node)
        } else {
            let written = object.node.get("subjects").items();
            written.map(Subject::read).collect()
        };
        Some(Self {
            object,
            is_cluster: object.kind == "ClusterRoleBinding",
            role_kind,
            role_name: role_ref.get("name"),
            subjects,
        })
    }

    pub fn names_cluster_role(&self) -> bool {
        self.role_kind == "ClusterRole"
    }
}

/// Other groups have kinds named `Role` too, such as a cloud's IAM roles. An object that names no
/// group cannot be one of those.
fn is_rbac(object: Object) -> bool {
    [RBAC_GROUP, legacy_rbac::GROUP, ""].contains(&object.group)
}
