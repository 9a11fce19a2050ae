//! RBAC as it is written. The `rbac` module works out what it grants.

use super::{Object, legacy_rbac};
use crate::yaml::Node;

pub const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

#[derive(Clone, Default)]
pub struct PolicyRule<'a> {
    pub verbs: Vec<&'a str>,
    pub groups: Vec<&'a str>,
    pub resources: Vec<&'a str>,
    pub names: Vec<&'a str>,
    pub urls: Vec<&'a str>,
    /// `None` for a rule that the cluster or OLM supplies.
    pub node: Option<Node<'a>>,
}

impl<'a> PolicyRule<'a> {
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

    /// Where `value` stands in the list `field`, else where the rule does.
    fn locate(&self, field: &str, value: &str) -> Option<Node<'a>> {
        let list = self.node?.get(field);
        Some(
            list.items()
                .find(|item| item.text() == value)
                .unwrap_or(list),
        )
    }

    /// How many single permissions the lists multiply out to.
    pub fn combinations(&self) -> usize {
        let resources = self
            .groups
            .len()
            .saturating_mul(self.resources.len())
            .saturating_mul(self.names.len().max(1));
        self.verbs
            .len()
            .max(1)
            .saturating_mul(resources.saturating_add(self.urls.len()))
    }
}

pub struct Role<'a> {
    pub object: Object<'a>,
    pub is_cluster: bool,
    pub rules: Vec<PolicyRule<'a>>,
}

impl<'a> Role<'a> {
    pub fn read(object: Object<'a>) -> Option<Self> {
        let is_cluster = scope_of(object, "Role")?;
        let rules = object.node.get("rules").items().map(PolicyRule::read);
        let rules = if object.group == legacy_rbac::GROUP {
            legacy_rbac::rules(rules)
        } else {
            rules.collect()
        };
        Some(Self {
            object,
            is_cluster,
            rules,
        })
    }

    pub fn labels(&self) -> Node<'a> {
        self.object.node.at("metadata.labels")
    }

    pub fn aggregation(&self) -> Option<Node<'a>> {
        self.object
            .node
            .get("aggregationRule")
            .existing()
            .filter(|_| self.is_cluster)
    }
}

pub struct Subject<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    pub namespace: &'a str,
    pub node: Node<'a>,
}

impl<'a> Subject<'a> {
    pub const ACCOUNT: &'static str = "ServiceAccount";

    pub fn read(node: Node<'a>) -> Self {
        let text = |field| node.get(field).text();
        Self {
            kind: text("kind"),
            name: text("name"),
            namespace: text("namespace"),
            node,
        }
    }

    pub fn namespace_node(&self) -> Node<'a> {
        self.node.get("namespace")
    }

    /// The namespace and name in a user name such as `system:serviceaccount:ns:name`.
    pub fn account_of_user(user: &str) -> Option<(&str, &str)> {
        user.strip_prefix("system:serviceaccount:")?.split_once(':')
    }
}

pub struct Binding<'a> {
    pub object: Object<'a>,
    pub is_cluster: bool,
    pub role_kind: &'a str,
    pub role_name: Node<'a>,
    pub subjects: Vec<Subject<'a>>,
}

impl<'a> Binding<'a> {
    pub fn read(object: Object<'a>) -> Option<Self> {
        let is_cluster = scope_of(object, "RoleBinding")?;
        let role = object.node.get("roleRef");
        let (role_kind, subjects) = if object.group == legacy_rbac::GROUP {
            (
                legacy_rbac::role_kind(role),
                legacy_rbac::subjects(object.node),
            )
        } else {
            (
                role.get("kind").text(),
                object
                    .node
                    .get("subjects")
                    .items()
                    .map(Subject::read)
                    .collect(),
            )
        };
        Some(Self {
            object,
            is_cluster,
            role_kind,
            role_name: role.get("name"),
            subjects,
        })
    }

    pub fn names_cluster_role(&self) -> bool {
        self.role_kind == "ClusterRole"
    }
}

/// Whether `object` is the cluster-wide form of `kind`; `None` when it is neither form.
fn scope_of(object: Object, kind: &str) -> Option<bool> {
    if ![RBAC_GROUP, legacy_rbac::GROUP, ""].contains(&object.group) {
        return None;
    }
    match object.kind.strip_suffix(kind)? {
        "" => Some(false),
        "Cluster" => Some(true),
        _ => None,
    }
}
