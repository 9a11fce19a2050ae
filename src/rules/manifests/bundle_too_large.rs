use super::describe_size;
use crate::olm::size;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "bundle-too-large",
    class: Class::Fault,
    severity: Error,
    summary: "The bundle does not fit in a ConfigMap",
    doc: "\
OLM unpacks a bundle into one ConfigMap, with each manifest gzipped and then base64-encoded. A
ConfigMap holds at most 1 MiB.",
    sources: &["operator-framework/operator-registry pkg/configmap/configmap_writer.go Populate"],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    if let Some(size) = cx.size_near_limit()
        && size > size::LIMIT
    {
        let draft = describe_size(cx, size);
        out.report(draft.effect("the bundle cannot be unpacked, and the install never starts"));
    }
}
