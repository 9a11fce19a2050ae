use crate::kube::Image;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "related-image-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "An entry of `relatedImages` is not an image reference",
    doc: "\
Mirroring tools stop at a malformed reference in `relatedImages`. `opm validate` refuses the
catalog entry that is made from such a bundle.",
    sources: &[
        "operator-framework/operator-registry alpha/declcfg/declcfg_to_model.go validateImagePullSpec",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for related in bundle.csv.related_images() {
        // An empty reference is for `related-image-empty` to report.
        let Some(reference) = related.image.node.non_empty() else {
            continue;
        };
        let Some(fault) = Image::fault(reference) else {
            continue;
        };
        let name = related.name.text();
        let draft = Draft::new(
            related.image.node,
            format!("the related image `{name}` is not a valid reference: {fault}"),
            "write it as REGISTRY/REPOSITORY:TAG or REGISTRY/REPOSITORY@sha256:DIGEST",
        );
        out.report(draft.about(name));
    }
}
