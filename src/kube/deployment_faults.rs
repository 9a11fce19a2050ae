//! The API server's validation of the Deployment that OLM makes from an entry of the CSV.

use itertools::Itertools;

use super::container::VolumeMount;
use super::{Cause, Container, Fault, Workload, names, quantity, selector};
use crate::yaml::{Kind, Node};

/// OLM adds these volumes to a deployment that serves a webhook or an APIService.
const CERTIFICATE_VOLUMES: &[&str] = &["apiservice-cert", "webhook-cert"];

/// Where OLM mounts those volumes. It replaces any mount that is there already.
const CERTIFICATE_PATHS: &[&str] = &[
    "/apiserver.local.config/certificates",
    "/tmp/k8s-webhook-server/serving-certs",
];

/// Quantities are compared as floats, in which `700m` and `0.7` differ by a rounding error. This
/// share of a quantity is far above that error.
const ROUNDING_MARGIN: f64 = 1e-12;

/// Each fault's `problem` is a sentence in which "it" is the deployment.
pub fn of<'a>(workload: &Workload<'a>) -> Vec<Fault<'a>> {
    let mut faults = Vec::new();
    check_selector(workload, &mut faults);
    check_name(workload, &mut faults);
    check_pod_labels(workload, &mut faults);
    check_pod(workload, &mut faults);
    let container_names = workload.containers.iter().map(Container::name_node);
    check_names_in_pod("container", container_names, &mut faults);
    check_names_in_pod("volume", workload.volume_names(), &mut faults);
    for container in &workload.containers {
        check_mounts(workload, container, &mut faults);
        check_env(container, &mut faults);
        check_ports(container, &mut faults);
        check_quantities(container, &mut faults);
        check_requests_within_limits(container, &mut faults);
    }
    faults
}

fn check_selector<'a>(workload: &Workload<'a>, faults: &mut Vec<Fault<'a>>) {
    if selector::is_empty(workload.selector) {
        faults.push(Fault::new(
            Cause::new("selector-absent"),
            workload.selector,
            "it has no selector",
            "select the pod's labels with `matchLabels`",
        ));
    } else if let Some(term) = selector::unmet(workload.selector, workload.labels) {
        faults.push(Fault::new(
            Cause::new("selector-unmet"),
            term,
            "its selector does not match the pod's labels",
            "make `template.metadata.labels` agree with the selector",
        ));
    }
}

fn check_name<'a>(workload: &Workload<'a>, faults: &mut Vec<Fault<'a>>) {
    if !names::is_dns_subdomain(workload.name.text()) {
        faults.push(Fault::new(
            Cause::new("deployment-name-malformed"),
            workload.name,
            "its name is malformed",
            "use lower-case letters, digits, `-` and `.`",
        ));
    }
}

fn check_pod_labels<'a>(workload: &Workload<'a>, faults: &mut Vec<Fault<'a>>) {
    for (key, value) in workload.labels.entries() {
        if !names::is_label(key, value.text()) {
            faults.push(Fault::new(
                Cause::of("pod-label-malformed", &[key]),
                value,
                format!("the pod's label `{key}` is malformed"),
                "use at most 63 letters, digits, `-`, `_` and `.`",
            ));
        }
    }
}

fn check_pod<'a>(workload: &Workload<'a>, faults: &mut Vec<Fault<'a>>) {
    let restart_policy = workload.restart_policy();
    if !matches!(restart_policy.text(), "" | "Always") {
        faults.push(Fault::new(
            Cause::new("pod-restart-policy"),
            restart_policy,
            "its restartPolicy is not Always",
            "remove `restartPolicy`",
        ));
    }
    let containers = workload.pod.get("containers");
    if containers.items().next().is_none() {
        faults.push(Fault::new(
            Cause::new("pod-without-containers"),
            containers,
            "it has no containers",
            "add the operator's container",
        ));
    }
}

/// The names of a pod's containers, and those of its volumes, must be distinct DNS labels. `noun`
/// says which these are.
fn check_names_in_pod<'a>(
    noun: &str,
    names_in_pod: impl Iterator<Item = Node<'a>> + Clone,
    faults: &mut Vec<Fault<'a>>,
) {
    for node in names_in_pod.clone() {
        let name = node.text();
        if !names::is_dns_label(name) {
            faults.push(Fault::new(
                Cause::of("pod-part-name-malformed", &[noun, name]),
                node,
                format!("the {noun} name `{name}` is malformed"),
                "use at most 63 lower-case letters, digits and `-`",
            ));
        }
    }
    for repeat in names_in_pod.duplicates_by(|node| node.text()) {
        let name = repeat.text();
        faults.push(Fault::new(
            Cause::of("pod-part-repeated", &[noun, name]),
            repeat,
            format!("it has the {noun} `{name}` twice"),
            "rename one of the two",
        ));
    }
}

fn check_mounts<'a>(workload: &Workload, container: &Container<'a>, faults: &mut Vec<Fault<'a>>) {
    for mount in container.volume_mounts() {
        let name = mount.volume.text();
        let has_volume = workload.volume_names().any(|volume| volume.text() == name);
        if !has_volume && !is_supplied_by_olm(workload, &mount) {
            faults.push(Fault::new(
                Cause::of("mount-without-volume", &[name]),
                mount.volume,
                format!("it mounts `{name}`, which is not among its volumes"),
                "add the volume, or remove the mount",
            ));
        }
    }
}

/// Whether OLM adds the mount's volume, or replaces the mount by one of its own.
fn is_supplied_by_olm(workload: &Workload, mount: &VolumeMount) -> bool {
    if workload.serving_cert.is_none() {
        return false;
    }
    CERTIFICATE_VOLUMES.contains(&mount.volume.text())
        || CERTIFICATE_PATHS.contains(&mount.path.trim_end_matches('/'))
}

fn check_env<'a>(container: &Container<'a>, faults: &mut Vec<Fault<'a>>) {
    for variable in container.env() {
        if variable.value_from().exists() && !variable.value().text().is_empty() {
            let name = variable.name.text();
            faults.push(Fault::new(
                Cause::of("env-with-two-values", &[name]),
                variable.name,
                format!("`{name}` has both `value` and `valueFrom`"),
                "remove one of the two",
            ));
        }
    }
}

fn check_ports<'a>(container: &Container<'a>, faults: &mut Vec<Fault<'a>>) {
    for node in container.port_names() {
        let name = node.text();
        if !name.is_empty() && !names::is_port_name(name) {
            faults.push(Fault::new(
                Cause::of("port-name-malformed", &[name]),
                node,
                format!("the port name `{name}` is malformed"),
                "use at most 15 lower-case letters, digits and `-`",
            ));
        }
    }
}

fn check_quantities<'a>(container: &Container<'a>, faults: &mut Vec<Fault<'a>>) {
    let requests = container.resource_requests().entries();
    let limits = container.resource_limits().entries();
    for (_, value) in requests.chain(limits) {
        let text = value.text();
        // A number is a quantity however YAML spells it.
        if value.kind() == Kind::String && quantity::amount(text).is_none() {
            faults.push(Fault::new(
                Cause::of("quantity-malformed", &[text]),
                value,
                format!("`{text}` is not a quantity"),
                "write it like `500m`, `64Mi` or `1G`",
            ));
        }
    }
}

fn check_requests_within_limits<'a>(container: &Container<'a>, faults: &mut Vec<Fault<'a>>) {
    let limits = container.resource_limits();
    for (resource, request) in container.resource_requests().entries() {
        if let Some(requested) = quantity::amount(request.text())
            && let Some(limit) = quantity::amount(limits.entry(resource).text())
            && requested > limit * (1.0 + ROUNDING_MARGIN)
        {
            faults.push(Fault::new(
                Cause::of("request-over-limit", &[resource]),
                request,
                format!("it requests more {resource} than its limit"),
                "raise the limit, or lower the request",
            ));
        }
    }
}
