//! Finds the resource that a user means, as kubectl does.

use anyhow::{Result, bail};
use itertools::Itertools;

use crate::operator::Operator;
use crate::platform::resources;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ResourceName<'a> {
    pub group: &'a str,
    pub plural: &'a str,
}

/// Fields are compared in order, and the least wins: the core group, then what is still served,
/// then what is Kubernetes's own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    has_group: bool,
    is_removed: bool,
    is_add_on: bool,
}

impl<'a> ResourceName<'a> {
    /// Without a group, `typed` may be a plural, a kind or a short name.
    pub fn resolve(operator: &Operator<'a>, typed: &'a str) -> Result<Self> {
        if let Some((plural, group)) = typed.split_once('.') {
            return Ok(Self { group, plural });
        }
        let in_core_group = Self {
            group: "",
            plural: typed,
        };
        if operator
            .written_rules()
            .any(|rule| rule.groups.contains(&"") && rule.resources.contains(&typed))
        {
            return Ok(in_core_group);
        }
        let nearest = candidates(operator, typed)
            .into_iter()
            .min_set_by_key(|(distance, _)| *distance);
        let nearest = nearest
            .into_iter()
            .map(|(_, name)| name)
            .unique()
            .collect_vec();
        match nearest[..] {
            [] => Ok(in_core_group),
            [only] => Ok(only),
            _ => bail!(
                "`{typed}` may be {}; name the group",
                nearest.iter().join(" or ")
            ),
        }
    }
}

fn candidates<'a>(operator: &Operator<'a>, typed: &str) -> Vec<(Distance, ResourceName<'a>)> {
    let mut found = Vec::new();
    for known in resources::ALL.iter() {
        if known.plural == typed
            || known.kind.eq_ignore_ascii_case(typed)
            || known.short_names.split(',').contains(&typed)
        {
            let distance = Distance {
                has_group: !known.group.is_empty(),
                is_removed: known.removed.is_some(),
                is_add_on: !known.is_kubernetes,
            };
            found.push((
                distance,
                ResourceName {
                    group: known.group,
                    plural: known.plural,
                },
            ));
        }
    }
    for crd in &operator.crds {
        if crd.plural == typed || crd.kind.eq_ignore_ascii_case(typed) {
            let distance = Distance {
                has_group: true,
                is_removed: false,
                is_add_on: true,
            };
            found.push((
                distance,
                ResourceName {
                    group: crd.group,
                    plural: crd.plural,
                },
            ));
        }
    }
    found
}

impl std::fmt::Display for ResourceName<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&resources::qualified(self.group, self.plural))
    }
}
