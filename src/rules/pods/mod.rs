//! Whether the cluster admits the operator's pods.

mod home;
pub(super) mod pod_security_violated;
pub(super) mod scc_not_granted;

use super::Family;

pub const FAMILY: Family = Family {
    title: "Pod admission",
    profiles: &[],
    rules: &[&scc_not_granted::RULE, &pod_security_violated::RULE],
};
