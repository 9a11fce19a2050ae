pub(super) mod crd_schema_breaking;
pub(super) mod crd_version_dropped;
pub(super) mod install_mode_dropped;
pub(super) mod selector_changed;

use std::collections::HashSet;

use super::Family;
use super::context::NO_PREDECESSOR;
use super::prelude::*;
use crate::kube::schema::{self, Break};
use crate::operator::Upgrade;

pub const FAMILY: Family = Family {
    title: "Upgrades",
    profiles: &[],
    rules: &[
        &selector_changed::RULE,
        &crd_version_dropped::RULE,
        &crd_schema_breaking::RULE,
        &install_mode_dropped::RULE,
    ],
};

const MOST_CHANGES_SHOWN: usize = 3;

fn upgrades<'c, 'a>(cx: &'c Context<'a>, out: &mut Verdict) -> Option<&'c [Upgrade<'a>]> {
    if cx.upgrades().is_empty() {
        out.skip(NO_PREDECESSOR);
    }
    Some(cx.upgrades()).filter(|upgrades| !upgrades.is_empty())
}

/// A finding for each CRD version with changes of a wanted kind, the worst kind, and whether users have yet to hear of it.
pub fn schema_findings(
    cx: &Context,
    is_wanted: fn(Break) -> bool,
    help: &str,
) -> Vec<(Draft, Break, bool)> {
    let all = cx.upgrades();
    let is_compared =
        |&(at, upgrade): &(usize, &Upgrade)| !upgrade.is_by_range || at == 0 || at + 1 == all.len();
    let (mut found, mut reported) = (Vec::new(), HashSet::new());
    for (at, upgrade) in all.iter().enumerate().filter(is_compared) {
        for (crd, manifest) in cx.operator.shipped_crds() {
            let Some(old) = upgrade.from.crd(crd.group, crd.plural) else {
                continue;
            };
            // A v1beta1 CRD keeps the fields that its schema leaves out.
            let is_pruned = manifest.version() != "v1beta1";
            for version in crd
                .versions()
                .into_iter()
                .filter(|version| version.is_served)
            {
                let subject = format!("{} {}", manifest.name, version.name.text());
                let Some(before) = old
                    .version(version.name.text())
                    .filter(|_| !reported.contains(&subject))
                else {
                    continue;
                };
                let mut changes = schema::changes(before.schema, version.schema);
                changes.retain(|change| {
                    is_wanted(change.kind) && (is_pruned || change.kind != Break::FieldRemoved)
                });
                changes.sort_by_key(|change| change.path.starts_with("status"));
                let Some(first) = changes.first() else {
                    continue;
                };
                let message = format!(
                    "in {subject}, since {}, {}",
                    upgrade.from.release(),
                    and_list(&changes)
                );
                let draft =
                    Draft::new(first.new, message, help)
                        .about(&subject)
                        .parts(changes.iter().map(|change| {
                            format!(
                                "{} {} {}",
                                change.path,
                                change.kind.name(),
                                change.old.text()
                            )
                        }));
                let draft = changes
                    .iter()
                    .take(MOST_CHANGES_SHOWN)
                    .fold(draft, |draft, change| {
                        draft.related(change.old, format!("`{}` as it was", change.path))
                    });
                found.push((
                    draft,
                    first.kind,
                    !first.path.starts_with("status") && (at == 0 || !upgrade.is_by_range),
                ));
                reported.insert(subject);
            }
        }
    }
    found
}
