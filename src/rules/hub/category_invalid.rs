use crate::rules::prelude::*;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "category-invalid",
    severity: Error,
    summary: "A category is not one of OperatorHub's",
    doc: "\
Each name in the `categories` annotation must be on OperatorHub's list, which `operator-sdk`
enforces. The category `Drivers and plugins` is only a warning: the community pipeline lists it,
and `operator-sdk` does not.",
    requires: &[],
    check: Check::Listing(check),
};

/// `validCategories` in operator-framework/api.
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

const KNOWN_ONLY_TO_PIPELINE: &str = "Drivers and plugins";

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let Some(annotation) = bundle.csv.categories().existing() else {
        return;
    };
    for name in annotation.text().split(',').map(str::trim) {
        if !CATEGORIES.contains(&name) {
            out.report(describe(annotation, name));
        }
    }
}

fn describe(annotation: Node, name: &str) -> Draft {
    let help = match closest(name, CATEGORIES.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("choose from {}", CATEGORIES.join(", ")),
    };
    let severity = if name == KNOWN_ONLY_TO_PIPELINE {
        Warning
    } else {
        Error
    };
    Draft::new(annotation, format!("`{name}` is not a category"), help)
        .about(name)
        .severity(severity)
}
