use crate::kube::PolicyRule;
use crate::platform::resources;
use crate::rbac::{Access, Request, Scope, suggest};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "cluster-resource-in-role",
    severity: Warning,
    summary: "A cluster-scoped resource is granted only in a namespace, where the rule does nothing",
    doc: "\
`permissions` become a Role. Only AllNamespaces lifts them to cluster scope, so in any other mode a rule on nodes,
storage classes or another resource without a namespace is inert.

Exempt are the rules that do work from a Role: those on namespaces, projects, security context constraints and pod
security policies, and the verbs `use`, `bind` and `escalate`. So is a resource on which the account has any
cluster-wide grant.",
    check: Check::Install(check),
};

const WORK_FROM_A_ROLE: &[&str] = &[
    "namespaces",
    "projects",
    "securitycontextconstraints",
    "podsecuritypolicies",
];

fn check(cx: &Context, out: &mut Verdict) {
    let setup = &cx.setups()[0];
    for access in setup
        .accounts
        .iter()
        .filter(|access| setup.is_namespaced() && !access.has_opaque_role)
    {
        let rules = access
            .grants
            .iter()
            .filter(|grant| grant.is_from_role(cx.bundle))
            .map(|grant| &*grant.rule);
        let inert = rules
            .flat_map(|rule| inert_requests(cx, access, rule).map(move |request| (rule, request)))
            .collect_vec();
        let Some(&(rule, first)) = inert.first() else {
            continue;
        };
        let requests = inert
            .iter()
            .map(|(_, request)| *request)
            .unique()
            .collect_vec();
        let names = and_list(
            requests
                .iter()
                .map(|request| resources::without_subresource(request.resource)),
        );
        let message = format!(
            "`{}` is granted the cluster-scoped {names} only in a namespace",
            access.account
        );
        let Some(node) = rule.locate("resources", first.resource) else {
            continue;
        };
        let example = Request {
            verb: if first.verb == "*" {
                "list"
            } else {
                first.verb
            },
            ..first
        };
        let draft = Draft::new(
            node,
            message,
            format!(
                "move these to {}, or remove them if they are not used",
                suggest::Home::of(cx.bundle, access, true).name
            ),
        )
        .label("has no namespace")
        .effect(access.denial(&example, Scope::Cluster))
        .granting(cx.bundle, access.account, true, requests.iter().copied());
        out.report(
            draft
                .about(access.account)
                .modes(cx.bundle.namespaced_modes())
                .missing(requests),
        );
    }
}

fn inert_requests<'a>(
    cx: &Context,
    access: &Access,
    rule: &PolicyRule<'a>,
) -> impl Iterator<Item = Request<'a>> {
    let is_inert = |group: &str, resource: &str| {
        let plural = resources::without_subresource(resource);
        let has_cluster_grant = || {
            let mut cluster_wide = access
                .near(group, plural)
                .filter(|grant| grant.scope == Scope::Cluster);
            cluster_wide.any(|grant| {
                grant.rule.lists_resource(group, plural)
                    || grant.rule.lists_resource(group, resource)
            })
        };
        cx.bundle.is_cluster_scoped(group, plural)
            && !WORK_FROM_A_ROLE.contains(&plural)
            && !has_cluster_grant()
    };
    let pairs = itertools::iproduct!(&rule.groups, &rule.resources)
        .map(|(&group, &resource)| (group, resource));
    let inert = pairs
        .filter(|&(group, resource)| is_inert(group, resource))
        .collect_vec();
    let requests = (!inert.is_empty())
        .then(|| rule.requests())
        .into_iter()
        .flatten();
    requests.filter(move |request| {
        inert.contains(&(request.group, request.resource))
            && !["use", "bind", "escalate"].contains(&request.verb)
    })
}
