use std::collections::BTreeMap;

use super::shortages::{self, Shortage};
use crate::observed::DenialKind;
use crate::platform::{aggregated_into, resources};
use crate::rbac::suggest::Home;
use crate::rules::prelude::*;
use crate::rules::rbac::error_if_complete;

pub const RULE: Rule = Rule {
    id: "permission-denied",
    class: Class::Fault,
    severity: Error,
    summary: "The API server refused a request that the running operator made",
    doc: "\
Runs in `olmscan trial`. The finding has the request, the server's words, the step that led to it,
and the rule to add. The trial grants what was refused and goes on, so one run lists all that it
finds missing.

A role that hands on more than the operator holds counts too. So do an owner reference and a Route's
host that OpenShift would refuse.

It is a warning when the operator only probed: it was refused a read, did not retry or report it,
and went on to other work. A read of its own lease is never a probe. It is also a warning for
events, which are lost without stopping anything, and for another operator's API, if the account
holds an aggregated role to which that operator may add. What the operator went on to grant itself
is not reported.

A cache that reaches past its grant is reported as `watch-exceeds-rbac`.",
    sources: &[
        "kubernetes/kubernetes plugin/pkg/auth/authorizer/rbac/rbac.go RuleAllows",
        "kubernetes/kubernetes plugin/pkg/admission/gc/gc_admission.go Validate",
    ],
    requires: &[Requirement::Trial],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let Some(trials) = cx.trials() else {
        return out.skip("the operator could not be run");
    };
    let mut by_subject: BTreeMap<_, Vec<Shortage>> = BTreeMap::new();
    for shortage in shortages::all(cx, trials, out) {
        if shortage.narrower_grant.is_none() {
            by_subject
                .entry(subject(&shortage))
                .or_default()
                .push(shortage);
        }
    }
    for (subject, alike) in by_subject {
        out.extend(describe(cx, &alike).map(|draft| draft.about(subject)));
    }
}

/// One role that hands on ten permissions is one fault.
fn subject(shortage: &Shortage) -> String {
    let account = &shortage.denial.asked.account;
    match shortage.denial.kind {
        DenialKind::Escalation => format!("{account} escalation"),
        _ => format!("{account} {}", shortage.missing[0].qualified_resource()),
    }
}

/// The stage has only a stand-in for another operator, and none of its roles.
fn may_come_by_aggregation(cx: &Context, shortage: &Shortage) -> bool {
    let grants = &cx.operator.grants;
    let gathers = shortage.trial.has_aggregated
        || grants.bindings.iter().any(|binding| {
            let name = binding.role_name.text();
            let mut shipped = grants.roles.iter().filter(|role| role.object.name == name);
            !aggregated_into(name).is_empty() || shipped.any(|role| role.aggregation().is_some())
        });
    gathers
        && shortage.missing.iter().all(|request| {
            let plural = resources::without_subresource(request.resource);
            !request.is_url
                && resources::is_custom_group(request.group)
                && cx.operator.crd(request.group, plural).is_none()
        })
}

fn describe(cx: &Context, alike: &[Shortage]) -> Option<Draft> {
    let first = alike.first()?;
    let denial = first.denial;
    let account = denial.asked.account.as_str();
    let missing = shortages::missing(alike);
    let verbs = and_list(first.missing.iter().map(|request| request.verb));
    let resources = and_list(
        first
            .missing
            .iter()
            .map(|request| request.qualified_resource()),
    );
    let asked = denial.asked.request();
    let written = format!("{} on {}", asked.verb, asked.qualified_resource());
    let what = match denial.kind {
        DenialKind::Access | DenialKind::Informer => format!("{verbs} on {resources}"),
        DenialKind::Escalation => format!("{written}, as it lacks what they grant on {resources},"),
        DenialKind::Admission => format!("{written}, as it may not {verbs} {resources},"),
    };
    let mut message = format!("the account `{account}` was refused {what} {}", denial.step);
    let later = missing.iter().filter(|one| !first.missing.contains(one));
    let later = and_list(later.map(|request| request.verb));
    if !later.is_empty() && denial.kind != DenialKind::Escalation {
        message += &format!(", and later {later}");
    }
    let mut severity = error_if_complete(cx.operator);
    if may_come_by_aggregation(cx, first) {
        message += ", though the operator that brings this API may grant it by aggregation";
        severity = Warning;
    } else if denial.was_probe {
        message += ", and carried on";
        severity = Warning;
    } else if missing
        .iter()
        .all(|one| one.resource == "events" && one.verb != "list")
        && !denial.asked.is_read()
    {
        message += ", so its events are lost";
        severity = Warning;
    }

    let access = cx.access(account)?;
    let home = Home::of(cx.operator, access, alike.iter().any(|one| one.is_cluster));
    let workload = cx.operator.workload_running_as(account)?;
    let at = home.node.map_or(workload.name.span(), Node::key_span);
    let later = alike.iter().skip(1).map(|one| one.denial);
    let later = later.filter(|other| other.asked.verb != denial.asked.verb);
    let later = later.unique_by(|other| &other.asked.verb);
    let later = later.map(|other| format!("and {}: {}", other.step, other.message));
    let draft = Draft::new(at, message, format!("add this to {}", home.name))
        .severity(severity)
        .label("not granted here")
        .modes(alike.iter().filter_map(|one| one.trial.mode))
        .effect_lines(denial.message.lines().map(String::from).chain(later))
        .granting(cx.operator, &home, &missing);
    Some(draft)
}
