use super::inspected_images;
use crate::kube::Image;
use crate::operator::inspection::{ImagePlatform, Inspection};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "image-platform-missing",
    class: Class::Fault,
    severity: Error,
    summary: "An image lacks a platform that the CSV's labels promise",
    doc: "\
Runs with `--inspect-images`. The labels are `operatorframework.io/arch.*` and
`operatorframework.io/os.*`; without them OLM assumes amd64 and linux. Each promised architecture
must be built for one of the promised systems.

A missing platform is an error for a container's image. For a related image, which may be meant for
only some platforms, it is a warning.",
    sources: &["operator-framework/api pkg/validation/internal/multiarch.go checkSupportDefined"],
    requires: &[Requirement::Registry],
    check: Check::Bundle(check),
};

// The labels and their defaults are those of the OLM book's page on multiple architectures.
const ARCHITECTURE_PREFIX: &str = "operatorframework.io/arch.";
const SYSTEM_PREFIX: &str = "operatorframework.io/os.";
const DEFAULT_ARCHITECTURE: &str = "amd64";
const DEFAULT_SYSTEM: &str = "linux";

/// An architecture or an operating system that the CSV says it supports.
struct Promise<'a> {
    name: &'a str,
    /// `None` for the default.
    label: Option<Node<'a>>,
}

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let architectures = promises(bundle, ARCHITECTURE_PREFIX, DEFAULT_ARCHITECTURE);
    let systems = promises(bundle, SYSTEM_PREFIX, DEFAULT_SYSTEM);
    for inspected in inspected_images(cx) {
        // `image-missing` reports the others.
        let Inspection::Found(found) = inspected.inspection else {
            continue;
        };
        if found.platforms.is_empty() {
            out.skip("a registry does not say which platforms an image is built for");
            continue;
        }
        let lacking = architectures
            .iter()
            .filter(|architecture| !is_built(&found.platforms, architecture, &systems))
            .collect_vec();
        if lacking.is_empty() {
            continue;
        }
        let severity = if inspected.is_run { Error } else { Warning };
        let draft = describe(inspected.image, &found.platforms, &lacking, &systems);
        out.report(draft.severity(severity));
    }
}

/// What the labels that start with `prefix` promise. With no such label, `default` is promised.
fn promises<'a>(bundle: &Bundle<'a>, prefix: &str, default: &'a str) -> Vec<Promise<'a>> {
    let mut promises = Vec::new();
    for (key, value) in bundle.csv.labels().entries() {
        if let Some(name) = key.strip_prefix(prefix)
            && value.text() == "supported"
        {
            promises.push(Promise {
                name,
                label: Some(value),
            });
        }
    }
    if promises.is_empty() {
        promises.push(Promise {
            name: default,
            label: None,
        });
    }
    promises
}

fn is_built(built: &[ImagePlatform], architecture: &Promise, systems: &[Promise]) -> bool {
    built.iter().any(|platform| {
        platform.architecture == architecture.name
            && systems.iter().any(|system| system.name == platform.os)
    })
}

fn describe(
    image: Image,
    built: &[ImagePlatform],
    lacking: &[&Promise],
    systems: &[Promise],
) -> Draft {
    let system = systems.first().map_or(DEFAULT_SYSTEM, |system| system.name);
    let lacking_names = lacking
        .iter()
        .map(|architecture| format!("{system}/{}", architecture.name));
    // An index lists its attestations under the platform `unknown/unknown`.
    let built_names = built
        .iter()
        .filter(|platform| platform.os != "unknown")
        .map(|platform| format!("{}/{}", platform.os, platform.architecture));
    let first_label = lacking.first().and_then(|architecture| architecture.label);

    let message = format!(
        "the image `{}` is not built for {}",
        image.name(),
        and_list(lacking_names)
    );
    let help = "build the image for that platform, or correct the CSV's labels";
    Draft::new(image.node, message, help)
        .about(image.repository)
        .parts(lacking.iter().map(|architecture| architecture.name))
        .label(format!("built for {}", and_list(built_names)))
        .maybe_related(first_label.map(Node::key_span), "promised here")
        .effect("on such a node the pull fails, or the pod dies: exec format error")
}
