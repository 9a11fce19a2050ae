use crate::rules::prelude::*;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "category-invalid",
    class: Class::Policy,
    severity: Error,
    summary: "A category is not one of OperatorHub's",
    doc: "\
Each name in the `categories` annotation must be on the list that `operator-sdk` enforces.
OperatorHub's own list also has `Drivers and plugins`, so under `--profile operatorhub` that is a
note.",
    sources: &[
        "operator-framework/api pkg/validation/internal/standardcategories.go checkCategories",
    ],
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

const KNOWN_ONLY_TO_OPERATORHUB: &str = "Drivers and plugins";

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
    let draft = Draft::new(annotation, format!("`{name}` is not a category"), help).about(name);
    if name == KNOWN_ONLY_TO_OPERATORHUB {
        draft.severity(Note).refused_by(Gate::OpenShiftPipelines)
    } else {
        draft
    }
}
