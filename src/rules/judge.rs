//! Runs rules over one bundle.

use std::collections::HashMap;

use super::{Context, Reads, Rule, Verdict};
use crate::finding::{Finding, Severity};
use crate::model::Bundle;

#[derive(Default)]
pub struct Judgement {
    pub findings: Vec<Finding>,
    /// A rule's id and why it could not judge, once for each time.
    pub skips: Vec<(&'static str, &'static str)>,
}

pub fn judge(cx: &Context, rules: &[&'static Rule]) -> Judgement {
    let mut judgement = Judgement::default();
    let mut drafts = Vec::new();
    for &rule in
        rules.iter().filter(|rule| !cx.bundle.is_plain() || matches!(rule.reads, Reads::Files | Reads::Install))
    {
        let mut verdict = Verdict::default();
        match lacking(rule.reads, cx.bundle) {
            Some(reason) => verdict.skip(reason),
            None => (rule.check)(cx, &mut verdict),
        }
        judgement.skips.extend(verdict.skips.into_iter().map(|reason| (rule.id, reason)));
        drafts.extend(verdict.drafts.into_iter().map(|draft| (rule, draft)));
    }
    let loud = drafts.iter().filter(|(rule, draft)| draft.severity_under(rule) > Severity::Note);
    let loud: Vec<_> = loud.map(|(rule, _)| rule.id).collect();
    drafts.retain(|(_, draft)| !draft.yields_to.iter().any(|id| loud.contains(id)));
    judgement.findings = drafts.into_iter().map(|(rule, draft)| draft.finish(rule, cx.bundle)).collect();
    stamp(&mut judgement.findings);
    judgement.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    judgement
}

fn lacking(reads: Reads, bundle: &Bundle) -> Option<&'static str> {
    (reads != Reads::Files && !bundle.csv.exists() && !bundle.is_plain()).then_some("no CSV could be read")
}

/// Baselines store fingerprints, so what goes into one never changes.
fn stamp(findings: &mut [Finding]) {
    let mut seen = HashMap::new();
    for finding in findings {
        let identity = [finding.rule, &finding.package, &finding.bundle, &finding.version, &finding.subject].join("\0");
        let repeats: &mut u32 = seen.entry(identity.clone()).or_default();
        finding.fingerprint = blake3::hash(format!("{identity}\0{repeats}").as_bytes()).to_hex()[..20].to_owned();
        *repeats += 1;
    }
}
