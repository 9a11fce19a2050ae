//! Judges the bundles of one package, and the package itself.

use anyhow::ensure;
use itertools::Itertools;
use rayon::prelude::*;

use super::{Run, isolated};
use crate::model::{Bundle, Package, PackageFolder, Profile};
use crate::report::{Failure, Report};
use crate::rules::{self, Context, Judgement, Rule};
use crate::source::Part;

impl Run<'_> {
    pub(super) fn check_package(
        &self,
        name: &str,
        folder: Option<&PackageFolder>,
        members: Vec<(Part, &Bundle)>,
    ) -> Report {
        let named = self.previous.iter().filter(|bundle| self.is_single || bundle.package == name).collect_vec();
        let is_new =
            |bundle: &&Bundle| !members.iter().any(|(_, member)| member.name == bundle.name && member.csv.exists());
        let siblings = members.iter().filter(|(part, _)| *part != Part::Judged).map(|(_, bundle)| *bundle);
        let others = siblings.chain(named.iter().copied().filter(is_new)).collect_vec();
        let judged = members.iter().filter(|(part, _)| *part == Part::Judged).map(|(_, bundle)| *bundle);
        let members = judged.sorted_by_key(|bundle| (&bundle.version, &bundle.input.source)).collect_vec();
        let mut report = Report::default();
        if members.is_empty() {
            return report;
        }
        let (package, rules) = (Package::new(name, folder, &members, &others), self.rules_for(folder));
        let previous = named.first().copied().filter(|_| named.len() == 1 && members.len() == 1);
        let judgements: Vec<_> =
            members.par_iter().map(|bundle| self.check_bundle(bundle, previous, &package, &rules)).collect();
        let mut shared = match isolated(|| Ok(rules::judge_package(&package, &rules))) {
            Ok(judgement) => judgement,
            Err(error) => return Report::new(vec![Failure::new(folder.map_or(name, |folder| &folder.source), error)]),
        };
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
        let waived = folder.map(PackageFolder::waived_tests).unwrap_or_default();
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
