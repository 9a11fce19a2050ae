use crate::olm::size;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "bundle-size-near-limit",
    severity: Warning,
    summary: "The bundle takes over 85% of the size that OLM can unpack",
    doc: "\
See `bundle-too-large`. CRD descriptions are usually the bulk of it.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    out.extend(
        cx.size_near_limit()
            .filter(|&size| size <= size::LIMIT)
            .map(|size| super::describe_size(cx, size)),
    );
}
