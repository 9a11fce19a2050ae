use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "capability-invalid",
    severity: Error,
    summary: "The capability level is not one of the five",
    doc: "\
OperatorHub draws the level from the `capabilities` annotation.",
    requires: &[],
    check: Check::Listing(check),
};

const LEVELS: &[&str] = &[
    "Basic Install",
    "Seamless Upgrades",
    "Full Lifecycle",
    "Deep Insights",
    "Auto Pilot",
];

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if let Some(node) = bundle
        .csv
        .annotation("capabilities")
        .existing()
        .filter(|node| !LEVELS.contains(&node.text()))
    {
        out.report(Draft::new(
            node,
            format!("`{}` is not a capability level", node.text()),
            format!("choose one of {}", LEVELS.join(", ")),
        ));
    }
}
