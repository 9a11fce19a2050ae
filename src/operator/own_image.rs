//! Tells the operator's own container from sidecars and other components.

use crate::kube::{Container, Image, Workload};

/// Images that run beside many operators. The list is drawn from the community catalog's bundles.
const STOCK_SIDECARS: &[&str] = &[
    "rbac-proxy",
    "oauth-proxy",
    "oauth2-proxy",
    "config-reloader",
    "busybox",
];
/// What kubebuilder and operator-sdk put in the names of an operator's image and container.
const OPERATOR_WORDS: &[&str] = &["operator", "controller", "manager"];
/// Words in so many package names that they tell nothing about an image.
const COMMON_PACKAGE_WORDS: &[&str] = &["operator", "community"];

/// A container, by its place among the workloads and within its own.
#[derive(Clone, Copy)]
pub struct Choice {
    pub workload: usize,
    pub container: usize,
}

/// Signs that a container runs the operator. Fields are compared in order, and the greatest wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likelihood {
    is_not_init: bool,
    is_not_stock_sidecar: bool,
    /// The CSV's `containerImage` annotation names its repository.
    is_annotated: bool,
    is_named_as_package: bool,
    /// How many words of the image's name are the package's, or say "operator".
    telling_words: usize,
    is_named_as_manager: bool,
}

/// Of containers that are equally likely, the first.
pub fn choose(workloads: &[Workload], package: &str, annotated: Option<Image>) -> Option<Choice> {
    let mut chosen = None;
    let mut best = None;
    for (workload_at, workload) in workloads.iter().enumerate() {
        for (container_at, container) in workload.containers.iter().enumerate() {
            let likelihood = Some(likelihood(workload, container, package, annotated));
            if likelihood > best {
                best = likelihood;
                chosen = Some(Choice {
                    workload: workload_at,
                    container: container_at,
                });
            }
        }
    }
    chosen
}

fn likelihood(
    workload: &Workload,
    container: &Container,
    package: &str,
    annotated: Option<Image>,
) -> Likelihood {
    let image_name = container.image.name();
    let package_words = package
        .split(['-', '.'])
        .filter(|word| !COMMON_PACKAGE_WORDS.contains(word));
    let shared_words = package_words
        .filter(|word| image_name.contains(word))
        .count();
    Likelihood {
        is_not_init: !container.is_init,
        is_not_stock_sidecar: !is_stock_sidecar(image_name),
        is_annotated: annotated.is_some_and(|image| image.shares_repository(&container.image)),
        is_named_as_package: image_name == package,
        telling_words: shared_words + usize::from(says_operator(image_name)),
        is_named_as_manager: says_operator(container.name())
            && !workload.name.text().contains("webhook"),
    }
}

pub fn is_stock_sidecar(image_name: &str) -> bool {
    STOCK_SIDECARS
        .iter()
        .any(|sidecar| image_name.contains(sidecar))
}

fn says_operator(name: &str) -> bool {
    OPERATOR_WORDS.iter().any(|word| name.contains(word))
}
