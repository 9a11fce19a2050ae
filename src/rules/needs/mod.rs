pub(super) mod escalation_denied;
pub(super) mod marker_ignored;
pub(super) mod permission_missing;
pub(super) mod permission_unused;

use super::{Context, Family, Verdict};
use crate::kube::Workload;
use crate::needs::{Evidence, Need};
use crate::olm::Bundle;
use crate::rbac::Request;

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

/// The account that needs are judged against, and a workload that runs as it.
fn operator_account<'a>(
    cx: &Context<'a>,
    out: &mut Verdict,
) -> Option<(&'a str, Option<&'a Workload<'a>>)> {
    let mut workloads = cx.bundle.operator().into_iter().chain(&cx.bundle.workloads);
    let named = cx.settings.account.as_deref();
    let workload = workloads.find(|workload| named.is_none_or(|name| workload.account() == name));
    let only = || {
        Some(cx.bundle.accounts())
            .filter(|accounts| accounts.len() == 1)
            .map(|accounts| accounts[0])
    };
    let account = named.or(workload.map(Workload::account)).or_else(only);
    if account.is_none() {
        out.skip("no deployment shows which account is the operator's; name it with --as");
    }
    Some((account?, workload))
}

/// A need's single permissions. A CRD in the target knows a watched kind's plural better than the source does.
fn requests_of<'a>(need: &'a Need, bundle: &Bundle<'a>) -> Vec<Request<'a>> {
    let corrected = |request: Request<'a>| {
        let Evidence::Watch(kind) = &need.evidence else {
            return request;
        };
        let crd = bundle
            .crds
            .iter()
            .find(|crd| crd.group == request.group && crd.kind == kind);
        Request {
            resource: crd.map_or(request.resource, |crd| crd.plural),
            ..request
        }
    };
    need.rule.view().requests().map(corrected).collect()
}
