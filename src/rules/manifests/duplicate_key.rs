use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "duplicate-key",
    severity: Warning,
    summary: "A map has the same key twice",
    doc: "\
The last value wins and the other is silently lost. It is a note when both values are the same.",
    requires: &[],
    check: Check::Files(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    for file in cx
        .operator
        .input
        .files()
        .filter(|file| file.problem().is_none())
    {
        for repeat in file.repeats() {
            let [lost, kept] =
                [&repeat.lost, &repeat.kept].map(|range| file.span(range.start, range.end));
            let draft = Draft::new(
                lost,
                format!("`{}` is set twice", kept.text()),
                "remove one, or merge the two",
            )
            .label("this value is lost")
            .related(kept, "this one wins");
            out.report(draft.about(kept.text()).severity(if repeat.is_same_value {
                Note
            } else {
                Warning
            }));
        }
    }
}
