use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "related-image-empty",
    class: Class::Fault,
    severity: Error,
    summary: "An entry of `relatedImages` has no image",
    doc: "\
An entry of `relatedImages` that has its image under another key, such as `value`, is not mirrored.

An entry that names no image at all loses nothing. The bundle validators refuse it, so it is policy.",
    sources: &[
        "operator-framework/api pkg/validation/internal/bundle.go validateRelatedImages",
        "openshift/oc-mirror internal/pkg/operator/catalog_handler.go handleRelatedImages",
    ],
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
        let draft = draft.about(name);
        match related.misplaced_image() {
            Some(misplaced) => out.report(
                draft
                    .related(misplaced.key_span(), "this is not read")
                    .effect("the image is left out of a mirror"),
            ),
            None => out.report(draft.class(Class::Policy)),
        }
    }
}
