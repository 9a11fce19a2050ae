use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "marketplace-annotation-invalid",
    severity: Error,
    summary: "A marketplace URL is not the one for this package",
    doc: "\
`marketplace.openshift.io/remote-workflow` and `support-workflow` follow from the package's name.",
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for (workflow, page) in [("remote", "pricing"), ("support", "support")] {
        let key = format!("marketplace.openshift.io/{workflow}-workflow");
        let url = format!(
            "https://marketplace.redhat.com/en-us/operators/{}/{page}?utm_source=openshift_console",
            bundle.package
        );
        let node = bundle.csv.annotation(&key);
        if node.text() != url {
            out.report(
                Draft::new(node, format!("`{key}` is absent or wrong"), "set it")
                    .yaml(format!("{key}: {}", scalar(&url)))
                    .about(workflow),
            );
        }
    }
}
