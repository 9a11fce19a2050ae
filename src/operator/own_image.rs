//! Tells the operator's own container from sidecars and other components.

use std::cmp::Reverse;

use crate::kube::{Container, Image, Workload};

const STOCK_SIDECARS: &[&str] = &[
    "rbac-proxy",
    "oauth-proxy",
    "oauth2-proxy",
    "config-reloader",
    "busybox",
];

/// The positions of the workload and of the container that run the operator itself.
pub fn choose(
    workloads: &[Workload],
    package: &str,
    annotated: Option<Image>,
) -> Option<(usize, usize)> {
    let package_words = || {
        package
            .split(['-', '.'])
            .filter(|word| !["operator", "community"].contains(word))
    };
    let likelihood = |workload: &Workload, container: &Container| {
        let name = container.image.name();
        let is_operator = |name: &str| {
            ["operator", "controller", "manager"]
                .iter()
                .any(|word| name.contains(word))
        };
        (
            !container.is_init,
            !STOCK_SIDECARS.iter().any(|sidecar| name.contains(sidecar)),
            annotated.is_some_and(|annotated| annotated.shares_repository(&container.image)),
            name == package,
            usize::from(is_operator(name))
                + package_words().filter(|word| name.contains(word)).count(),
            is_operator(container.name()) && !workload.name.text().contains("webhook"),
        )
    };
    let candidates = workloads.iter().enumerate().flat_map(|(at, workload)| {
        let containers = workload.containers.iter().enumerate();
        containers.map(move |(within, container)| {
            (likelihood(workload, container), Reverse((at, within)))
        })
    });
    candidates.max().map(|(_, Reverse(position))| position)
}
