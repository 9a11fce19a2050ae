//! The denials of a trial, each set against the grants of its install.

use crate::needs::{Comparer, Lack};
use crate::observed::{Denial, DenialKind, Trial, Trials};
use crate::rbac::{Answer, Request};
use crate::rules::prelude::*;

pub struct Shortage<'a> {
    pub trial: &'a Trial,
    pub denial: &'a Denial,
    /// It is never empty.
    pub missing: Vec<Request<'a>>,
    /// A Role, or the CSV's `permissions`, would not reach where it is needed.
    pub is_cluster: bool,
    /// For a cache that reaches too far, the rule that lets it list elsewhere.
    pub narrower_grant: Option<Node<'a>>,
}

pub fn all<'a>(cx: &Context<'a>, trials: &'a Trials, out: &mut Verdict) -> Vec<Shortage<'a>> {
    let mut shortages = Vec::new();
    for trial in &trials.each {
        for denial in &trial.denials {
            shortages.extend(compare(cx, trial, denial, out));
        }
    }
    // Requests for different resources race with each other, and the report must not.
    shortages.sort_by_key(|one| {
        let asked = &one.denial.asked;
        (
            one.denial.was_probe,
            one.trial.mode,
            &asked.group,
            &asked.resource,
        )
    });
    shortages
}

fn compare<'a>(
    cx: &Context<'a>,
    trial: &'a Trial,
    denial: &'a Denial,
    out: &mut Verdict,
) -> Option<Shortage<'a>> {
    let asked = &denial.asked;
    let comparer = Comparer::new(cx.operator, trial.install(cx.platform), &asked.account);
    let needs = denial.needs.iter();
    let shortfalls = needs
        .flat_map(|need| comparer.shortfalls(need))
        .collect_vec();
    let mut missing = Vec::new();
    for shortfall in &shortfalls {
        match shortfall.lack {
            // A real cluster has more of this role than the stage had.
            Lack::Unknown(role) => cx.note_unknown(role),
            Lack::Denied | Lack::DependsOnWatch => missing.push(shortfall.request),
        }
    }
    if shortfalls.is_empty() {
        out.skip("the server refused a request that the install's grants allow");
    }
    let first = missing.first()?;

    let is_too_far = denial.kind == DenialKind::Informer
        && first.verb == "list"
        && !first.is_cluster_scoped(cx.operator);
    let narrower_grant = match comparer.access.ask_anywhere(first) {
        Answer::Allowed(grant) if is_too_far => grant.rule.locate_target(first),
        _ => None,
    };
    let is_within_reach = comparer.install.is_for_all_namespaces()
        || asked.namespace == comparer.access.home
        || trial.targets.contains(&asked.namespace);
    let mut requests = missing.iter();
    Some(Shortage {
        trial,
        denial,
        is_cluster: !is_within_reach || requests.any(|one| one.is_cluster_scoped(cx.operator)),
        missing,
        narrower_grant,
    })
}

/// Each permission that any of them lacks.
pub fn missing<'a>(shortages: &[Shortage<'a>]) -> Vec<Request<'a>> {
    let requests = shortages.iter().flat_map(|one| one.missing.iter().copied());
    requests.sorted().dedup().collect()
}
