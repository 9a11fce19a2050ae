use super::fault_if_v1;
use crate::kube::Crd;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-api-approval-missing",
    class: Class::Fault,
    severity: Error,
    summary: "A CRD is in a group of the Kubernetes project, without its approval",
    doc: "\
A CRD in `k8s.io`, in `kubernetes.io` or in a subdomain of either needs the annotation
`api-approved.kubernetes.io`. The annotation holds the URL of the API review, or a reason that
starts with `unapproved`.

The v1beta1 API did not ask for the annotation, so for a v1beta1 CRD this is policy.",
    sources: &[
        "kubernetes/apiextensions-apiserver pkg/apis/apiextensions/validation/validation.go validateAPIApproval",
    ],
    requires: &[],
    check: Check::Install(check),
};

const PROTECTED_DOMAINS: &[&str] = &["k8s.io", "kubernetes.io"];

fn check(cx: &Context, out: &mut Verdict) {
    for (crd, manifest) in cx.operator.shipped_crds() {
        if !is_protected(crd.group) || is_accepted(crd.api_approval()) {
            continue;
        }
        let name = manifest.name;
        let draft = Draft::new(
            crd.group_node(),
            format!("the CRD `{name}` is in the protected group {}", crd.group),
            "use a group of your own, or add this annotation",
        )
        .yaml(format!("{}: unapproved", Crd::API_APPROVAL))
        .effect("as apiextensions.k8s.io/v1, the API server refuses the CRD");
        out.report(fault_if_v1(crd, draft.about(name).kin(crd.group, name)));
    }
}

/// The community's `x-k8s.io` only ends like a protected domain.
fn is_protected(group: &str) -> bool {
    PROTECTED_DOMAINS
        .iter()
        .filter_map(|domain| group.strip_suffix(domain))
        .any(|subdomain| subdomain.is_empty() || subdomain.ends_with('.'))
}

fn is_accepted(approval: &str) -> bool {
    approval.starts_with("unapproved") || approval.contains("://")
}
