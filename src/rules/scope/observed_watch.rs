//! `watch-exceeds-rbac`, by what a trial saw.

use super::setting::{self, Listable};
use super::watch_exceeds_rbac::may_be_cached;
use crate::kube::Workload;
use crate::observed::{Trial, Trials};
use crate::rbac::suggest::Home;
use crate::rbac::{Access, Request, Scope};
use crate::rules::prelude::*;
use crate::rules::rbac::error_if_complete;
use crate::rules::trial::shortages::{self, Shortage};

pub fn check<'a>(cx: &Context<'a>, trials: &'a Trials, out: &mut Verdict) {
    // `permission-denied` tells of what cannot be compared.
    let all = shortages::all(cx, trials, &mut Verdict::default());
    let too_far = all.into_iter().filter(|one| one.narrower_grant.is_some());
    let mut by_account = too_far.into_group_map_by(|one| one.denial.asked.account.as_str());
    for account in cx.operator.workload_accounts() {
        let Some(workload) = cx.operator.workload_running_as(account) else {
            continue;
        };
        let draft = match by_account.remove(account) {
            Some(refused) => of_refused_lists(cx, workload, &refused),
            None => of_lists_to_come(cx, workload, trials),
        };
        out.extend(draft.map(|draft| draft.about(format!("{} observed", workload.name.text()))));
    }
}

fn of_refused_lists(cx: &Context, workload: &Workload, refused: &[Shortage]) -> Option<Draft> {
    let first = refused.first()?;
    let missing = shortages::missing(refused);
    let (watched, granted) = match first.denial.asked.scope() {
        Scope::Cluster => ("all namespaces".to_owned(), "in some"),
        Scope::Namespace(name) => (format!("`{name}`"), "elsewhere"),
    };
    let message = format!(
        "`{}` watched {} in {watched} {}, but may list them only {granted}",
        workload.name.text(),
        and_list(missing.iter().map(Request::qualified_resource)),
        first.denial.step,
    );
    let is_cluster = refused.iter().any(|one| one.is_cluster);
    let home = Home::of(cx.operator, cx.access(workload.account())?, is_cluster);
    let help = format!(
        "keep its cache to the namespaces where it may list, or add this to {}",
        home.name
    );
    let draft = Draft::new(workload.watch_setting().node, message, help)
        .severity(error_if_complete(cx.operator))
        .maybe_related(first.narrower_grant, "granted only in namespaces")
        .modes(refused.iter().filter_map(|one| one.trial.mode))
        .effect(&first.denial.message)
        .granting(cx.operator, &home, &missing);
    Some(draft)
}

/// A cache across the cluster, beside kinds that the trial did not lead it to read.
fn of_lists_to_come(cx: &Context, workload: &Workload, trials: &Trials) -> Option<Draft> {
    let account = workload.account();
    let mut at_risk = Vec::new();
    for trial in &trials.each {
        if !has_cluster_cache(cx, trial, account) {
            continue;
        }
        let access = Access::intended(cx.operator, &trial.install(cx.platform), account);
        for Listable { request, grant } in setting::listable(&access) {
            if may_be_cached(cx.operator, &request)
                && !has_read(trial, &request)
                && cx.is_denied(access.ask(&request, Scope::Cluster))
            {
                at_risk.push((request, grant.rule.locate_target(&request), trial.mode));
            }
        }
    }
    let &(_, granted_at, _) = at_risk.first()?;
    let resources = at_risk
        .iter()
        .map(|(request, ..)| request.qualified_resource());
    let message = format!(
        "`{}` keeps a cache across the cluster, but may list {} only in some namespaces",
        workload.name.text(),
        and_list(resources.clone())
    );
    let help = "read these past the cache, or grant them across the cluster; \
                if it never reads them, drop their `list`";
    let draft = Draft::new(workload.watch_setting().node, message, help)
        .severity(Warning)
        .parts(resources.unique())
        .maybe_related(granted_at, "granted only in namespaces")
        .modes(at_risk.iter().filter_map(|&(.., mode)| mode))
        .effect("the trial saw no read of them; a cached one would be refused, and would hang");
    Some(draft)
}

fn has_cluster_cache(cx: &Context, trial: &Trial, account: &str) -> bool {
    trial.requests.iter().any(|asked| {
        asked.account == account
            && asked.verb == "watch"
            && asked.namespace.is_empty()
            && may_be_cached(cx.operator, &asked.request())
    })
}

/// Then the trial has shown how it reads them.
fn has_read(trial: &Trial, request: &Request) -> bool {
    let mut requests = trial.requests.iter();
    requests
        .any(|one| one.is_read() && one.group == request.group && one.resource == request.resource)
}
