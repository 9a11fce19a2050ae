use crate::kube::Image;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "related-image-invalid",
    severity: Error,
    summary: "An entry of `relatedImages` is not an image reference",
    doc: "\
Mirroring tools stop at it, and `opm validate` refuses the catalog entry that is made from it.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for entry in bundle.csv.spec("relatedImages").items() {
        if let Some(fault) = entry.get("image").non_empty().and_then(Image::fault) {
            let (name, help) = (
                entry.get("name").text(),
                "write it as REGISTRY/REPOSITORY:TAG or REGISTRY/REPOSITORY@sha256:DIGEST",
            );
            out.report(
                Draft::new(
                    entry.get("image"),
                    format!("the related image `{name}` is not a valid reference: {fault}"),
                    help,
                )
                .about(name),
            );
        }
    }
}
