//! Gathers what is known of each unit of a package, now that it is read, and asks for its role.

use itertools::Itertools;

use super::Selection;
use super::candidate::Candidate;
use super::plan::{CatalogPart, Folder};
use super::selection::{Change, Facts, Membership};
use super::standing::{self, Standings};
use crate::operator::Package;
use crate::outcome::Role;

pub struct Roles {
    /// One for each candidate.
    pub candidates: Vec<Role>,
    /// One for each catalog.
    pub catalogs: Vec<Role>,
    pub folder: Option<Role>,
}

/// The units of one package.
pub struct Units<'p, 'a> {
    /// The package's name is that of a repository's folder, whatever the bundles in it say.
    pub is_named_by_folder: bool,
    pub candidates: &'p [&'a Candidate<'a>],
    /// One for each of the package's catalogs.
    pub parts: &'p [&'a CatalogPart],
    pub folder: Option<&'p Folder>,
}

impl<'a> Units<'_, 'a> {
    pub fn roles(&self, package: &Package<'a>, selection: &Selection) -> Roles {
        let channels = Channels::of(package, selection);
        let name = if package.name.is_empty() {
            None
        } else {
            Some(package.name)
        };
        let mut roles = Roles {
            candidates: Vec::new(),
            catalogs: Vec::new(),
            folder: None,
        };
        for candidate in self.candidates {
            roles.candidates.push(selection.role(Facts {
                is_in_target: candidate.is_in_target,
                package: self.package_of(candidate, name),
                channels: channels.of_candidate(candidate),
                is_needed: candidate.operator().is_some(),
                ..Facts::new(candidate.change)
            }));
        }
        for (part, graph) in self.parts.iter().zip(&package.catalog_graphs) {
            let channels = standing::of_catalog(graph);
            let mut facts = Facts {
                is_in_target: part.catalog.is_in_target,
                is_needed: true,
                ..Facts::new(part.change)
            };
            if !part.share.is_broken {
                facts.package = name;
                facts.channels = channels.as_deref();
            }
            roles.catalogs.push(selection.role(facts));
        }
        if let Some(folder) = self.folder {
            // Its `ci.yaml` bears on whatever is checked of the package, wherever the target is.
            let is_in_target = roles.has_checked() || folder.change == Change::Changed;
            roles.folder = Some(selection.role(Facts {
                is_in_target,
                package: name,
                is_needed: true,
                ..Facts::new(folder.change)
            }));
        }
        roles
    }

    fn package_of(&self, candidate: &Candidate<'a>, name: Option<&'a str>) -> Option<&'a str> {
        if self.is_named_by_folder || candidate.listed_as.is_some() {
            name
        } else {
            candidate.certain_package()
        }
    }
}

impl Roles {
    pub fn has_checked(&self) -> bool {
        self.candidates
            .iter()
            .chain(&self.catalogs)
            .chain(&self.folder)
            .contains(&Role::Checked)
    }
}

/// Empty where the channels are not asked about, or cannot be relied on.
#[derive(Default)]
struct Channels<'a> {
    published: Standings<'a>,
    /// For a bundle that no catalog lists yet.
    in_csvs: Standings<'a>,
}

impl<'a> Channels<'a> {
    fn of(package: &'a Package<'a>, selection: &Selection) -> Self {
        if !selection.asks_about_channels()
            || package
                .catalogs
                .iter()
                .any(|catalog| !catalog.is_complete())
        {
            return Self::default();
        }
        Self {
            published: Standings::of(package.published_graphs()),
            in_csvs: Standings::of([&package.csv_graph]),
        }
    }

    fn of_candidate(&self, candidate: &Candidate) -> Option<&[Membership<'a>]> {
        // Without a version, a bundle sorts first in its channel, whatever it was meant to be.
        let has_no_version = candidate
            .operator()
            .is_some_and(|operator| operator.version.is_none());
        if candidate.is_broken() || has_no_version {
            return None;
        }
        self.published
            .get(candidate.name())
            .or_else(|| self.in_csvs.get(candidate.name()))
    }
}
