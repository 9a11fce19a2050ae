use super::{error_if_certain, upgrades_or_skip};
use crate::kube::{Workload, selector};
use crate::operator::Upgrade;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "selector-changed",
    class: Class::Fault,
    severity: Error,
    summary: "A Deployment keeps its name and changes its selector",
    doc: "\
A Deployment's selector is immutable. OLM updates a Deployment in place, so an upgrade that changes
the selector fails until someone deletes the old Deployment.

The change is a warning when the upgrade graph is not known, or joins the two versions only across
channels. It is not reported when the graph has no edge between them.",
    sources: &[
        "operator-framework/operator-lifecycle-manager pkg/api/wrappers/deployment_install_client.go CreateOrUpdateDeployment",
        "kubernetes/kubernetes pkg/registry/apps/deployment/strategy.go ValidateUpdate",
    ],
    requires: &[],
    check: Check::Install(check),
};

/// A selector that an earlier version has left on the cluster.
struct OldSelector<'a> {
    node: Node<'a>,
    upgrade: Upgrade<'a>,
}

fn check(cx: &Context, out: &mut Verdict) {
    if cx.operator.workloads.is_empty() {
        return;
    }
    let upgrades = upgrades_or_skip(cx, out);
    for workload in &cx.operator.workloads {
        if !workload.selector.exists() {
            continue;
        }
        let differing = upgrades
            .iter()
            .filter_map(|&upgrade| differing_selector(workload, upgrade));
        // The nearest of the certain upgrades is taken, else the nearest of all.
        if let Some(old) = differing.min_by_key(|old| !old.upgrade.is_certain) {
            out.report(describe(workload, &old).modes(cx.operator.modes().to_vec()));
        }
    }
}

/// The selector of the earlier version's workload of the same name, if it is another.
fn differing_selector<'a>(workload: &Workload, upgrade: Upgrade<'a>) -> Option<OldSelector<'a>> {
    let mut old_workloads = upgrade.from.workloads.iter();
    let namesake = old_workloads.find(|old| old.name.text() == workload.name.text())?;
    let node = namesake.selector.existing()?;
    if selector::are_equal(node, workload.selector) {
        return None;
    }
    Some(OldSelector { node, upgrade })
}

fn describe(workload: &Workload, old: &OldSelector) -> Draft {
    let name = workload.name.text();
    let earlier = old.upgrade.from.release();
    Draft::new(
        workload.selector,
        format!("the selector of `{name}` differs from that in {earlier}"),
        "keep the old selector, or rename the deployment",
    )
    .related(old.node, "the selector that is on the cluster")
    .effect(format!(
        "Deployment.apps \"{name}\" is invalid: spec.selector: field is immutable"
    ))
    .about(name)
    .severity(error_if_certain(&old.upgrade))
}
