use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "related-image-empty",
    severity: Error,
    summary: "An entry of `relatedImages` has no image",
    doc: "\
Mirroring tools stop at it, and current bundle validators refuse it.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for entry in bundle
        .csv
        .spec("relatedImages")
        .items()
        .filter(|entry| entry.get("image").text().is_empty())
    {
        let name = entry.get("name").text();
        out.report(
            Draft::new(
                entry.get("image"),
                format!("the related image `{name}` is empty"),
                "set its `image`, or remove the entry",
            )
            .about(name),
        );
    }
}
