//! Judges the bundles of one package, and the package itself.

use anyhow::ensure;
use itertools::Itertools;

use super::{Run, isolated};
use crate::model::{Bundle, Package, PackageFolder, Profile};
use crate::report::{Failure, Report};
use crate::rules::{self, Context, Judgement, Rule};

impl Run<'_> {
    pub(super) fn check_package<'a>(
        &self,
        mut package: Package<'a>,
        mut members: Vec<&'a Bundle<'a>>,
        previous: Option<&'a Bundle<'a>>,
    ) -> Report {
        let (name, mut report) = (package.name, Report::default());
        if self.scan.selection.narrows_bundles() {
            let graphs = &package.graphs[usize::from(package.graphs.len() > 1)..];
            let wanted = graphs.iter().flat_map(|graph| self.scan.selection.names_in(graph).0).collect_vec();
            let left_out = members.extract_if(.., |bundle| !wanted.contains(&bundle.name)).collect_vec();
            self.scan.progress.inc(left_out.len() as u64);
            package.unjudged.extend(left_out.iter().map(|bundle| bundle.input.source.as_str()));
            if wanted.is_empty() {
                return report;
            }
        }
        report.has_catalog = package.catalogs.iter().any(|catalog| catalog.template.is_none());
        if members.is_empty()
            && package.catalogs.iter().all(|catalog| package.unjudged.contains(catalog.input.source.as_str()))
        {
            return report;
        }
        members.sort_by_key(|bundle| (&bundle.version, &bundle.input.source));
        package.inspected = self.scan.inspects_images.then(|| self.inspect(&members, &mut report.failures));
        let rules = self.rules_for(package.folder);
        let judgements = self.in_parallel(&members, |bundle| self.check_bundle(bundle, previous, &package, &rules));
        let mut shared = isolated(|| Ok(rules::judge_package(&package, &rules))).unwrap_or_else(|error| {
            report.failures.push(Failure::new(package.folder.map_or(name, |folder| &folder.source), error));
            Judgement::default()
        });
        let mut by_source =
            std::mem::take(&mut shared.findings).into_iter().into_group_map_by(|finding| finding.source.clone());
        for (bundle, judgement) in members.iter().zip(judgements) {
            match judgement {
                Ok(mut judgement) => {
                    judgement.findings.extend(by_source.remove(&bundle.input.source).into_iter().flatten());
                    report.add(name, judgement);
                    report.bundles += 1;
                }
                Err(error) => report.failures.push(Failure::new(&bundle.input.source, error)),
            }
        }
        by_source.retain(|source, _| !package.unjudged.contains(source.as_str()));
        shared.findings = by_source
            .into_iter()
            .sorted_by(|left, right| left.0.cmp(&right.0))
            .flat_map(|(_, findings)| findings)
            .collect();
        report.add(name, shared);
        report
            .findings
            .iter_mut()
            .for_each(|finding| finding.head = finding.bundle.is_empty() || package.is_head(&finding.bundle));
        let waived = package.folder.map(PackageFolder::waived_tests).unwrap_or_default();
        report.suppress(|finding| rules::pipeline::tests_of(finding.rule).any(|(_, test)| waived.contains(&test)));
        report
    }

    fn check_bundle<'a>(
        &'a self,
        bundle: &'a Bundle<'a>,
        previous: Option<&'a Bundle<'a>>,
        package: &'a Package<'a>,
        rules: &[&'static Rule],
    ) -> anyhow::Result<Judgement> {
        self.scan.progress.inc(1);
        isolated(|| {
            if let Some(account) = self.settings.account.as_deref().filter(|&account| account != "default") {
                let accounts = bundle.accounts();
                ensure!(accounts.contains(&account), "it has no account `{account}`; it has {}", accounts.join(", "));
            }
            Ok(rules::judge_bundle(&Context::new(bundle, previous, package, &self.settings), rules))
        })
    }

    /// A rule that the user names runs whatever the profile.
    fn rules_for(&self, folder: Option<&PackageFolder>) -> Vec<&'static Rule> {
        let mut profiles = self.scan.profiles.clone();
        if profiles.iter().all(|&profile| profile == Profile::OlmV1) {
            profiles.extend(folder.and_then(PackageFolder::profile));
        }
        let is_in = |list: &[&Rule], rule: &Rule| list.iter().any(|listed| listed.id == rule.id);
        let mut rules = match self.scan.selected.is_empty() {
            true => rules::of_profiles(&profiles).collect_vec(),
            false => rules::all().filter(|rule| is_in(&self.scan.selected, rule)).collect(),
        };
        rules.retain(|rule| !is_in(&self.scan.ignored, rule));
        rules
    }
}
