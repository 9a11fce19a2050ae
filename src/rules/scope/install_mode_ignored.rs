use super::targets_env;
use crate::olm::Mode;
use crate::operator::Watch;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "install-mode-ignored",
    severity: Warning,
    summary: "A supported install mode has no effect on where the operator watches",
    doc: "\
OLM passes the chosen namespaces only through the pod annotation `olm.targetNamespaces`. Any variable that is filled
from it counts, whatever its name.

| Watch setting | Modes that it ignores | Severity |
| --- | --- | --- |
| `metadata.namespace`, or a fixed name | all but OwnNamespace | warning |
| the empty string | SingleNamespace, MultiNamespace | note |
| none, and no `envFrom` | SingleNamespace, MultiNamespace | note |",
    check: Check::Bundle(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let Some(operator) = cx.bundle.operator() else {
        return;
    };
    let (watch, setting) = operator.watch();
    let is_pinned = matches!(watch, Watch::OwnNamespace | Watch::Fixed(_));
    let is_ignored =
        |mode: &Mode| matches!(mode, Mode::Single | Mode::Multi) || is_pinned && *mode == Mode::All;
    let modes = cx
        .bundle
        .modes
        .iter()
        .copied()
        .filter(is_ignored)
        .collect_vec();
    let is_wired_elsewhere = || {
        cx.bundle
            .workloads
            .iter()
            .any(|workload| workload.watch().0 == Watch::Targets)
    };
    let behaviour = match watch {
        _ if modes.is_empty() => return,
        Watch::OwnNamespace => "watches only its own namespace".to_owned(),
        Watch::Fixed(names) => format!("watches only `{names}`"),
        Watch::Empty => "watches all namespaces".to_owned(),
        Watch::Targets => return,
        Watch::Absent if is_wired_elsewhere() => return,
        Watch::Absent if !operator.has_env_from() => {
            "is never told the target namespaces".to_owned()
        }
        Watch::Absent | Watch::Hidden => {
            return out.skip("the watch scope comes from a value that the manifests do not show");
        }
    };
    let claim = cx
        .bundle
        .spec("installModes")
        .items()
        .find(|entry| entry.get("type").text() == modes[0].name());
    let message = format!(
        "the bundle supports {}, but `{}` {behaviour}",
        and_list(&modes),
        operator.name.text()
    );
    let effect = if is_pinned {
        "resources in the target namespaces are never reconciled"
    } else {
        "it may act outside its targets"
    };
    let draft = Draft::new(
        setting,
        message,
        "pass the target namespaces, or mark those modes as unsupported",
    )
    .severity(if is_pinned { Warning } else { Note })
    .maybe_related(claim.map(|entry| entry.get("type")), "claimed here")
    .yaml(targets_env(
        Some(setting).filter(|_| watch != Watch::Absent),
    ));
    out.report(draft.modes(modes).effect(effect));
}
