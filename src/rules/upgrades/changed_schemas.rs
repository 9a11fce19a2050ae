//! The schemas that an upgrade changes, for `crd-schema-breaking` and `v1-crd-upgrade-unsafe`.

use crate::kube::schema::{self, Break, Change};
use crate::kube::{Crd, CrdVersion};
use crate::operator::Upgrade;
use crate::rules::prelude::*;

/// A finding points at the old schema for no more changes than this, to stay readable.
const MOST_CHANGES_SHOWN: usize = 3;

/// One version of one CRD, whose schema differs from an earlier release's.
pub struct ChangedSchema<'a> {
    pub crd_name: &'a str,
    pub version_name: &'a str,
    pub compared_with: ComparedWith<'a>,
    /// A webhook converts the CRD's objects.
    pub is_converted: bool,
    /// That version is the far end of a `skipRange`, and the nearer ones show no change.
    pub is_only_since_far_end: bool,
    /// Never empty. The worst come first.
    pub changes: Vec<Change<'a>>,
}

#[derive(Clone, Copy)]
pub enum ComparedWith<'a> {
    /// The same version of the CRD, in this release of the operator.
    Release(&'a str),
    /// This other version of the same CRD.
    Sibling(&'a str),
}

/// The served versions of the operator's CRDs that have changes of the `wanted` kinds. Each is
/// compared with the nearest release that shows any.
pub fn find<'a>(
    operator: &Operator<'a>,
    upgrades: &[Upgrade<'a>],
    wanted: &[Break],
) -> Vec<ChangedSchema<'a>> {
    let mut search = Search {
        wanted,
        found: Vec::new(),
    };
    for (index, upgrade) in upgrades.iter().enumerate() {
        let is_nearest = index == 0;
        let is_farthest = index + 1 == upgrades.len();
        let is_far_in_range = upgrade.is_by_range && !is_nearest;
        // A range can cover hundreds of releases, and schemas are large, so its ends stand for it.
        if is_far_in_range && !is_farthest {
            continue;
        }
        for (crd, _) in operator.shipped_crds() {
            search.compare_crd(crd, upgrade.from, is_far_in_range);
        }
    }
    search.found
}

struct Search<'a, 'w> {
    wanted: &'w [Break],
    found: Vec<ChangedSchema<'a>>,
}

impl<'a> Search<'a, '_> {
    fn compare_crd(&mut self, crd: &Crd<'a>, earlier: &Operator<'a>, is_far_end: bool) {
        let Some(old_crd) = earlier.crd(crd.group, crd.plural) else {
            return;
        };
        let crd_name = crd.name.text();
        for version in crd.versions() {
            let version_name = version.name.text();
            if !version.is_served || self.has_found(crd_name, version_name) {
                continue;
            }
            let Some(old_version) = old_crd.version(version_name) else {
                continue;
            };
            let changes = self.wanted_changes(crd, &old_version, &version);
            if !changes.is_empty() {
                self.found.push(ChangedSchema {
                    crd_name,
                    version_name,
                    compared_with: ComparedWith::Release(earlier.release()),
                    is_converted: crd.has_conversion_webhook(),
                    is_only_since_far_end: is_far_end,
                    changes,
                });
            }
        }
    }

    fn has_found(&self, crd_name: &str, version_name: &str) -> bool {
        let mut found = self.found.iter();
        found.any(|schema| schema.crd_name == crd_name && schema.version_name == version_name)
    }

    fn wanted_changes(
        &self,
        crd: &Crd,
        old: &CrdVersion<'a>,
        new: &CrdVersion<'a>,
    ) -> Vec<Change<'a>> {
        let mut changes = schema::changes(old.schema, new.schema);
        changes.retain(|change| self.wanted.contains(&change.kind));
        // A v1beta1 CRD keeps the fields that its schema leaves out.
        if crd.is_v1beta1() {
            changes.retain(|change| change.kind != Break::FieldRemoved);
        }
        changes
    }
}

impl<'a> ChangedSchema<'a> {
    /// The finding, but for its severity and its effect. It points at the first change, and is kin
    /// to those of other schemas with the same first change.
    pub fn describe(&self) -> Draft {
        let first = &self.changes[0];
        let subject = format!("{} {}", self.crd_name, self.version_name);
        let changes = and_list(&self.changes);
        let since = match self.compared_with {
            ComparedWith::Release(release) => format!("since {release}"),
            ComparedWith::Sibling(version) => format!("against the served {version}"),
        };
        let mut draft = Draft::new(
            first.new,
            format!("in {subject}, {since}, {changes}"),
            "make the change in a new version of the API",
        )
        .kin_in_part(likeness(first), &subject)
        .about(subject)
        .parts(self.changes.iter().map(part_of));
        for change in self.changes.iter().take(MOST_CHANGES_SHOWN) {
            draft = draft.related(change.old, format!("`{}` as it was", change.path));
        }
        draft
    }
}

/// The old text tells apart the values that one enum has lost.
fn part_of(change: &Change) -> String {
    let kind = change.kind.name();
    format!("{} {kind} {}", change.path, change.old.text())
}

/// A type that many CRDs embed lies at another path in each, so only the field's own name counts.
fn likeness(change: &Change) -> String {
    let field = change.path.rsplit('.').next().unwrap_or("");
    if field.is_empty() {
        return change.to_string();
    }
    format!("`{field}` {}", change.what)
}
