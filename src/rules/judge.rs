//! Runs rules over one bundle, or over one package.

use super::{Check, Context, Draft, Rule, Verdict};
use crate::operator::Package;
use crate::outcome::fingerprint::stamp;
use crate::outcome::{Finding, Severity};

#[derive(Default)]
pub struct Judgement {
    pub findings: Vec<Finding>,
    /// A rule's id and why it could not judge, once for each time.
    pub skips: Vec<(&'static str, &'static str)>,
}

pub fn judge_bundle(cx: &Context, rules: &[&'static Rule]) -> Judgement {
    let bundle = cx.bundle;
    let own = |draft: Draft| draft.in_bundle(bundle);
    judge(rules, cx.package.name, own, |rule, verdict| {
        match rule.check {
            Check::Package(_) => {}
            Check::Files(check) => check(cx, verdict),
            Check::Install(_) | Check::Bundle(_) if bundle.is_listing() => {
                verdict.skip("the catalog holds no deployments, RBAC or CRDs; --pull reads them")
            }
            Check::Install(check) if bundle.is_plain() => check(cx, verdict),
            _ if bundle.is_plain() => {}
            _ if !bundle.csv.exists() => verdict.skip("no CSV could be read"),
            Check::Install(check) | Check::Bundle(check) | Check::Listing(check) => {
                check(cx, verdict)
            }
        }
    })
}

pub fn judge_package(package: &Package, rules: &[&'static Rule]) -> Judgement {
    judge(
        rules,
        package.name,
        std::convert::identity,
        |rule, verdict| {
            if let Check::Package(check) = rule.check {
                check(package, verdict);
            }
        },
    )
}

fn judge(
    rules: &[&'static Rule],
    package: &str,
    own: impl Fn(Draft) -> Draft,
    run: impl Fn(&Rule, &mut Verdict),
) -> Judgement {
    let mut judgement = Judgement::default();
    let mut drafts = Vec::new();
    for &rule in rules {
        let mut verdict = Verdict::default();
        run(rule, &mut verdict);
        judgement
            .skips
            .extend(verdict.skips.into_iter().map(|reason| (rule.id, reason)));
        drafts.extend(verdict.drafts.into_iter().map(|draft| (rule, draft)));
    }
    let loud = drafts
        .iter()
        .filter(|(rule, draft)| draft.severity_under(rule) > Severity::Note);
    let loud: Vec<_> = loud.map(|(rule, _)| rule.id).collect();
    drafts.retain(|(_, draft)| !draft.yields_to.iter().any(|id| loud.contains(id)));
    judgement.findings = drafts
        .into_iter()
        .map(|(rule, draft)| own(draft).finish(rule, package))
        .collect();
    stamp(&mut judgement.findings);
    judgement
}
