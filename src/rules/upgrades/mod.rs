pub(super) mod changed_schemas;
pub(super) mod crd_schema_breaking;
pub(super) mod crd_version_dropped;
pub(super) mod install_mode_dropped;
pub(super) mod selector_changed;

use super::context::NO_PREDECESSOR;
use super::{Context, Family, Verdict};
use crate::operator::Upgrade;
use crate::outcome::Severity;

pub const FAMILY: Family = Family {
    title: "Upgrades",
    profiles: &[],
    rules: &[
        &selector_changed::RULE,
        &crd_version_dropped::RULE,
        &crd_schema_breaking::RULE,
        &install_mode_dropped::RULE,
    ],
};

/// The versions that upgrade to this one, nearest first. With no earlier version at all, the rule
/// is recorded as skipped.
fn upgrades_or_skip<'c, 'a>(cx: &'c Context<'a>, out: &mut Verdict) -> &'c [Upgrade<'a>] {
    installed_before_or_skip(cx, out);
    cx.upgrades()
}

/// As [`upgrades_or_skip`], for the versions whose CRDs may be on the cluster.
pub fn installed_before_or_skip<'c, 'a>(
    cx: &'c Context<'a>,
    out: &mut Verdict,
) -> &'c [Upgrade<'a>] {
    let earlier = cx.installed_before();
    if earlier.is_empty() {
        out.skip(NO_PREDECESSOR);
    }
    earlier
}

/// That an upgrade fails is proven only when the graph shows that it takes place.
fn error_if_certain(upgrade: &Upgrade) -> Severity {
    if upgrade.is_certain {
        Severity::Error
    } else {
        Severity::Warning
    }
}
