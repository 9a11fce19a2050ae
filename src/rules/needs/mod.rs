pub(super) mod escalation_denied;
pub(super) mod marker_ignored;
pub(super) mod permission_missing;
pub(super) mod permission_unused;

use super::{Context, Family, Verdict};
use crate::needs::Comparer;

pub const FAMILY: Family = Family {
    title: "Needs against grants",
    profiles: &[],
    rules: &[
        &permission_missing::RULE,
        &escalation_denied::RULE,
        &marker_ignored::RULE,
        &permission_unused::RULE,
    ],
};

/// The account that needs are judged against. With none, the rule is recorded as skipped.
fn operator_account<'a>(cx: &Context<'a>, out: &mut Verdict) -> Option<&'a str> {
    if let Some(named) = &cx.settings.account {
        return Some(named);
    }
    if let Some(workload) = cx
        .operator
        .main_workload()
        .or(cx.operator.workloads.first())
    {
        return Some(workload.account());
    }
    if let [only] = cx.operator.accounts()[..] {
        return Some(only);
    }
    out.skip("no deployment shows which account is the operator's; name it with --as");
    None
}

/// One for each supported mode, narrowest first.
fn comparers<'a>(cx: &Context<'a>, account: &'a str) -> Vec<Comparer<'a>> {
    cx.setups()
        .iter()
        .map(|setup| Comparer::new(cx.operator, setup.install.clone(), account))
        .collect()
}
