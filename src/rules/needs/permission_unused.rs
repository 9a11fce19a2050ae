use super::{operator_account, requests_of};
use crate::rbac::{Request, suggest};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "permission-unused",
    severity: Note,
    summary: "A grant that no need explains",
    doc: "\
Runs with `--needs`, and only on request: pass `--unused`, or name it in `--select`. Permissions that the operator hands
on through `--creates` count as needs.

A call that has neither a marker nor a watch is not seen, so check the code before you remove a grant.",
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let Some(needs) = cx
        .settings
        .needs
        .as_ref()
        .filter(|_| cx.settings.reports_unused)
    else {
        return;
    };
    let Some(access) = operator_account(cx, out).and_then(|(account, _)| cx.access(account)) else {
        return;
    };
    let mut needed = needs
        .needs
        .iter()
        .flat_map(|need| requests_of(need, cx.bundle))
        .collect_vec();
    if let Some(creations) = &cx.settings.creations {
        needed.extend(
            creations
                .literals
                .iter()
                .flat_map(|literal| literal.rule.view().requests().collect_vec()),
        );
        needed.extend(
            creations
                .roles()
                .iter()
                .flat_map(|role| &role.rules)
                .flat_map(|rule| rule.requests()),
        );
    }
    let is_needed = |request: Request<'_>| {
        let granted = suggest::compact([request]);
        needed
            .iter()
            .any(|need| granted[0].allows(need) || suggest::compact([*need])[0].allows(&request))
    };
    for rule in access.authored().map(|grant| &grant.rule) {
        let unused = rule
            .requests()
            .filter(|&request| !is_needed(request))
            .collect_vec();
        let Some(node) = unused
            .first()
            .and_then(|first| rule.locate("resources", first.resource))
        else {
            continue;
        };
        let resources = and_list(unused.iter().map(Request::qualified_resource));
        let message = format!(
            "no need explains {} on {resources}",
            and_list(unused.iter().map(|request| request.verb))
        );
        let draft = Draft::new(
            node,
            message,
            "remove these, or add a marker that says why they are needed",
        );
        out.report(
            draft
                .about(list_key(unused.iter().map(Request::qualified_resource)))
                .yaml(suggest::rules_yaml(&suggest::compact(unused), "")),
        );
    }
}
