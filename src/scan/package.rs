//! Judges the bundles of one package, and the package itself.

use anyhow::ensure;
use itertools::Itertools;

use super::{Run, isolated};
use crate::olm::PackageFolder;
use crate::operator::{Operator, Package};
use crate::outcome::outline::Outline;
use crate::outcome::{Failure, Report, Scope};
use crate::rules::{self, Context, Judgement, Profile, Rule, RuleSet};

impl Run<'_> {
    pub(super) fn check_package<'a>(
        &self,
        mut package: Package<'a>,
        mut unjudged: std::collections::HashSet<&'a str>,
        mut members: Vec<&'a Operator<'a>>,
        previous: Option<&'a Operator<'a>>,
        is_reshaped: bool,
    ) -> Report {
        let (name, mut report) = (package.name, Report::default());
        if self.scan.selection.narrows_bundles() {
            let graphs = package.published_graphs();
            let wanted = graphs
                .iter()
                .flat_map(|graph| self.scan.selection.names_in(graph, |_| true).0)
                .collect_vec();
            let left_out = members
                .extract_if(.., |bundle| !wanted.contains(&bundle.name))
                .collect_vec();
            self.scan.progress.inc(left_out.len() as u64);
            unjudged.extend(left_out.iter().map(|bundle| bundle.input.source.as_str()));
            if wanted.is_empty() {
                return report;
            }
        }
        report.has_catalog = package
            .catalogs
            .iter()
            .any(|catalog| catalog.template.is_none());
        if !is_reshaped
            && members.is_empty()
            && package
                .catalogs
                .iter()
                .all(|catalog| unjudged.contains(catalog.input.source.as_str()))
        {
            return report;
        }
        members.sort_by_key(|bundle| (&bundle.version, &bundle.input.source));
        package.inspected = self
            .scan
            .inspects_images
            .then(|| self.inspect(&members, &mut report.failures));
        package.checked = members
            .iter()
            .map(|member| member.input.source.as_str())
            .collect();
        let rules = RuleSet {
            rules: self.rules_for(package.folder),
            is_named: !self.scan.selected.is_empty(),
        };
        let judgements = self.in_parallel(&members, |bundle| {
            self.check_bundle(bundle, previous, &package, &rules)
        });
        let mut shared = isolated(|| Ok(rules::judge_package(&package, &rules, &self.settings)))
            .unwrap_or_else(|error| {
                report.failures.push(Failure::new(
                    package.folder.map_or(name, |folder| &folder.source),
                    error,
                ));
                Judgement::default()
            });
        let mut by_source = std::mem::take(&mut shared.findings)
            .into_iter()
            .into_group_map_by(|finding| finding.source.clone());
        for (bundle, judgement) in members.iter().zip(judgements) {
            match judgement {
                Ok(mut judgement) => {
                    judgement
                        .findings
                        .extend(by_source.remove(&bundle.input.source).into_iter().flatten());

                    report.add(judgement);
                    report.bundles += 1;
                }
                Err(error) => report
                    .failures
                    .push(Failure::new(&bundle.input.source, error)),
            }
        }
        let untouched = package
            .folder
            .filter(|_| self.scan.read.since.is_some())
            .map(|folder| &folder.source);
        by_source.retain(|source, _| {
            is_reshaped || !unjudged.contains(source.as_str()) && Some(source) != untouched
        });
        shared.findings = by_source
            .into_iter()
            .sorted_by(|left, right| left.0.cmp(&right.0))
            .flat_map(|(_, findings)| findings)
            .collect();
        report.add(shared);
        // A catalog's objects of other schemas belong to no package.
        let has_bundles = !members.is_empty()
            || package
                .catalogs
                .iter()
                .any(|catalog| !catalog.listings.is_empty());
        if !name.is_empty() || has_bundles || !report.findings.is_empty() {
            report.packages.insert(
                name.to_owned(),
                self.scope(&package, &unjudged, &members, &rules.rules),
            );
        }
        report.findings.iter_mut().for_each(|finding| {
            finding.head = finding.bundle.is_empty() || package.is_head(&finding.bundle)
        });
        let waived = package
            .folder
            .map(PackageFolder::waived_tests)
            .unwrap_or_default();
        report.suppress(|finding| {
            finding.is_intended
                || rules::pipeline::tests_of(finding.rule).any(|(_, test)| waived.contains(&test))
        });
        report
    }

    fn scope(
        &self,
        package: &Package,
        unjudged: &std::collections::HashSet<&str>,
        judged: &[&Operator],
        rules: &[&'static Rule],
    ) -> Scope {
        let catalogs = package
            .catalogs
            .iter()
            .filter(|catalog| !unjudged.contains(catalog.input.source.as_str()));
        let is_all_read = catalogs
            .clone()
            .filter(|catalog| catalog.template.is_none())
            .flat_map(|catalog| &catalog.listings)
            .all(|listing| listing.bundle.is_some());
        Scope {
            bundles: judged.iter().map(|bundle| bundle.name.to_owned()).collect(),
            listings: judged
                .iter()
                .filter(|bundle| bundle.is_listing())
                .map(|bundle| bundle.name.to_owned())
                .collect(),
            catalogs: catalogs
                .map(|catalog| catalog.input.label.clone())
                .collect(),
            rules: rules.iter().map(|rule| rule.id).collect(),
            is_whole: judged.len() == package.lineage.operators.len()
                && is_all_read
                && (package.folder.is_some()
                    || !package.catalogs.is_empty()
                    || judged.iter().all(|bundle| bundle.is_applied_directly())),
            outline: self
                .scan
                .keeps_outlines
                .then(|| Outline::of(package, judged, self.settings.platform)),
        }
    }

    fn check_bundle<'a>(
        &'a self,
        bundle: &'a Operator<'a>,
        previous: Option<&'a Operator<'a>>,
        package: &'a Package<'a>,
        rules: &RuleSet,
    ) -> anyhow::Result<Judgement> {
        self.scan.progress.inc(1);
        isolated(|| {
            if let Some(account) = self
                .settings
                .account
                .as_deref()
                .filter(|&account| account != "default")
            {
                let accounts = bundle.accounts();
                ensure!(
                    accounts.contains(&account),
                    "it has no account `{account}`; it has {}",
                    accounts.join(", ")
                );
            }
            Ok(rules::judge_operator(
                &Context::new(bundle, previous, package, &self.settings),
                rules,
            ))
        })
    }

    /// A rule that the user names runs whatever the profile.
    fn rules_for(&self, folder: Option<&PackageFolder>) -> Vec<&'static Rule> {
        let mut profiles = self.scan.profiles.clone();
        if profiles.iter().all(|&profile| profile == Profile::OlmV1) {
            profiles.extend(folder.and_then(Profile::of_repository));
        }
        let is_in = |list: &[&Rule], rule: &Rule| list.iter().any(|listed| listed.id == rule.id);
        let mut rules = match self.scan.selected.is_empty() {
            true => rules::of_profiles(&profiles).collect_vec(),
            false => rules::all()
                .filter(|rule| is_in(&self.scan.selected, rule))
                .collect(),
        };
        rules.retain(|rule| !is_in(&self.scan.ignored, rule));
        rules
    }
}
