//! The API server's validation of the Deployment that OLM makes from an entry of the CSV.

use itertools::Itertools;

use super::{Cause, Container, Fault, Workload, names, quantity, selector};
use crate::yaml::{Kind, Node};

/// OLM adds these to a deployment that serves a webhook or an APIService.
const CERTIFICATE_VOLUMES: [&str; 2] = ["apiservice-cert", "webhook-cert"];

pub fn of<'a>(workload: &Workload<'a>) -> Vec<Fault<'a>> {
    let mut faults = Vec::from_iter(selector_fault(workload));
    if !names::is_dns_subdomain(workload.name.text()) {
        faults.push(Fault::new(
            Cause::new("deployment-name-malformed"),
            workload.name,
            "its name is malformed",
            "use lower-case letters, digits, `-` and `.`",
        ));
    }
    for (key, value) in workload.labels.entries() {
        if !(names::is_qualified_name(key) && names::is_label_value(value.text())) {
            let cure = "use at most 63 letters, digits, `-`, `_` and `.`";
            faults.push(Fault::new(
                Cause::of("pod-label-malformed", &[key]),
                value,
                format!("the pod's label `{key}` is malformed"),
                cure,
            ));
        }
    }
    let policy = workload.pod.get("restartPolicy");
    if !["", "Always"].contains(&policy.text()) {
        faults.push(Fault::new(
            Cause::new("pod-restart-policy"),
            policy,
            "its restartPolicy is not Always",
            "remove it",
        ));
    }
    if workload
        .containers
        .iter()
        .all(|container| container.is_init)
    {
        faults.push(Fault::new(
            Cause::new("pod-without-containers"),
            workload.pod.get("containers"),
            "it has no containers",
            "add the operator's",
        ));
    }
    let containers = workload.containers.iter().map(|container| container.node);
    faults.extend(name_faults("container", containers));
    faults.extend(name_faults("volume", workload.pod.get("volumes").items()));
    for container in &workload.containers {
        faults.extend(
            mount_faults(workload, container)
                .chain(env_faults(container))
                .chain(port_faults(container)),
        );
        faults.extend(resource_faults(container.node.get("resources")));
    }
    faults
}

fn selector_fault<'a>(workload: &Workload<'a>) -> Option<Fault<'a>> {
    let terms = workload.selector;
    if terms.get("matchLabels").entries().next().is_none()
        && terms.get("matchExpressions").items().len() == 0
    {
        return Some(Fault::new(
            Cause::new("selector-absent"),
            terms,
            "it has no selector",
            "select the pod's labels with `matchLabels`",
        ));
    }
    let at = selector::unmet(terms, workload.labels)?;
    Some(Fault::new(
        Cause::new("selector-unmet"),
        at,
        "its selector does not match the pod's labels",
        "make `template.metadata.labels` agree with it",
    ))
}

fn name_faults<'a>(what: &str, entries: impl Iterator<Item = Node<'a>> + Clone) -> Vec<Fault<'a>> {
    let named = entries.map(|entry| entry.get("name"));
    let malformed = named
        .clone()
        .filter(|name| !names::is_dns_label(name.text()))
        .map(|name| {
            let cure = "use at most 63 lower-case letters, digits and `-`";
            Fault::new(
                Cause::of("pod-part-name-malformed", &[what, name.text()]),
                name,
                format!("the {what} name `{}` is malformed", name.text()),
                cure,
            )
        });
    let repeated = named.duplicates_by(|name| name.text());
    malformed
        .chain(repeated.map(|name| {
            Fault::new(
                Cause::of("pod-part-repeated", &[what, name.text()]),
                name,
                format!("it has the {what} `{}` twice", name.text()),
                "rename one",
            )
        }))
        .collect()
}

fn mount_faults<'a>(
    workload: &Workload<'a>,
    container: &Container<'a>,
) -> impl Iterator<Item = Fault<'a>> {
    let exists = |name: &str| {
        workload
            .pod
            .get("volumes")
            .items()
            .any(|volume| volume.get("name").text() == name)
            || workload.serving_cert.is_some() && CERTIFICATE_VOLUMES.contains(&name)
    };
    // OLM replaces the mounts that lie where it puts the certificate.
    let is_replaced = |mount: &Node| {
        workload.serving_cert.is_some()
            && [
                "/apiserver.local.config/certificates",
                "/tmp/k8s-webhook-server/serving-certs",
            ]
            .contains(&mount.get("mountPath").text().trim_end_matches('/'))
    };
    let mounts = container
        .node
        .get("volumeMounts")
        .items()
        .filter(move |mount| !is_replaced(mount));
    let lost = mounts
        .map(|mount| mount.get("name"))
        .filter(move |name| !exists(name.text()));
    lost.map(|name| {
        Fault::new(
            Cause::of("mount-without-volume", &[name.text()]),
            name,
            format!(
                "it mounts `{}`, which is not among its volumes",
                name.text()
            ),
            "add the volume, or remove the mount",
        )
    })
}

fn env_faults<'a>(container: &Container<'a>) -> impl Iterator<Item = Fault<'a>> + use<'a> {
    let torn = container
        .env()
        .filter(|env| env.value_from().exists() && env.value().non_empty().is_some());
    torn.map(|env| env.name).map(|name| {
        Fault::new(
            Cause::of("env-with-two-values", &[name.text()]),
            name,
            format!("`{}` has both `value` and `valueFrom`", name.text()),
            "remove one",
        )
    })
}

fn port_faults<'a>(container: &Container<'a>) -> impl Iterator<Item = Fault<'a>> + use<'a> {
    let is_valid = |name: &str| {
        name.len() <= 15
            && names::is_dns_label(name)
            && !name.contains("--")
            && name.contains(char::is_alphabetic)
    };
    let named = container
        .node
        .get("ports")
        .items()
        .map(|port| port.get("name"));
    named
        .filter(move |name| name.non_empty().is_some_and(|name| !is_valid(name)))
        .map(|name| {
            Fault::new(
                Cause::of("port-name-malformed", &[name.text()]),
                name,
                format!("the port name `{}` is malformed", name.text()),
                "use at most 15 lower-case letters, digits and `-`",
            )
        })
}

fn resource_faults(resources: Node<'_>) -> Vec<Fault<'_>> {
    let (requests, limits) = (resources.get("requests"), resources.get("limits"));
    let malformed = requests
        .entries()
        .chain(limits.entries())
        .map(|(_, value)| value);
    let malformed = malformed
        .filter(|value| value.kind() == Kind::String && quantity::amount(value.text()).is_none());
    let malformed = malformed.map(|value| {
        Fault::new(
            Cause::of("quantity-malformed", &[value.text()]),
            value,
            format!("`{}` is not a quantity", value.text()),
            "write it like `500m`, `64Mi` or `1G`",
        )
    });
    let exceeding = requests.entries().filter(|(name, request)| {
        let amounts =
            quantity::amount(request.text()).zip(quantity::amount(limits.entry(name).text()));
        // The margin absorbs rounding, as between `700m` and `0.7`.
        amounts.is_some_and(|(request, limit)| request > limit * (1.0 + 1e-12))
    });
    let exceeding = exceeding.map(|(name, request)| {
        Fault::new(
            Cause::of("request-over-limit", &[name]),
            request,
            format!("it requests more {name} than its limit"),
            "raise the limit, or lower the request",
        )
    });
    malformed.chain(exceeding).collect()
}
