use std::collections::BTreeMap;

use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "selector-changed",
    severity: Error,
    summary: "A Deployment keeps its name and changes its selector",
    doc: "\
The selector is immutable. OLM updates the Deployment in place and does not create it anew, so the upgrade fails until
someone deletes the old one. It is a warning when the graph does not show that the earlier version upgrades to this
one.",
    requires: &[],
    check: Check::Install(check),
};

fn meaning(selector: Node<'_>) -> (BTreeMap<&str, &str>, Vec<serde_json::Value>) {
    let labels = selector
        .get("matchLabels")
        .entries()
        .map(|(key, value)| (key, value.text()))
        .collect();
    (
        labels,
        selector
            .get("matchExpressions")
            .items()
            .map(Node::to_json)
            .collect(),
    )
}

fn check(cx: &Context, out: &mut Verdict) {
    let Some(upgrades) = super::upgrades(cx, out) else {
        return;
    };
    for workload in cx
        .operator
        .workloads
        .iter()
        .filter(|workload| workload.selector.exists())
    {
        let (name, ours) = (workload.name.text(), workload.selector);
        let changed = upgrades.iter().filter_map(|upgrade| {
            let old = upgrade
                .from
                .workloads
                .iter()
                .find(|old| old.name.text() == name)?
                .selector
                .existing()?;
            (!old.is_written_as(ours) && meaning(old) != meaning(ours)).then_some((upgrade, old))
        });
        let Some((upgrade, old)) = changed.min_by_key(|(upgrade, _)| !upgrade.is_certain) else {
            continue;
        };
        let draft = Draft::new(
            ours,
            format!(
                "the selector of `{name}` differs from that in {}",
                upgrade.from.release()
            ),
            "keep the old selector, or rename the deployment",
        )
        .related(old, "the selector that is on the cluster")
        .effect(format!(
            "Deployment.apps \"{name}\" is invalid: spec.selector: field is immutable"
        ));
        out.report(
            draft
                .about(name)
                .modes(cx.operator.modes().to_vec())
                .severity(if upgrade.is_certain { Error } else { Warning }),
        );
    }
}
