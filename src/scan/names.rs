//! A name in `--package` or `--channel` that matches nothing would narrow the scan in silence.

use std::collections::BTreeSet;
use std::path::Path;

use super::plan::Plan;
use super::read::PackageParts;
use super::run::Run;
use super::{Options, Selection};
use crate::discover;
use crate::olm::graph::Channel;
use crate::operator::Operator;
use crate::outcome::{Account, Failure, Identity, LeftOut};
use crate::registry::Inspector;

/// The names that have not been met yet.
struct Unmet<'a> {
    packages: Vec<&'a String>,
    channels: Vec<&'a String>,
}

impl Unmet<'_> {
    fn is_empty(&self) -> bool {
        self.packages.is_empty() && self.channels.is_empty()
    }

    fn meet_channels(&mut self, channels: &BTreeSet<String>) {
        self.channels
            .retain(|name| !channels.contains(&name.to_ascii_lowercase()));
    }
}

impl Run<'_> {
    /// `channels` are those of the packages that were read.
    pub(super) fn unknown_names(
        &self,
        account: &Account,
        channels: BTreeSet<String>,
    ) -> Vec<Failure> {
        let selection = &self.options.selection;
        let mut unmet = Unmet {
            packages: selection.packages.iter().collect(),
            channels: selection.channels.iter().collect(),
        };
        unmet.meet_channels(&channels);
        unmet.packages.retain(|name| {
            !account.units.iter().any(|unit| {
                unit.package == **name
                    && (unit.run.is_some() || unit.left_out() == Some(LeftOut::Unchanged))
            })
        });
        let has_unread = account
            .passed_over()
            .any(|(unit, reason)| reason == LeftOut::Unchanged && unit.identity != Identity::Known);
        if !unmet.is_empty() && has_unread {
            self.look_in_unchanged(&mut unmet);
        }
        let mut failures = Vec::new();
        for name in unmet.packages {
            failures.push(Failure::new(
                name,
                "the targets have no such package, or none of it is in the chosen channels",
            ));
        }
        for name in unmet.channels {
            failures.push(Failure::new(
                name,
                "the targets have no such channel, so there is nothing to check in it",
            ));
        }
        failures
    }

    /// Reads what `--since` has left unread, until every name is met. It pulls nothing.
    fn look_in_unchanged(&self, unmet: &mut Unmet) {
        let selection = Selection {
            since: None,
            ..self.options.selection.clone()
        };
        let options = Options {
            selection,
            pulls: false,
            ..self.options.clone()
        };
        let on_disk: Vec<_> = options
            .targets
            .iter()
            .filter(|target| Path::new(target).exists())
            .cloned()
            .collect();
        let plan = self.workers.install(|| {
            Plan::of(
                discover::survey_all(&on_disk, self.registries),
                &options.selection,
                self.registries,
                self.setup,
            )
        });
        let run = Run {
            options: &options,
            inspector: Inspector::new(self.registries),
            bench: None,
            ..*self
        };
        for group in &plan.groups {
            if unmet.is_empty() {
                return;
            }
            run.read_group(group, |package| {
                unmet.packages.retain(|name| *name != package.name);
                unmet.meet_channels(&channels_of(&package));
            });
        }
    }
}

/// The channels that a package's catalogs or bundles name, in lower case.
pub fn channels_of(package: &PackageParts) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for catalog in &package.catalogs {
        names.extend(
            catalog
                .graph()
                .channels
                .iter()
                .flat_map(Channel::names)
                .map(str::to_ascii_lowercase),
        );
    }
    for bundle in package
        .candidates
        .iter()
        .filter_map(|candidate| candidate.operator())
        .filter_map(Operator::bundle)
    {
        names.extend(bundle.channels().map(str::to_ascii_lowercase));
    }
    names
}
