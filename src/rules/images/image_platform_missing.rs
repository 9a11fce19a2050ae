use crate::operator::inspection::Inspection;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "image-platform-missing",
    severity: Error,
    summary: "An image lacks a platform that the CSV's labels promise",
    doc: "\
Runs with `--inspect-images`. The labels are `operatorframework.io/arch.*` and `operatorframework.io/os.*`; without
them OLM takes amd64 and linux. It is an error for a container's image. For a related image, which may be meant for
only some platforms, it is a warning.",
    requires: &[Requirement::Registry],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let labels = bundle.csv.labels();
    let promised = |prefix: &str, usual| {
        let listed = labels
            .entries()
            .filter(|(_, value)| value.text() == "supported")
            .filter_map(|(key, value)| Some((key.strip_prefix(prefix)?, Some(value))));
        Some(listed.collect_vec())
            .filter(|listed| !listed.is_empty())
            .unwrap_or(vec![(usual, None)])
    };
    let (architectures, systems) = (
        promised("operatorframework.io/arch.", "amd64"),
        promised("operatorframework.io/os.", "linux"),
    );
    for (image, is_run, inspection) in super::inspected(cx) {
        let Inspection::Found(found) = inspection else {
            continue;
        };
        let has = |architecture: &str| {
            found.platforms.iter().any(|platform| {
                platform.architecture == architecture
                    && systems.iter().any(|(system, _)| *system == platform.os)
            })
        };
        let lacking = architectures
            .iter()
            .filter(|(name, _)| !found.platforms.is_empty() && !has(name))
            .collect_vec();
        let Some((_, label)) = lacking.first() else {
            continue;
        };
        let message = format!(
            "`{}` is not built for {}",
            image.name(),
            and_list(
                lacking
                    .iter()
                    .map(|(name, _)| format!("{}/{name}", systems[0].0))
            )
        );
        let built = and_list(
            found
                .platforms
                .iter()
                .filter(|platform| platform.os != "unknown")
                .map(|platform| format!("{}/{}", platform.os, platform.architecture)),
        );
        let draft = Draft::new(
            image.node,
            message,
            "build it for that platform, or correct the CSV's labels",
        )
        .label(format!("built for {built}"));
        let draft = draft
            .maybe_related(label.map(Node::key_span), "promised here")
            .effect("on such a node the pull fails, or the pod dies: exec format error");
        out.report(
            draft
                .about(image.repository)
                .severity(if is_run { Error } else { Warning }),
        );
    }
}
