use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "capability-invalid",
    class: Class::Policy,
    severity: Error,
    summary: "The capability level is not one that OperatorHub knows",
    doc: "\
OperatorHub shows an operator's capability level from the `capabilities` annotation. The levels are
`Basic Install`, `Seamless Upgrades`, `Full Lifecycle`, `Deep Insights` and `Auto Pilot`.",
    sources: &[
        "operator-framework/api pkg/validation/internal/standardcapabilities.go checkCapabilities",
    ],
    requires: &[],
    check: Check::Listing(check),
};

/// `validCapabilities` in operator-framework/api.
const LEVELS: &[&str] = &[
    "Basic Install",
    "Seamless Upgrades",
    "Full Lifecycle",
    "Deep Insights",
    "Auto Pilot",
];

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let level = bundle.csv.capabilities();
    if level.is_other_than(LEVELS) {
        out.report(Draft::new(
            level,
            format!("`{}` is not a capability level", level.text()),
            format!("choose one of {}", LEVELS.join(", ")),
        ));
    }
}
