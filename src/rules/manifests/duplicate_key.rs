use crate::rules::prelude::*;
use crate::yaml::File;

pub const RULE: Rule = Rule {
    id: "duplicate-key",
    class: Class::Fault,
    severity: Warning,
    summary: "A map has the same key twice",
    doc: "\
When a map has a key twice, the last value wins and the other is silently lost. A repeated key is
only a note when both values are the same.",
    sources: &[],
    requires: &[],
    check: Check::Files(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    for file in cx.operator.input.files() {
        // A file that cannot be parsed is for `manifest-invalid` to report.
        if file.problem().is_none() {
            check_file(file, out);
        }
    }
}

fn check_file(file: &File, out: &mut Verdict) {
    for repeat in file.repeats() {
        let lost = file.span(repeat.lost.start, repeat.lost.end);
        let kept = file.span(repeat.kept.start, repeat.kept.end);
        let key = kept.text();
        let severity = if repeat.is_same_value { Note } else { Warning };
        let draft = Draft::new(
            lost,
            format!("`{key}` is set twice"),
            "remove one, or merge the two",
        )
        .label("this value is lost")
        .related(kept, "this one wins");
        out.report(draft.about(key).severity(severity));
    }
}
