use super::upgrades_or_skip;
use crate::olm::Mode;
use crate::operator::Upgrade;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "install-mode-dropped",
    class: Class::Fault,
    severity: Warning,
    summary: "An install mode is no longer supported",
    doc: "\
An operator that was installed in the dropped mode still takes the upgrade, and then its new CSV
fails. The user must uninstall the operator and install it again. A mode is often dropped on
purpose, so this is a warning. It is not reported when the graph has no edge between the versions.",
    sources: &[
        "operator-framework/api pkg/operators/v1alpha1/clusterserviceversion.go InstallModeSet.Supports",
    ],
    requires: &[],
    check: Check::Listing(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    // That is for `install-modes-invalid` to report.
    if bundle.modes.is_empty() {
        return;
    }
    // Such a bundle has dropped nothing, whatever came before it.
    if bundle.modes == Mode::EVERY {
        return;
    }
    let upgrades = upgrades_or_skip(cx, out);
    let dropped = Mode::EVERY
        .into_iter()
        .filter(|&mode| !bundle.supports(mode) && nearest_supporting(upgrades, mode).is_some())
        .collect_vec();
    // The finding points at the narrowest mode, and names them all.
    if let Some(&narrowest) = dropped.first()
        && let Some(earlier) = nearest_supporting(upgrades, narrowest)
    {
        let message = format!(
            "{} upgrades to this version, which drops {}",
            earlier.release(),
            and_list(&dropped)
        );
        let draft = Draft::new(
            support_of(bundle, narrowest),
            message,
            "keep supporting the mode, or release this version in a new channel",
        )
        .related(support_of(earlier, narrowest), "supported here")
        .modes(dropped)
        .effect("an install in a dropped mode is stuck: UnsupportedOperatorGroup");
        out.report(draft);
    }
}

fn nearest_supporting<'a>(upgrades: &[Upgrade<'a>], mode: Mode) -> Option<&'a Bundle<'a>> {
    let mut bundles = upgrades.iter().filter_map(|upgrade| upgrade.from.bundle());
    bundles.find(|bundle| bundle.supports(mode))
}

/// Where a CSV says whether it supports a mode, else its whole list of modes.
fn support_of<'a>(bundle: &Bundle<'a>, mode: Mode) -> Node<'a> {
    let mut claims = bundle.csv.mode_claims();
    match claims.find(|claim| claim.name.text() == mode.name()) {
        Some(claim) => claim.supported,
        None => bundle.csv.install_modes(),
    }
}
