use super::setting;
use crate::olm::Mode;
use crate::operator::{Watch, WatchSetting};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "install-mode-ignored",
    class: Class::Fault,
    severity: Error,
    summary: "A supported install mode has no effect on where the operator watches",
    doc: "\
OLM tells an operator the chosen namespaces only through the pod annotation `olm.targetNamespaces`.
Any variable or downward API file that is filled from that annotation counts, whatever its name.
Without one, the rule goes by a setting such as `WATCH_NAMESPACE` or `--watch-namespace`.

| Watch setting | Modes that it ignores | Severity |
| --- | --- | --- |
| `metadata.namespace`, or a fixed name | all but OwnNamespace | warning |
| the empty string | SingleNamespace, MultiNamespace | note |
| none, and no `envFrom` | SingleNamespace, MultiNamespace | note |

`olmscan trial` goes by where the operator was seen to watch its own CRDs.

| It watched them | Severity |
| --- | --- |
| not in every target of SingleNamespace or MultiNamespace | error |
| only in some namespaces in AllNamespaces, or not in its own in OwnNamespace | warning |
| across the cluster in SingleNamespace or MultiNamespace | note |",
    sources: &[
        "operator-framework/operator-lifecycle-manager pkg/controller/operators/olm/operatorgroup.go setOperatorGroupAnnotations",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

pub(super) const NEVER_RECONCILED: &str = "resources in the target namespaces are never reconciled";
pub(super) const ACTS_OUTSIDE: &str = "the operator may act outside the target namespaces";

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let Some(trials) = cx.trials() else {
        return check_manifests(cx, bundle, out);
    };
    out.set_aside(|other| check_manifests(cx, bundle, other));
    super::observed_mode::check(cx, bundle, trials, out);
}

fn check_manifests(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let Some(main) = cx.operator.main_workload() else {
        return;
    };
    let WatchSetting { watch, node } = main.watch_setting();
    let is_pinned = matches!(watch, Watch::OwnNamespace | Watch::Fixed(_));
    let ignored: &[Mode] = if is_pinned {
        &[Mode::Single, Mode::Multi, Mode::All]
    } else {
        &[Mode::Single, Mode::Multi]
    };
    let modes = ignored
        .iter()
        .copied()
        .filter(|&mode| bundle.supports(mode))
        .collect_vec();
    let Some(first_mode) = modes.first() else {
        return;
    };
    let behaviour = match watch {
        Watch::Targets => return,
        Watch::OwnNamespace => "watches only its own namespace".to_owned(),
        Watch::Fixed(names) => format!("watches only `{names}`"),
        Watch::Empty => "watches all namespaces".to_owned(),
        Watch::Absent if is_another_told(cx.operator) => return,
        Watch::Absent if !main.has_env_from() => "is never told the target namespaces".to_owned(),
        Watch::Absent | Watch::Hidden => return out.skip(setting::HIDDEN_SCOPE),
    };
    let claim = bundle
        .csv
        .mode_claims()
        .find(|claim| claim.name.text() == first_mode.name());
    let message = format!(
        "the bundle supports {}, but `{}` {behaviour}",
        and_list(&modes),
        main.name.text()
    );
    let variable = if watch == Watch::Absent {
        None
    } else {
        Some(node)
    };
    let help = "pass the target namespaces, or mark those modes as unsupported";
    let draft = Draft::new(node, message, help)
        .maybe_related(claim.map(|claim| claim.name), "claimed here")
        .yaml(setting::targets_env(variable))
        .modes(modes);
    if is_pinned {
        out.report(draft.severity(Warning).effect(NEVER_RECONCILED));
    } else {
        out.report(draft.severity(Note).effect(ACTS_OUTSIDE));
    }
}

/// A deployment that is told the targets may be the real controller.
fn is_another_told(operator: &Operator) -> bool {
    operator
        .workloads
        .iter()
        .any(|workload| workload.watch() == Watch::Targets)
}
