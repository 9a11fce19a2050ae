//! `install-mode-ignored`, by what a trial saw.

use super::install_mode_ignored::{ACTS_OUTSIDE, NEVER_RECONCILED};
use super::setting;
use crate::observed::{Trial, Trials};
use crate::olm::Mode;
use crate::operator::{Watch, WatchSetting};
use crate::outcome::Severity;
use crate::rules::prelude::*;

struct Straying {
    mode: Mode,
    severity: Severity,
    /// Where it watched, for a sentence.
    watched: String,
}

pub fn check(cx: &Context, bundle: &Bundle, trials: &Trials, out: &mut Verdict) {
    let Some(main) = cx.operator.main_workload() else {
        return;
    };
    let each = trials.each.iter();
    let strayings = each.filter_map(|trial| straying(cx, trial)).collect_vec();
    let Some(worst) = strayings.iter().rev().max_by_key(|one| one.severity) else {
        return;
    };
    let is_too_wide = worst.severity == Note;
    let alike = strayings
        .iter()
        .filter(|one| (one.severity == Note) == is_too_wide);
    let modes = alike.map(|one| one.mode).collect_vec();
    let message = format!(
        "in {}, `{}` watched its resources {}",
        worst.mode,
        main.name.text(),
        worst.watched
    );
    let mut claims = bundle.csv.mode_claims();
    let claim = claims.find(|claim| claim.name.text() == worst.mode.name());
    let WatchSetting { watch, node } = main.watch_setting();
    let draft = if watch == Watch::Targets {
        let help = "have the operator watch each namespace that this names, \
                    or mark those modes as unsupported";
        Draft::new(node, message, help).label("it is told the target namespaces here")
    } else {
        let help = "pass the target namespaces, or mark those modes as unsupported";
        let variable = (watch != Watch::Absent).then_some(node);
        Draft::new(node, message, help).yaml(setting::targets_env(variable))
    };
    out.report(
        draft
            .about("observed")
            .severity(worst.severity)
            .maybe_related(claim.map(|claim| claim.name), "claimed here")
            .modes(modes)
            .effect(if is_too_wide {
                ACTS_OUTSIDE
            } else {
                NEVER_RECONCILED
            }),
    );
}

/// One CRD that is watched in the right place clears it, since others may be its configuration.
fn straying(cx: &Context, trial: &Trial) -> Option<Straying> {
    let mode = trial.mode?;
    let crds = cx.operator.crds.iter();
    let namespaced = crds.filter(|crd| crd.is_owned && !crd.is_cluster_scoped());
    let watches = namespaced.flat_map(|crd| trial.watches_of(crd.group, crd.plural));
    let watches = watches.filter(|asked| asked.verb == "watch");
    let namespaces = watches
        .map(|asked| &asked.namespace)
        .sorted()
        .dedup()
        .collect_vec();
    let is_targeted = matches!(mode, Mode::Single | Mode::Multi);
    if namespaces.first()?.is_empty() {
        return is_targeted.then(|| Straying {
            mode,
            severity: Note,
            watched: "in all namespaces".to_owned(),
        });
    }
    let mut targets = trial.targets.iter();
    if mode != Mode::All && targets.all(|target| namespaces.contains(&target)) {
        return None;
    }
    let watched = match namespaces[..] {
        [only] if *only == trial.namespace => "only in its own namespace".to_owned(),
        _ => format!("only in {}", quoted_list(namespaces)),
    };
    // One that was cut short may not have come to its other watches.
    let is_proven = is_targeted && trial.is_whole();
    Some(Straying {
        mode,
        severity: if is_proven { Error } else { Warning },
        watched,
    })
}
