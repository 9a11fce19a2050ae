use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "related-image-empty",
    severity: Error,
    summary: "An entry of `relatedImages` has no image",
    doc: "\
Mirroring tools stop at an entry of `relatedImages` that has no image. Current bundle validators
refuse a bundle with such an entry.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for related in bundle.csv.related_images() {
        if !related.image.node.text().is_empty() {
            continue;
        }
        let name = related.name.text();
        let draft = Draft::new(
            related.image.node,
            format!("the related image `{name}` is empty"),
            "set the entry's `image`, or remove the entry",
        );
        out.report(draft.about(name));
    }
}
