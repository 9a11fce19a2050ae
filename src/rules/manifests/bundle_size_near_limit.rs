use super::describe_size;
use crate::olm::size;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "bundle-size-near-limit",
    class: Class::Policy,
    severity: Warning,
    summary: "The bundle takes over 85% of the size that OLM can unpack",
    doc: "\
OLM can unpack at most 1 MiB of a bundle, so a bundle near that size has little room to grow. The
descriptions in its CRDs are usually the bulk of it. `bundle-too-large` says how the size is
measured, and reports a bundle that is over the limit.",
    sources: &["operator-framework/api pkg/validation/internal/bundle.go validateBundleSize"],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    if let Some(size) = cx.size_near_limit()
        && size <= size::LIMIT
    {
        out.report(describe_size(cx, size));
    }
}
