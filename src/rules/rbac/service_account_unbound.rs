use super::error_if_complete;
use crate::kube::Workload;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "service-account-unbound",
    severity: Error,
    summary: "A deployment runs as an account that does not exist, or that is granted nothing",
    doc: "\
OLM creates only the accounts that `permissions` and `clusterPermissions` name, and those that the bundle ships. It does
not check a deployment's `serviceAccountName` against them.

A helper that needs no API access may run as `default`, as long as some deployment's account has a grant, or the bundle
has neither CRDs nor permissions. For a lone CSV this is a warning, since a manifest beside it could supply the account.",
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let bundle = cx.bundle;
    let is_missing = |workload: &&Workload| {
        workload.account() != "default" && !bundle.created_accounts().contains(&workload.account())
    };
    let missing = bundle
        .workloads
        .iter()
        .filter(is_missing)
        .unique_by(|workload| workload.account())
        .collect_vec();
    for workload in &missing {
        let effect = format!(
            "no pod is created: serviceaccount \"{}\" not found",
            workload.account()
        );
        out.report(describe(cx, workload, "which nothing creates").effect(effect));
    }
    let is_granted = |account| {
        cx.access(account)
            .is_some_and(|access| access.has_opaque_role || access.authored().next().is_some())
    };
    let needs_access = !bundle.crds.is_empty()
        || bundle.is_plain()
            && bundle
                .bindings
                .iter()
                .flat_map(|binding| &binding.subjects)
                .any(|subject| bundle.workload_accounts().contains(&subject.name))
        || bundle
            .permissions
            .iter()
            .any(|permission| !permission.rules.is_empty());
    if missing.is_empty() && needs_access && !bundle.workload_accounts().into_iter().any(is_granted)
    {
        let draft = bundle
            .operator()
            .map(|operator| describe(cx, operator, "which is granted nothing"));
        out.extend(
            draft.map(|draft| draft.effect("every request that the operator makes is forbidden")),
        );
    }
}

fn describe(cx: &Context, workload: &Workload, fault: &str) -> Draft {
    let running = cx.bundle.workload_accounts();
    let unused = cx
        .bundle
        .permissions
        .iter()
        .map(|permission| permission.account)
        .find(|name| !running.contains(&name.text()));
    let message = format!(
        "`{}` runs as `{}`, {fault}",
        workload.name.text(),
        workload.account()
    );
    let draft = match unused.and_then(Node::non_empty) {
        Some(name) => Draft::new(
            workload.account_node(),
            message,
            "run as the account that has the permissions",
        )
        .yaml(format!("serviceAccountName: {}", scalar(name))),
        None if cx.bundle.is_plain() => Draft::new(
            workload.account_node(),
            message,
            "create the account, and bind its roles to it in this namespace",
        ),
        None => Draft::new(
            workload.account_node(),
            message,
            "name the account in the permissions that it needs",
        )
        .yaml(format!(
            "permissions:\n- serviceAccountName: {}\n  rules: [...]",
            scalar(workload.account())
        )),
    };
    let draft = draft
        .maybe_related(unused, "no deployment runs as this account")
        .about(workload.account());
    draft
        .severity(error_if_complete(cx.bundle))
        .modes(cx.bundle.modes.clone())
}
