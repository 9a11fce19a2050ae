use crate::olm::BundleAnnotation;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "channel-name-unconventional",
    class: Class::Advice,
    severity: Note,
    summary: "No channel starts with `candidate`, `fast` or `stable`",
    doc: "\
OLM's documentation recommends channel names that start with `candidate`, `fast` or `stable`. Such
a name tells a user how well tested the channel's releases are.",
    sources: &[],
    requires: &[],
    check: Check::Bundle(check),
};

const RECOMMENDED_PREFIXES: &[&str] = &["candidate", "fast", "stable"];

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if bundle.channels().next().is_none() || bundle.channels().any(is_recommended) {
        return;
    }
    let draft = Draft::new(
        bundle.annotation(BundleAnnotation::Channels),
        format!("the bundle is only in {}", quoted_list(bundle.channels())),
        "consider a `stable`, `fast` or `candidate` channel",
    );
    out.report(draft.parts(bundle.channels()));
}

fn is_recommended(channel: &str) -> bool {
    let mut prefixes = RECOMMENDED_PREFIXES.iter();
    prefixes.any(|prefix| channel.starts_with(prefix))
}
