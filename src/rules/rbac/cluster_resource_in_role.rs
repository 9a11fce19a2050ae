use crate::kube::PolicyRule;
use crate::platform::resources;
use crate::rbac::suggest::Home;
use crate::rbac::{Access, Answer, Request, Scope};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "cluster-resource-in-role",
    class: Class::Fault,
    severity: Warning,
    summary: "A cluster-scoped resource is granted only in a namespace, which has no effect",
    doc: "\
OLM turns `permissions` into a Role, and grants them across the cluster only in AllNamespaces. In
any other mode, a rule there on nodes, storage classes or another resource without a namespace
grants nothing.

The rules that do work from a Role are accepted: those on namespaces, projects, security context
constraints and pod security policies, and those for the verbs `use`, `bind` and `escalate`. So is a
rule on a resource for which the account also has a cluster-wide grant.",
    sources: &[],
    requires: &[],
    check: Check::Install(check),
};

/// The API server asks for these within a namespace, though they have none: a namespace or a
/// project counts as lying in itself, and pod admission asks in the pod's.
const WORK_FROM_A_ROLE: &[&str] = &[
    "namespaces",
    "projects",
    "securitycontextconstraints",
    "podsecuritypolicies",
];
const VERBS_THAT_WORK_FROM_A_ROLE: &[&str] = &["use", "bind", "escalate"];

fn check(cx: &Context, out: &mut Verdict) {
    let setup = cx.narrowest_setup();
    if !setup.is_namespaced() {
        return;
    }
    for access in &setup.accounts {
        let mut first_at = None;
        let mut inert = Vec::new();
        for grant in access
            .grants
            .iter()
            .filter(|grant| grant.is_from_role(cx.operator))
        {
            let requests = inert_requests(cx, access, &grant.rule);
            if let (None, Some(first)) = (first_at, requests.first()) {
                first_at = grant.rule.locate_resource(first.resource);
            }
            inert.extend(requests);
        }
        if let Some(at) = first_at {
            out.report(describe(
                cx,
                access,
                at,
                &inert.into_iter().unique().collect_vec(),
            ));
        }
    }
}

fn inert_requests<'a>(cx: &Context, access: &Access, rule: &PolicyRule<'a>) -> Vec<Request<'a>> {
    let inert = rule
        .group_resources()
        .filter(|&(group, resource)| is_inert(cx, access, group, resource))
        .collect_vec();
    if inert.is_empty() {
        return Vec::new();
    }
    rule.requests()
        .filter(|request| inert.contains(&(request.group, request.resource)))
        .filter(|request| !VERBS_THAT_WORK_FROM_A_ROLE.contains(&request.verb))
        // The platform may grant some of its verbs to every account.
        .filter(|request| cx.is_denied(access.ask(request, Scope::Cluster)))
        .collect()
}

fn is_inert(cx: &Context, access: &Access, group: &str, resource: &str) -> bool {
    let plural = resources::without_subresource(resource);
    if !cx.operator.is_cluster_scoped(group, plural) || WORK_FROM_A_ROLE.contains(&plural) {
        return false;
    }
    // Any cluster-wide verb shows that the author knows, and that the Role's rule is a leftover.
    let cluster_wide = access.ask_for_rule(group, plural, Some(Scope::Cluster), |rule| {
        rule.lists_resource(group, plural) || rule.lists_resource(group, resource)
    });
    match cluster_wide {
        // OpenShift lets all list storage classes, which shows nothing of what the author knows.
        Answer::Allowed(grant) if !grant.is_authored() && grant.rule.verbs.contains(&"list") => {
            let mut authored = access.authored().filter(|one| one.scope == Scope::Cluster);
            !authored.any(|one| one.rule.lists_resource(group, plural))
        }
        answer => cx.is_denied(answer),
    }
}

fn describe(cx: &Context, access: &Access, at: Node, requests: &[Request]) -> Draft {
    let names = and_list(
        requests
            .iter()
            .map(|request| resources::without_subresource(request.resource)),
    );
    let message = format!(
        "the account `{}` is granted the cluster-scoped {names} only in a namespace",
        access.account
    );
    let home = Home::of(cx.operator, access, true);
    let help = format!(
        "move these to {}, or remove them if they are not used",
        home.name
    );
    let mut example = requests[0];
    if example.verb == "*" {
        example.verb = "list";
    }
    Draft::new(at, message, help)
        .about(access.account)
        .label("has no namespace")
        .effect(access.denial(&example, Scope::Cluster))
        .modes(cx.operator.namespaced_modes())
        .granting(cx.operator, &home, requests)
}
