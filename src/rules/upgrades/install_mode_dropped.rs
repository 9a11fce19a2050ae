use crate::olm::Mode;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "install-mode-dropped",
    severity: Warning,
    summary: "An install mode is no longer supported",
    doc: "\
An install in that mode takes the upgrade, and its new CSV fails. The user must uninstall and install again. That is
often meant, so this is a warning.",
    requires: &[],
    check: Check::Listing(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let dropped = |mode: &Mode| {
        cx.upgrades()
            .iter()
            .find(|upgrade| upgrade.from.supports(*mode) && !bundle.supports(*mode))
    };
    let modes = Mode::EVERY
        .into_iter()
        .filter(|mode| dropped(mode).is_some())
        .collect_vec();
    let Some(upgrade) = super::upgrades(cx, out)
        .and(modes.first())
        .and_then(dropped)
        .filter(|_| !bundle.modes.is_empty())
    else {
        return;
    };
    let entry = |list: Node<'_>| {
        list.items()
            .position(|entry| entry.get("type").text() == modes[0].name())
    };
    let Some(previous) = upgrade.from.bundle() else {
        return;
    };
    let [ours, theirs] = [bundle, previous].map(|bundle| {
        let list = bundle.csv.install_modes();
        entry(list)
            .and_then(|at| list.items().nth(at))
            .map_or(list, |entry| entry.get("supported"))
    });
    let message = format!(
        "{} upgrades to this version, which drops {}",
        upgrade.from.release(),
        and_list(&modes)
    );
    let draft = Draft::new(
        ours,
        message,
        "keep supporting it, or release this in a new channel",
    )
    .related(theirs, "supported here");
    out.report(
        draft
            .modes(modes)
            .effect("such an install is stuck: UnsupportedOperatorGroup"),
    );
}
