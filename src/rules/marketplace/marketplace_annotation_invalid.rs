use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "marketplace-annotation-invalid",
    class: Class::Policy,
    severity: Error,
    summary: "A marketplace URL is not the one for this package",
    doc: "\
The CSV needs the annotations `marketplace.openshift.io/remote-workflow` and
`marketplace.openshift.io/support-workflow`. Each must hold the exact URL that the pipeline works
out from the package's name.",
    sources: &[
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/isv/bundle.py check_marketplace_annotation",
    ],
    requires: &[],
    check: Check::Listing(check),
};

/// An annotation that links to one of the package's pages in the marketplace.
struct Link {
    /// What the annotation's key has before `-workflow`.
    workflow: &'static str,
    page: &'static str,
}

/// As in `check_marketplace_annotation` of operator-pipelines.
const LINKS: [Link; 2] = [
    Link {
        workflow: "remote",
        page: "pricing",
    },
    Link {
        workflow: "support",
        page: "support",
    },
];

const OPERATORS_URL: &str = "https://marketplace.redhat.com/en-us/operators";

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let package = bundle.package;
    for Link { workflow, page } in LINKS {
        let key = format!("marketplace.openshift.io/{workflow}-workflow");
        let url = format!("{OPERATORS_URL}/{package}/{page}?utm_source=openshift_console");
        let annotation = bundle.csv.annotation(&key);
        if annotation.text() == url {
            continue;
        }
        let message = if annotation.exists() {
            format!("the annotation `{key}` is not the URL for the package `{package}`")
        } else {
            format!("the CSV has no annotation `{key}`")
        };
        out.report(
            Draft::new(annotation, message, "set the annotation")
                .yaml(format!("{key}: {}", scalar(&url)))
                .about(workflow),
        );
    }
}
