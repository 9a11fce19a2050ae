//! Finds the few grants that may bear on a resource, so that a long list of them is not searched
//! for each question.

use std::collections::HashMap;

use itertools::Itertools;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Grant;
use crate::kube::PolicyRule;
use crate::platform::resources;

/// Positions in one list of grants. Each list of positions is in ascending order.
#[derive(Default)]
pub struct Index {
    by_resource: HashMap<ResourceHash, Vec<usize>>,
    /// The grants with a wildcard or a URL, which cannot be filed under a resource.
    for_any_resource: Vec<usize>,
}

/// Stands for a resource and its subresources, so that the index holds no text. Two resources with
/// one hash do no harm, since every candidate is checked.
#[derive(PartialEq, Eq, Hash)]
struct ResourceHash(u64);

impl ResourceHash {
    fn of(group: &str, resource: &str) -> Self {
        let plural = resources::without_subresource(resource);
        let seed = xxh3_64(group.as_bytes());
        Self(xxh3_64_with_seed(plural.as_bytes(), seed))
    }
}

impl Index {
    pub fn of(grants: &[Grant]) -> Self {
        let mut index = Self::default();
        for (position, grant) in grants.iter().enumerate() {
            index.add(position, &grant.rule);
        }
        index
    }

    fn add(&mut self, position: usize, rule: &PolicyRule) {
        if !rule.urls.is_empty() || has_wildcard(rule) {
            self.for_any_resource.push(position);
            return;
        }
        for (group, resource) in rule.group_resources() {
            let hash = ResourceHash::of(group, resource);
            self.by_resource.entry(hash).or_default().push(position);
        }
    }

    /// The positions of the grants that may allow something on a resource, in the grants' order.
    pub fn candidates(&self, group: &str, resource: &str) -> impl Iterator<Item = usize> + use<'_> {
        let by_name: &[usize] = match self.by_resource.get(&ResourceHash::of(group, resource)) {
            Some(positions) => positions,
            None => &[],
        };
        by_name.iter().merge(&self.for_any_resource).copied()
    }
}

/// Such as `*` or `*/status`.
fn has_wildcard(rule: &PolicyRule) -> bool {
    let mut names = rule.groups.iter().chain(&rule.resources);
    names.any(|name| name.starts_with('*'))
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;

    use proptest::prelude::*;

    use super::*;
    use crate::rbac::request::tests::{any_rule, every_request};
    use crate::rbac::{Origin, Scope};

    fn grant_of<'a>(rule: &'a PolicyRule<'a>) -> Grant<'a> {
        Grant {
            rule: Cow::Borrowed(rule),
            scope: Scope::Cluster,
            origin: Origin::Olm,
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_finds_the_grant_that_a_search_of_all_finds(
            rules in prop::collection::vec(any_rule(), 1..8),
        ) {
            let grants = rules.iter().map(grant_of).collect_vec();
            let index = Index::of(&grants);
            for request in every_request() {
                let by_index = index
                    .candidates(request.group, request.resource)
                    .find(|&position| rules[position].allows(&request));
                let by_search = rules.iter().position(|rule| rule.allows(&request));
                prop_assert_eq!(by_index, by_search);
            }
        }
    }
}
