//! Runs rules over one operator or one package. Each rule ends as judged, or as skipped for a
//! reason.

use std::sync::Arc;

use super::{Check, Context, Draft, Profile, Rule, Settings, Verdict};
use crate::operator::{Absence, Package, Packaging};
use crate::outcome::{
    Class, EVERY_RULE, EnabledRules, Finding, RuleRecord, Severity, Skip, fingerprint,
};

/// The rules of one run over one package.
pub struct RuleSet {
    pub rules: Vec<&'static Rule>,
    /// The user has named them, and so is told of one that cannot run for lack of a flag.
    pub is_named: bool,
    /// Those in force, which say whose policy a submission is held to.
    pub profiles: Vec<Profile>,
}

impl RuleSet {
    pub fn ids(&self) -> Arc<EnabledRules> {
        let (of_package, of_operator): (Vec<&Rule>, Vec<_>) =
            self.rules.iter().partition(|rule| rule.is_about_package());
        Arc::new(EnabledRules {
            of_operator: of_operator.iter().map(|rule| rule.id).collect(),
            of_package: of_package.iter().map(|rule| rule.id).collect(),
        })
    }
}

#[derive(Default)]
pub struct Judgement {
    pub findings: Vec<Finding>,
    pub record: RuleRecord,
}

pub fn judge_operator(cx: &Context, rules: &RuleSet) -> Judgement {
    let mut runner = Runner::new(rules, cx.settings);
    runner.record.evidence = cx.evidence();
    runner.record.platform = Some(cx.platform.judged_as());
    for &rule in &rules.rules {
        if !runner.may_run(rule) {
            continue;
        }
        let mut verdict = Verdict::default();
        run_on_operator(rule, cx, &mut verdict);
        let notes = cx.take_notes();
        for hole in notes.holes {
            verdict.skip(hole);
        }
        let drafts = verdict.drafts.into_iter();
        verdict.drafts = drafts
            .map(|draft| draft.in_operator(cx.operator).resting_on(&notes.evidence))
            .collect();
        runner.add(rule, verdict);
    }
    // Whatever is in a broken file is hidden from every rule.
    if !cx.operator.lacks_csv() && cx.operator.input.broken_files().next().is_some() {
        runner
            .record
            .skips
            .push(Skip::new(EVERY_RULE, "one of the files could not be read"));
    }
    runner.finish(cx.package.name)
}

fn run_on_operator(rule: &Rule, cx: &Context, verdict: &mut Verdict) {
    match (rule.check, &cx.operator.packaging) {
        (Check::Package(_), _) => {}
        (Check::Files(check), _) => check(cx, verdict),
        (_, Packaging::BundleWithoutCsv) => verdict.skip("no CSV could be read"),
        (Check::Listing(check), Packaging::Bundle(bundle)) => check(cx, bundle, verdict),
        (_, Packaging::Bundle(bundle)) if bundle.is_listing() => {
            verdict.skip("the catalog holds no deployments, RBAC or CRDs; --pull reads them");
        }
        (Check::Install(check), _) => check(cx, verdict),
        (Check::Bundle(check), Packaging::Bundle(bundle)) => check(cx, bundle, verdict),
        // These rules are about OLM's documents, so they have nothing to judge here.
        (Check::Bundle(_) | Check::Listing(_), Packaging::Chart | Packaging::Manifests) => {}
    }
}

pub fn judge_package(package: &Package, rules: &RuleSet, settings: &Settings) -> Judgement {
    let mut runner = Runner::new(rules, settings);
    // Each operator has been told of a missing flag already.
    runner.tells_of_flags = false;
    for &rule in &rules.rules {
        if let Check::Package(check) = rule.check
            && runner.may_run(rule)
        {
            let mut verdict = Verdict::default();
            check(package, &mut verdict);
            if has_unreadable_part(package) {
                verdict.judged_in_part();
            }
            runner.add(rule, verdict);
        }
    }
    runner.finish(package.name)
}

/// Such a part may hold the edge or the entry that a fault in the graph rests on.
fn has_unreadable_part(package: &Package) -> bool {
    package
        .missing
        .iter()
        .any(|missing| missing.absence == Absence::Unreadable)
        || package
            .catalogs
            .iter()
            .any(|catalog| !catalog.is_complete())
        || package
            .folder
            .is_some_and(|folder| folder.ci.as_ref().is_some_and(|ci| ci.problem().is_some()))
}

struct Runner<'a> {
    settings: &'a Settings,
    profiles: &'a [Profile],
    tells_of_flags: bool,
    drafts: Vec<(&'static Rule, Draft)>,
    record: RuleRecord,
}

impl<'a> Runner<'a> {
    fn new(rules: &'a RuleSet, settings: &'a Settings) -> Self {
        Self {
            settings,
            profiles: &rules.profiles,
            tells_of_flags: rules.is_named,
            drafts: Vec::new(),
            record: RuleRecord::default(),
        }
    }

    /// Whether the rule has all that it requires. If not, that is recorded.
    fn may_run(&mut self, rule: &Rule) -> bool {
        for requirement in rule.requires {
            if !self.settings.given.contains(requirement) {
                self.record.idle.push(rule.id);
                if self.tells_of_flags {
                    self.record.skips.push(Skip::new(
                        rule.id,
                        format!("it needs {}", requirement.flag()),
                    ));
                }
                return false;
            }
            if self.settings.unreadable.contains(requirement) {
                let reason = format!(
                    "a path that was given to {} could not be read",
                    requirement.flag()
                );
                self.record.skips.push(Skip::new(rule.id, reason));
            }
        }
        true
    }

    fn add(&mut self, rule: &'static Rule, verdict: Verdict) {
        if verdict.is_partial {
            self.record.idle.push(rule.id);
        }
        for unjudged in verdict.skips {
            self.record.skips.push(Skip {
                rule: rule.id,
                reason: unjudged.reason,
                source: unjudged.source,
            });
        }
        self.drafts
            .extend(verdict.drafts.into_iter().map(|draft| (rule, draft)));
    }

    fn finish(mut self, package: &str) -> Judgement {
        let drafts = self.drafts.iter();
        let loud: Vec<_> = drafts
            .filter(|(rule, draft)| draft.severity_under(rule) > Severity::Note)
            .map(|(rule, draft)| (rule.id, draft.class_under(rule)))
            .collect();
        let mut findings = Vec::new();
        for (rule, draft) in self.drafts {
            // Policy is only a note in a sweep, so it must not silence a fault.
            let own_class = draft.class_under(rule);
            let gives_way = loud.iter().any(|&(id, class)| {
                draft.yields_to.contains(&id) && (class == Class::Fault || class == own_class)
            });
            if gives_way {
                // The fault is still there, so a baseline must not call it fixed.
                self.record.idle.push(rule.id);
            } else {
                findings.push(draft.finish(rule, package, self.profiles));
            }
        }
        fingerprint::stamp(&mut findings);
        Judgement {
            findings,
            record: self.record,
        }
    }
}
