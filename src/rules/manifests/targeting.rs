//! Whether an operator is meant for a Kubernetes release that has removed an API, for
//! `removed-api`.

use crate::olm::claims::OpenShiftRange;
use crate::platform::Release;
use crate::rules::prelude::*;

/// Why an operator counts as meant for a release, or for a later one.
#[derive(Clone, Copy)]
pub enum Targeting<'a> {
    /// `--kube-version` or `--openshift-version` names such a release.
    ByFlag,
    /// This value in the bundle includes such a release.
    ByClaim(Node<'a>),
    /// Nothing says which releases the operator is for, so it may be installed on any.
    Unstated,
}

impl<'a> Targeting<'a> {
    /// `None` when the operator is only for releases of Kubernetes before `release`.
    pub fn of(cx: &Context<'a>, release: Release) -> Option<Self> {
        if let Some(stated) = cx.platform.stated_kubernetes() {
            return (stated >= release).then_some(Self::ByFlag);
        }
        match cx.operator.bundle() {
            Some(bundle) => Self::of_bundle(bundle, release),
            None => Some(Self::Unstated),
        }
    }

    fn of_bundle(bundle: &Bundle<'a>, release: Release) -> Option<Self> {
        if let Some(minimum) = bundle.min_kubernetes()
            && minimum >= release
        {
            return Some(Self::ByClaim(bundle.csv.min_kube_version()));
        }
        let range_node = bundle.openshift_versions();
        let range = OpenShiftRange::parse(range_node.text());
        // A range that starts so late counts even if a maximum contradicts it.
        if range.is_some_and(|range| range.from.kubernetes() >= release) {
            return Some(Self::ByClaim(range_node));
        }
        let limit = lowest_limit(bundle, range);
        if limit.is_some_and(|limit| limit.openshift.kubernetes() < release) {
            return None;
        }
        if range.is_some() {
            return Some(Self::ByClaim(range_node));
        }
        match limit {
            Some(limit) => Some(Self::ByClaim(limit.node)),
            None => Some(Self::Unstated),
        }
    }

    pub fn claim(self) -> Option<Node<'a>> {
        match self {
            Self::ByClaim(claim) => Some(claim),
            Self::ByFlag | Self::Unstated => None,
        }
    }
}

/// The last OpenShift release that a bundle says it runs on.
#[derive(Clone, Copy)]
struct Limit<'a> {
    openshift: Release,
    node: Node<'a>,
}

/// The end of the bundle's range or its `olm.maxOpenShiftVersion`, whichever is lower.
fn lowest_limit<'a>(bundle: &Bundle<'a>, range: Option<OpenShiftRange>) -> Option<Limit<'a>> {
    let mut limits = Vec::new();
    if let Some(openshift) = range.and_then(|range| range.to) {
        let node = bundle.openshift_versions();
        limits.push(Limit { openshift, node });
    }
    for maximum in bundle.max_openshift() {
        if let Some(openshift) = maximum.release() {
            let node = maximum.node;
            limits.push(Limit { openshift, node });
        }
    }
    limits.into_iter().min_by_key(|limit| limit.openshift)
}
