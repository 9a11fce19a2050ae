use super::operator_account;
use crate::kube::PolicyRule;
use crate::rbac::{Request, suggest};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "permission-unused",
    class: Class::Advice,
    severity: Note,
    summary: "A permission is granted that nothing in the operator's source or role needs",
    doc: "\
Runs with `--needs`, and only on request: pass `--unused`, or name the rule in `--select`. The
permissions in the roles that `--creates` names count as needed, since the operator must hold them
to hand them on.

olmscan does not see an API call that has neither a marker nor a watch, so check the code before you
remove a grant.",
    sources: &[],
    requires: &[Requirement::Needs, Requirement::UnusedFlag],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let Some(account) = operator_account(cx, out) else {
        return;
    };
    let Some(access) = cx.access(account) else {
        return;
    };
    let needed = needed(cx);
    for grant in access.authored() {
        let unused = grant
            .rule
            .requests()
            .filter(|granted| !needed.iter().any(|need| overlap(*granted, *need)))
            .collect_vec();
        if let Some(first) = unused.first()
            && let Some(at) = grant.rule.locate_target(first)
        {
            out.report(describe(at, &unused));
        }
    }
}

/// What the operator needs, and what it hands on in the roles that it creates.
fn needed<'a>(cx: &Context<'a>) -> Vec<Request<'a>> {
    let mut needed = Vec::new();
    if let Some(needs) = &cx.settings.needs {
        needed.extend(
            needs
                .needs
                .iter()
                .flat_map(|need| need.requests(cx.operator)),
        );
    }
    if let Some(creations) = &cx.settings.creations {
        for literal in &creations.literals {
            needed.extend(literal.rule.view().requests());
        }
        for role in creations.roles() {
            needed.extend(role.rules.iter().flat_map(PolicyRule::requests));
        }
    }
    needed
}

/// Either may hold a wildcard that covers the other.
fn overlap(granted: Request, needed: Request) -> bool {
    granted.as_rule().allows(&needed) || needed.as_rule().allows(&granted)
}

fn describe(at: Node, unused: &[Request]) -> Draft {
    let resources = unused.iter().map(Request::qualified_resource).collect_vec();
    let verbs = and_list(unused.iter().map(|request| request.verb));
    let message = format!(
        "nothing is known to need {verbs} on {}",
        and_list(&resources)
    );
    let rules = suggest::compact(unused.iter().copied());
    Draft::new(
        at,
        message,
        "remove these, or add a marker that says why they are needed",
    )
    .about(list_key(resources))
    .parts(
        unused
            .iter()
            .map(|request| format!("{} {}", request.verb, request.qualified_resource())),
    )
    .yaml(suggest::rules_yaml(&rules, ""))
}
