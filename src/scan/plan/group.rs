//! Units that may be versions of one package, and that package's part of each catalog.

use std::path::PathBuf;
use std::sync::Arc;

use super::CatalogPart;
use crate::discover::{Found, Place, Unit};
use crate::outcome::{Identity, Role, UnitKind, UnitRecord};
use crate::registry::Location;
use crate::scan::Selection;
use crate::scan::selection::{Change, Facts};
use crate::scan::setup::Setup;

#[derive(Default)]
pub struct Group {
    pub members: Vec<Member>,
    pub parts: Vec<CatalogPart>,
    /// The package's name, where that is known before anything is read.
    pub name: Option<String>,
    pub folder: Option<Folder>,
    /// Where other versions may lie.
    pub(super) beside: Option<PathBuf>,
}

/// A bundle, a chart or a set of manifests.
pub struct Member {
    pub unit: Unit,
    pub is_in_target: bool,
    /// A target names it by itself, and not among others.
    pub is_named: bool,
    pub change: Change,
    /// The files that have changed, if it is a bundle that the base commit has.
    pub edited: Vec<String>,
    pub setup: Arc<Setup>,
}

/// The folder that holds a package's versions.
pub struct Folder {
    pub path: PathBuf,
    pub place: Place,
    /// It changes when its `ci.yaml` does or a version goes, which bears on all of its graph.
    pub change: Change,
    pub removed: Vec<PathBuf>,
}

impl Member {
    pub fn kind(&self) -> UnitKind {
        match self.unit.found {
            Found::Chart(_) => UnitKind::Chart,
            Found::Manifests(_) | Found::Stdin => UnitKind::Manifests,
            _ => UnitKind::Bundle,
        }
    }

    pub fn is_remote(&self) -> bool {
        match &self.unit.found {
            Found::BundleImage(image) => matches!(image.location, Location::Registry(_)),
            _ => false,
        }
    }
}

impl Group {
    /// About how many bundles it brings into memory.
    pub fn size(&self) -> usize {
        let listed = self.parts.iter().map(|part| part.share.images.len());
        listed.fold(self.members.len(), usize::max)
    }

    pub fn is_remote(&self) -> bool {
        self.parts.iter().any(|part| part.catalog.is_remote)
            || self.members.iter().any(Member::is_remote)
    }

    /// A name for the whole of it, in a failure.
    pub fn source(&self) -> &str {
        match self.members.first() {
            Some(member) => &member.unit.source,
            None => self.name.as_deref().unwrap_or(""),
        }
    }

    pub(super) fn has_checked_unit(&self, selection: &Selection) -> bool {
        let has_changed_folder = self.folder.as_ref().is_some_and(|folder| {
            folder.change == Change::Changed
                && selection.role(self.facts(folder.change)) == Role::Checked
        });
        has_changed_folder
            || self
                .members
                .iter()
                .any(|member| self.role_of(member, selection) == Role::Checked)
            || self
                .parts
                .iter()
                .any(|part| selection.role(part.facts()) == Role::Checked)
    }

    fn facts(&self, change: Change) -> Facts<'_> {
        Facts {
            package: self.name.as_deref(),
            ..Facts::new(change)
        }
    }

    pub fn role_of(&self, member: &Member, selection: &Selection) -> Role {
        selection.role(Facts {
            is_in_target: member.is_in_target,
            ..self.facts(member.change)
        })
    }

    /// The account of its units, by what is known without reading them.
    pub fn unread_records(&self, selection: &Selection) -> Vec<UnitRecord> {
        let mut records = Vec::new();
        for member in &self.members {
            let mut record = UnitRecord::new(
                &member.unit.source,
                &member.unit.place,
                member.kind(),
                self.role_of(member, selection),
            );
            if let Some(name) = &self.name {
                record.package.clone_from(name);
                record.identity = Identity::OnlyPackage;
            }
            records.push(record);
        }
        for part in &self.parts {
            let mut record = UnitRecord::new(
                &part.catalog.source,
                &part.catalog.place,
                UnitKind::Catalog,
                selection.role(part.facts()),
            );
            record.package.clone_from(&part.share.package);
            if !part.share.is_broken {
                record.identity = Identity::OnlyPackage;
            }
            records.push(record);
        }
        records
    }
}
