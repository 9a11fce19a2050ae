pub(super) mod hardcoded_namespace;
pub(super) mod install_mode_ignored;
mod observed_mode;
mod observed_watch;
mod setting;
pub(super) mod watch_exceeds_rbac;
pub(super) mod watch_namespace_dropped;

use super::Family;

pub const FAMILY: Family = Family {
    title: "Watch scope",
    profiles: &[],
    rules: &[
        &watch_exceeds_rbac::RULE,
        &watch_namespace_dropped::RULE,
        &install_mode_ignored::RULE,
        &hardcoded_namespace::RULE,
    ],
};
