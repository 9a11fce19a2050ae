use crate::kube::{Object, Subject, Workload};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "service-account-duplicates-csv",
    class: Class::Policy,
    severity: Error,
    summary: "A shipped ServiceAccount has the name that a deployment runs as",
    doc: "\
OLM creates a deployment's service account from the CSV's permissions, so the bundle need not ship
the account. OLM accepts a bundle that does, and `operator-sdk` refuses it. That is an error where a
profile stands for a pipeline, and a warning elsewhere.",
    sources: &["operator-framework/api pkg/validation/internal/bundle.go validateServiceAccounts"],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    let operator = cx.operator;
    for object in &operator.objects {
        if object.kind == Subject::ACCOUNT
            && let Some(workload) = workload_naming(operator, object.name)
        {
            out.report(only_sdk_refuses(describe(operator, object, workload)));
        }
    }
}

/// The validator compares `serviceAccountName` alone, and not the account that a pod defaults to.
fn workload_naming<'a>(operator: &'a Operator, account: &str) -> Option<&'a Workload<'a>> {
    let mut workloads = operator.workloads.iter();
    workloads.find(|workload| workload.service_account_name().text() == account)
}

fn describe(operator: &Operator, account: &Object, workload: &Workload) -> Draft {
    let mut permissions = operator.grants.permissions.iter();
    let is_created_by_olm = permissions.any(|permission| permission.account.text() == account.name);
    let help = if is_created_by_olm {
        "remove the manifest"
    } else {
        "give the account an entry in `permissions`, and remove the manifest"
    };
    Draft::new(
        account.name_node(),
        format!("{account} is shipped and also named in the CSV"),
        help,
    )
    .related(workload.account_node(), "named here")
    .about(account.name)
    .effect("operator-sdk refuses the bundle")
}
