//! Single permissions, and whether a rule covers one.
//!
//! Matching follows `pkg/apis/rbac/v1/evaluation_helpers.go` in Kubernetes.

use itertools::iproduct;

use crate::kube::PolicyRule;
use crate::operator::Operator;
use crate::platform::resources;
use crate::yaml::Node;

/// The verbs that the API server itself asks for on any resource.
pub const STANDARD_VERBS: [&str; 8] = [
    "get",
    "list",
    "watch",
    "create",
    "update",
    "patch",
    "delete",
    "deletecollection",
];

/// One verb on one resource. Requests are sorted by their fields, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Request<'a> {
    pub group: &'a str,
    /// A plural, perhaps with a subresource, as in `pods/log`.
    pub resource: &'a str,
    /// That of one object. Empty where the request names none.
    pub name: &'a str,
    pub verb: &'a str,
    /// `resource` is a non-resource URL.
    pub is_url: bool,
}

impl<'a> Request<'a> {
    pub fn new(verb: &'a str, group: &'a str, resource: &'a str) -> Self {
        Self {
            verb,
            group,
            resource,
            name: "",
            is_url: false,
        }
    }

    /// A request for a path that is no resource, such as `/metrics`.
    pub fn url(verb: &'a str, url: &'a str) -> Self {
        Self {
            is_url: true,
            ..Self::new(verb, "", url)
        }
    }

    /// The rule that grants just this.
    pub fn as_rule(&self) -> PolicyRule<'a> {
        if self.is_url {
            return PolicyRule {
                verbs: vec![self.verb],
                urls: vec![self.resource],
                ..PolicyRule::default()
            };
        }
        let mut rule = PolicyRule::new(&[self.verb], self.group, self.resource);
        if !self.name.is_empty() {
            rule.names.push(self.name);
        }
        rule
    }

    /// The resource with its group, such as `deployments.apps`.
    pub fn qualified_resource(&self) -> String {
        resources::qualified(self.group, self.resource)
    }

    /// Whether what it asks for is known to have no namespace.
    pub fn is_cluster_scoped(&self, operator: &Operator) -> bool {
        self.is_url || operator.is_cluster_scoped(self.group, self.resource)
    }
}

impl<'a> PolicyRule<'a> {
    pub fn allows(&self, request: &Request) -> bool {
        if request.is_url {
            return covers(&self.verbs, request.verb) && self.lists_url(request.resource);
        }
        self.lists_resource(request.group, request.resource)
            && covers(&self.verbs, request.verb)
            && self.lists_name(request.name)
    }

    /// Where the rule names the request's resource or URL.
    pub fn locate_target(&self, request: &Request) -> Option<Node<'a>> {
        if request.is_url {
            self.locate_url(request.resource)
        } else {
            self.locate_resource(request.resource)
        }
    }

    /// Whether the rule is about this resource, whatever its verbs and names.
    pub fn lists_resource(&self, group: &str, resource: &str) -> bool {
        if !covers(&self.groups, group) {
            return false;
        }
        self.resources
            .iter()
            .any(|pattern| matches_resource(pattern, resource))
    }

    fn lists_url(&self, url: &str) -> bool {
        self.urls.iter().any(|pattern| matches_url(pattern, url))
    }

    /// A rule with no names is for every object. Among names, `*` is no wildcard.
    fn lists_name(&self, name: &str) -> bool {
        self.names.is_empty() || self.names.contains(&name)
    }

    /// The rule broken down into single permissions, with wildcards left as they are.
    pub fn requests(&self) -> impl Iterator<Item = Request<'a>> {
        let names: &[&str] = if self.names.is_empty() {
            &[""]
        } else {
            &self.names
        };
        let combinations = iproduct!(&self.groups, &self.resources, &self.verbs, names);
        let on_resources = combinations.map(|(group, resource, verb, name)| Request {
            name,
            ..Request::new(verb, group, resource)
        });
        let on_urls = iproduct!(&self.urls, &self.verbs).map(|(url, verb)| Request::url(verb, url));
        on_resources.chain(on_urls)
    }
}

/// Whether a list of verbs or of groups holds `wanted`, or the wildcard.
fn covers(list: &[&str], wanted: &str) -> bool {
    list.iter().any(|&listed| listed == wanted || listed == "*")
}

/// `*/status` matches the status of every resource, but `pods/*` and `*/*` are plain strings.
fn matches_resource(pattern: &str, resource: &str) -> bool {
    if pattern == resource || pattern == "*" {
        return true;
    }
    let Some(wanted) = pattern.strip_prefix("*/") else {
        return false;
    };
    resource
        .split_once('/')
        .is_some_and(|(_plural, subresource)| subresource == wanted)
}

/// A `*` at the end of a URL matches the rest of any path.
fn matches_url(pattern: &str, url: &str) -> bool {
    if pattern.ends_with('*') {
        url.starts_with(pattern.trim_end_matches('*'))
    } else {
        pattern == url
    }
}

#[cfg(test)]
pub(super) mod tests {
    use std::collections::BTreeSet;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::subsequence;

    use super::*;
    use crate::rbac::suggest;

    const VERBS: &[&str] = &["get", "list", "*"];
    const GROUPS: &[&str] = &["", "apps", "*"];
    const RESOURCES: &[&str] = &[
        "pods",
        "pods/status",
        "jobs/status",
        "*/status",
        "pods/*",
        "*",
    ];
    const NAMES_IN_RULES: &[&str] = &["a", "*"];
    /// No name, and one that no rule lists, beside those that rules do.
    const NAMES_IN_REQUESTS: &[&str] = &["", "b", "a", "*"];

    prop_compose! {
        pub fn any_rule()(
            verbs in subsequence(VERBS, 1..3),
            groups in subsequence(GROUPS, 1..3),
            resources in subsequence(RESOURCES, 1..4),
            names in subsequence(NAMES_IN_RULES, 0..2),
        ) -> PolicyRule<'static> {
            PolicyRule { verbs, groups, resources, names, ..PolicyRule::default() }
        }
    }

    /// proptest prints the values that make a test fail.
    impl std::fmt::Debug for PolicyRule<'_> {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.debug_list().entries(self.requests()).finish()
        }
    }

    /// Enough requests to tell any two of [`any_rule`]'s rules apart.
    pub fn every_request() -> impl Iterator<Item = Request<'static>> {
        let combinations = iproduct!(VERBS, GROUPS, RESOURCES, NAMES_IN_REQUESTS);
        combinations.map(|(verb, group, resource, name)| Request {
            name,
            ..Request::new(verb, group, resource)
        })
    }

    fn any_allows(rules: &[PolicyRule], request: &Request) -> bool {
        rules.iter().any(|rule| rule.allows(request))
    }

    fn requests_of<'a>(rules: &[PolicyRule<'a>]) -> BTreeSet<Request<'a>> {
        rules.iter().flat_map(PolicyRule::requests).collect()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_rule_covers_its_own_parts(rule in any_rule()) {
            prop_assert!(rule.requests().all(|request| rule.allows(&request)));
            prop_assert_eq!(rule.requests().count(), rule.combinations());
        }

        #[test]
        fn covering_a_rule_is_allowing_all_that_it_allows(
            held in vec(any_rule(), 1..6),
            wanted in any_rule(),
        ) {
            let by_parts = wanted.requests().all(|request| any_allows(&held, &request));
            let by_meaning = every_request()
                .filter(|request| wanted.allows(request))
                .all(|request| any_allows(&held, &request));
            prop_assert_eq!(by_parts, by_meaning);
        }

        #[test]
        fn suggested_rules_grant_exactly_what_was_missing(rules in vec(any_rule(), 1..4)) {
            let missing = requests_of(&rules);
            let suggested = suggest::compact(missing.iter().copied());
            prop_assert_eq!(requests_of(&suggested), missing);
        }
    }

    #[test]
    fn only_a_url_may_end_in_a_wildcard() {
        let rule = PolicyRule {
            urls: vec!["/logs/*"],
            ..PolicyRule::new(&["get"], "", "pods/*")
        };
        assert!(rule.allows(&Request::url("get", "/logs/today")));
        assert!(!rule.allows(&Request::url("get", "/logs")));
        assert!(!rule.allows(&Request::new("get", "", "pods/log")));
    }
}
