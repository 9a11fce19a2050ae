use crate::rules::prelude::*;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "category-invalid",
    severity: Error,
    summary: "A category is not one of OperatorHub's",
    doc: "\
`Drivers and plugins` is a warning: the community pipeline lists it, and `operator-sdk` does not.",
    requires: &[],
    check: Check::Listing(check),
};

const CATEGORIES: &[&str] = &[
    "AI/Machine Learning",
    "Application Runtime",
    "Big Data",
    "Cloud Provider",
    "Database",
    "Developer Tools",
    "Integration & Delivery",
    "Logging & Tracing",
    "Modernization & Migration",
    "Monitoring",
    "Networking",
    "Observability",
    "OpenShift Optional",
    "Security",
    "Storage",
    "Streaming & Messaging",
];

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let node = bundle.csv.annotation("categories");
    for name in node
        .text()
        .split(',')
        .map(str::trim)
        .filter(|name| node.exists() && !CATEGORIES.contains(name))
    {
        let help = closest(name, CATEGORIES.iter().copied()).map_or_else(
            || format!("choose from {}", CATEGORIES.join(", ")),
            |meant| format!("did you mean `{meant}`?"),
        );
        let draft = Draft::new(node, format!("`{name}` is not a category"), help).about(name);
        out.report(draft.severity(if name == "Drivers and plugins" {
            Warning
        } else {
            Error
        }));
    }
}
