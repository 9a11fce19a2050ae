//! Single permissions, and whether a rule covers one.

use crate::kube::PolicyRule;
use crate::operator::Operator;
use crate::platform::resources;
use crate::yaml::Node;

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

/// One verb on one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Request<'a> {
    pub group: &'a str,
    pub resource: &'a str,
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

    pub fn qualified_resource(&self) -> String {
        resources::qualified(self.group, self.resource)
    }

    pub fn is_cluster_scoped(&self, operator: &Operator) -> bool {
        self.is_url || operator.is_cluster_scoped(self.group, self.resource)
    }
}

fn lists(list: &[&str], wanted: &str) -> bool {
    list.iter().any(|&held| held == wanted || held == "*")
}

impl<'a> PolicyRule<'a> {
    pub fn allows(&self, request: &Request) -> bool {
        if request.is_url {
            return lists(&self.verbs, request.verb) && self.lists_url(request.resource);
        }
        self.lists_resource(request.group, request.resource)
            && lists(&self.verbs, request.verb)
            && (self.names.is_empty() || self.names.contains(&request.name))
    }

    /// Where the rule names the request's resource or URL.
    pub fn locate_target(&self, request: &Request) -> Option<Node<'a>> {
        if request.is_url {
            self.locate_url(request.resource)
        } else {
            self.locate_resource(request.resource)
        }
    }

    fn lists_url(&self, url: &str) -> bool {
        self.urls.iter().any(|&held| {
            held == url || held.ends_with('*') && url.starts_with(held.trim_end_matches('*'))
        })
    }

    /// `*/status` covers every status; `pods/*` and `*/*` are plain strings.
    pub fn lists_resource(&self, group: &str, resource: &str) -> bool {
        let covers_subresource = |held: &&str| {
            held.strip_prefix("*/")
                .is_some_and(|held| resource.split_once('/').is_some_and(|(_, sub)| sub == held))
        };
        lists(&self.groups, group)
            && (lists(&self.resources, resource) || self.resources.iter().any(covers_subresource))
    }

    /// The rule broken down into single permissions, with wildcards left as they are.
    pub fn requests(&self) -> impl Iterator<Item = Request<'a>> {
        let names = if self.names.is_empty() {
            &[""][..]
        } else {
            &self.names
        };
        let on_resources = itertools::iproduct!(&self.groups, &self.resources, &self.verbs, names)
            .map(|(&group, &resource, &verb, &name)| Request {
                group,
                resource,
                name,
                verb,
                is_url: false,
            });
        let on_urls = itertools::iproduct!(&self.urls, &self.verbs)
            .map(|(&url, &verb)| Request::url(verb, url));
        on_resources.chain(on_urls)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use proptest::prelude::*;
    use proptest::sample::subsequence;

    use super::*;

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
    const NAMES: &[&str] = &["a", "*"];

    pub fn rule() -> impl Strategy<Value = PolicyRule<'static>> {
        let lists = (
            subsequence(VERBS, 1..3),
            subsequence(GROUPS, 1..3),
            subsequence(RESOURCES, 1..4),
        );
        (lists, subsequence(NAMES, 0..2)).prop_map(|((verbs, groups, resources), names)| {
            PolicyRule {
                verbs,
                groups,
                resources,
                names,
                ..PolicyRule::default()
            }
        })
    }

    impl std::fmt::Debug for PolicyRule<'_> {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.debug_list().entries(self.requests()).finish()
        }
    }

    pub fn every_request() -> impl Iterator<Item = Request<'static>> {
        itertools::iproduct!(VERBS, GROUPS, RESOURCES, ["", "a", "b", "*"]).map(
            |(&verb, &group, &resource, name)| Request {
                group,
                resource,
                name,
                verb,
                is_url: false,
            },
        )
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_rule_covers_its_own_parts(rule in rule()) {
            prop_assert!(rule.requests().all(|request| rule.allows(&request)));
            prop_assert_eq!(rule.requests().count(), rule.combinations());
        }

        #[test]
        fn covering_a_rule_is_allowing_all_that_it_allows(held in prop::collection::vec(rule(), 1..6), wanted in rule()) {
            let is_held = |request: Request| held.iter().any(|rule| rule.allows(&request));
            let by_meaning = every_request().filter(|request| wanted.allows(request)).all(is_held);
            prop_assert_eq!(wanted.requests().all(is_held), by_meaning);
        }

        #[test]
        fn suggested_rules_grant_exactly_what_was_missing(rules in prop::collection::vec(rule(), 1..4)) {
            let missing: std::collections::BTreeSet<_> = rules.iter().flat_map(PolicyRule::requests).collect();
            let suggested = crate::rbac::suggest::compact(missing.iter().copied());
            prop_assert_eq!(suggested.iter().flat_map(PolicyRule::requests).collect::<std::collections::BTreeSet<_>>(), missing);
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
