use super::service_account_unbound;
use crate::rbac::{Request, Scope};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "leader-election-not-granted",
    severity: Warning,
    summary: "Leader election is on, and the account cannot hold a lease",
    doc: "\
The manager waits for a lock that it can never take, so the pod looks healthy and reconciles nothing.

Older builds lock a ConfigMap instead. So a missing grant on leases is reported when `createdAt` is in 2024 or later, or
when the account cannot update a ConfigMap either.",
    check: Check::Install(check),
};

const LEASES_ONLY_SINCE: u32 = 2024;

fn check(cx: &Context, out: &mut Verdict) {
    let created = cx.bundle.csv_annotation("createdAt").text();
    let year = created
        .split(|c: char| !c.is_ascii_digit())
        .find(|part| part.len() == 4)
        .and_then(|year| year.parse::<u32>().ok());

    for workload in &cx.bundle.workloads {
        let mut arguments = workload
            .containers
            .iter()
            .flat_map(|container| container.command_line());
        let Some((flag, access)) = arguments
            .find(|argument| turns_on_election(argument.text()))
            .zip(cx.access(workload.account()))
        else {
            continue;
        };
        let home = Scope::Namespace(access.home);
        let may_update = |group, resource| {
            let mut grants = access
                .grants
                .iter()
                .filter(|grant| grant.scope.includes(home));
            // The lock's name is in the binary, so a rule limited to names may be the right one.
            grants.any(|grant| {
                grant.rule.allows(&Request {
                    name: grant.rule.names.first().unwrap_or(&""),
                    ..Request::new("update", group, resource)
                })
            })
        };
        if access.has_opaque_role || may_update("coordination.k8s.io", "leases") {
            continue;
        }
        if may_update("", "configmaps") && year.is_none_or(|year| year < LEASES_ONLY_SINCE) {
            out.skip("an older or undated build may lock a ConfigMap");
            continue;
        }
        let needed = ["get", "create", "update"]
            .map(|verb| Request::new(verb, "coordination.k8s.io", "leases"));
        let missing = needed
            .into_iter()
            .filter(|request| !access.allows(request, home))
            .collect_vec();
        let message = format!(
            "`{}` elects a leader, but `{}` may not update leases",
            workload.name.text(),
            access.account
        );
        let draft = Draft::new(flag, message, "grant the lock").granting(
            cx.bundle,
            access.account,
            false,
            missing.iter().copied(),
        );
        let draft = draft
            .about(workload.name.text())
            .effect(access.denial(&missing[0], home));
        out.report(
            draft
                .modes(cx.bundle.modes.clone())
                .missing(missing)
                .yields_to(&service_account_unbound::RULE),
        );
    }
}

fn turns_on_election(argument: &str) -> bool {
    let flag = argument.strip_suffix("=true").unwrap_or(argument);
    flag.starts_with('-')
        && ["leader-elect", "enable-leader-election"].contains(&flag.trim_start_matches('-'))
}
