use super::service_account_unbound;
use crate::kube::{Container, Workload};
use crate::rbac::suggest::Home;
use crate::rbac::{Access, Answer, Request};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "leader-election-not-granted",
    class: Class::Fault,
    severity: Warning,
    summary: "Leader election is on, and the account cannot hold a lease",
    doc: "\
The manager waits for a lock that it can never take, so the pod looks healthy and reconciles
nothing. Leader election counts as on when a container has the flag `--leader-elect` or
`--enable-leader-election`.

Older builds lock a ConfigMap instead of a Lease. So an account that may not update leases is
reported when the CSV's `createdAt` is in 2024 or later, or when the account may not update a
ConfigMap either.",
    sources: &[],
    requires: &[],
    check: Check::Install(check),
};

const LEASE_GROUP: &str = "coordination.k8s.io";
/// controller-runtime has locked only a Lease by default since v0.12, of May 2022. The year leaves
/// operators time to have taken that up.
const LEASES_ONLY_SINCE: u32 = 2024;

fn check(cx: &Context, out: &mut Verdict) {
    for workload in &cx.operator.workloads {
        let mut arguments = workload.containers.iter().flat_map(Container::command_line);
        let Some(flag) = arguments.find(|argument| turns_on_election(argument.text())) else {
            continue;
        };
        let Some(access) = cx.access(workload.account()) else {
            continue;
        };
        if !cx.is_denied(ask_to_update(access, LEASE_GROUP, "leases")) {
            continue;
        }
        let may_be_old = year_of_build(cx).is_none_or(|year| year < LEASES_ONLY_SINCE);
        if may_be_old && !cx.is_denied(ask_to_update(access, "", "configmaps")) {
            out.skip("an older or undated build may lock a ConfigMap");
            continue;
        }
        out.report(describe(cx, workload, flag, access));
    }
}

fn turns_on_election(argument: &str) -> bool {
    let flag = argument.strip_suffix("=true").unwrap_or(argument);
    flag.starts_with('-')
        && ["leader-elect", "enable-leader-election"].contains(&flag.trim_start_matches('-'))
}

/// The lock's name is in the binary, so a rule that is limited to names may be the right one.
fn ask_to_update<'s, 'a>(access: &'s Access<'a>, group: &str, resource: &str) -> Answer<'s, 'a> {
    access.ask_for_rule(group, resource, Some(access.home_scope()), |rule| {
        let name = rule.names.first().unwrap_or(&"");
        rule.allows(&Request {
            name,
            ..Request::new("update", group, resource)
        })
    })
}

/// `createdAt` is free text, so the year is its first number of four digits.
fn year_of_build(cx: &Context) -> Option<u32> {
    let created_at = cx.operator.bundle()?.csv.created_at().text();
    let mut numbers = created_at.split(|c: char| !c.is_ascii_digit());
    numbers.find(|number| number.len() == 4)?.parse().ok()
}

fn describe(cx: &Context, workload: &Workload, flag: Node, access: &Access) -> Draft {
    let scope = access.home_scope();
    let needed = ["get", "create", "update"].map(|verb| Request::new(verb, LEASE_GROUP, "leases"));
    let missing = needed
        .into_iter()
        .filter(|request| cx.is_denied(access.ask(request, scope)))
        .collect_vec();
    let name = workload.name.text();
    let message = format!(
        "`{name}` elects a leader, but its account `{}` may not update leases",
        access.account
    );
    Draft::new(flag, message, "grant access to leases")
        .about(name)
        .effect(access.denial(&missing[0], scope))
        .modes(cx.operator.modes().to_vec())
        .granting(cx.operator, &Home::of(cx.operator, access, false), &missing)
        .yields_to(&service_account_unbound::RULE)
}
