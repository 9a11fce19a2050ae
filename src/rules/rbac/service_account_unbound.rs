use super::error_if_complete;
use crate::kube::Workload;
use crate::rbac::Answer;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "service-account-unbound",
    class: Class::Fault,
    severity: Error,
    summary: "A deployment runs as an account that does not exist, or that is granted nothing",
    doc: "\
OLM creates only the accounts that `permissions` and `clusterPermissions` name, and those that the
bundle ships. It does not check a deployment's `serviceAccountName` against them.

A helper that needs no API access may run as an account with no grants, such as `default`. That is
reported only when no deployment's account has a grant, though there are CRDs or permissions.

For a lone CSV, or when a file could not be read, the finding is a warning, since another manifest
could supply the account.",
    sources: &[
        "kubernetes/kubernetes plugin/pkg/admission/serviceaccount/admission.go Admit",
        "operator-framework/operator-lifecycle-manager pkg/controller/registry/resolver/rbac.go RBACForClusterServiceVersion",
    ],
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let operator = cx.operator;
    let workloads = operator
        .workloads
        .iter()
        .unique_by(|workload| workload.account());
    let without_account = workloads
        .filter(|workload| !exists(operator, workload.account()))
        .collect_vec();
    for workload in &without_account {
        let effect = format!(
            "no pod is created: serviceaccount \"{}\" not found",
            workload.account()
        );
        out.report(describe(cx, workload, "which nothing creates").effect(effect));
    }
    if !without_account.is_empty() || !uses_api_server(operator) {
        return;
    }
    let running = cx.narrowest_setup().running(operator);
    if let Some(main) = operator.main_workload()
        && cx.is_denied(Answer::any(
            running.iter().map(|access| access.ask_for_anything()),
        ))
    {
        out.report(
            describe(cx, main, "which is granted nothing")
                .effect("every request that the operator makes is forbidden"),
        );
    }
}

/// Every namespace has `default`.
fn exists(operator: &Operator, account: &str) -> bool {
    account == "default" || operator.created_accounts().contains(&account)
}

/// Whether anything shows that the operator talks to the API server.
fn uses_api_server(operator: &Operator) -> bool {
    let asks_for_rules = operator
        .grants
        .permissions
        .iter()
        .any(|permission| !permission.rules.is_empty());
    !operator.crds.is_empty()
        || asks_for_rules
        || (operator.is_applied_directly() && names_a_running_account(operator))
}

/// Whether a binding is meant for one of the workloads, though it may miss its namespace.
fn names_a_running_account(operator: &Operator) -> bool {
    let running = operator.workload_accounts();
    let mut subjects = operator
        .grants
        .bindings
        .iter()
        .flat_map(|binding| &binding.subjects);
    subjects.any(|subject| running.contains(&subject.name))
}

fn describe(cx: &Context, workload: &Workload, fault: &str) -> Draft {
    let account = workload.account();
    let at = workload.account_node();
    let running = cx.operator.workload_accounts();
    let mut granted = cx
        .operator
        .grants
        .permissions
        .iter()
        .map(|permission| permission.account);
    let unused = granted.find(|name| !running.contains(&name.text()));
    let name = workload.name.text();
    let message = format!("`{name}` runs as the account `{account}`, {fault}");
    let draft = if let Some(name) = unused.and_then(Node::non_empty) {
        Draft::new(at, message, "run as the account that has the permissions")
            .yaml(format!("serviceAccountName: {}", scalar(name)))
    } else if cx.operator.is_applied_directly() {
        Draft::new(
            at,
            message,
            "create the account, and bind its roles to it in this namespace",
        )
    } else {
        let entry = format!("- serviceAccountName: {}\n  rules: [...]", scalar(account));
        Draft::new(
            at,
            message,
            "name the account in the permissions that it needs",
        )
        .yaml(format!("permissions:\n{entry}"))
    };
    draft
        .about(account)
        .severity(error_if_complete(cx.operator))
        .maybe_related(unused, "no deployment runs as this account")
        .modes(cx.operator.modes().to_vec())
}
