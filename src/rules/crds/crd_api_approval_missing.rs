use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-api-approval-missing",
    severity: Error,
    summary: "A CRD is in a group of the Kubernetes project, without its approval",
    doc: "\
A group that ends in `k8s.io` or `kubernetes.io` needs the annotation `api-approved.kubernetes.io`: the URL of the
review, or a reason that starts with `unapproved`. The v1beta1 API did not ask for it, so there it is a warning.",
    requires: &[],
    check: Check::Install(check),
};

const APPROVAL: &str = "api-approved.kubernetes.io";

fn check(cx: &Context, out: &mut Verdict) {
    let is_protected = |group: &str| {
        [".k8s.io", ".kubernetes.io"]
            .iter()
            .any(|ending| format!(".{group}").ends_with(ending))
    };
    for (crd, manifest) in cx
        .operator
        .shipped_crds()
        .filter(|(crd, _)| is_protected(crd.group))
    {
        let approval = manifest
            .node
            .at("metadata.annotations")
            .entry(APPROVAL)
            .text();
        if !approval.starts_with("unapproved") && !approval.contains("://") {
            let draft = Draft::new(
                manifest.node.at("spec.group"),
                format!(
                    "the CRD `{}` is in the protected group {}",
                    manifest.name, crd.group
                ),
                "use a group of your own, or add this annotation",
            )
            .yaml(format!("{APPROVAL}: unapproved"))
            .effect("as apiextensions.k8s.io/v1, the API server refuses the CRD");
            out.report(
                draft
                    .about(manifest.name)
                    .severity(if manifest.version() == "v1" {
                        Error
                    } else {
                        Warning
                    }),
            );
        }
    }
}
