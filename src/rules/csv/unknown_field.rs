use crate::olm::csv_schema::Flaw;
use crate::rules::prelude::*;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "unknown-field",
    severity: Warning,
    summary: "The CSV has a field that OLM does not know",
    doc: "\
OLM drops such a field silently. It is a warning when it looks like a misspelling of a field that is not set, or is an
annotation written as a field. Otherwise it is a note, as is a field in the wrong case, which OLM reads all the same.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for mismatch in cx.mismatches() {
        let (field, at) = (mismatch.field, mismatch.node.key_span());
        let unknown = || format!("OLM ignores the unknown field `{field}`");
        let draft = match mismatch.flaw {
            Flaw::WrongType(_) => continue,
            Flaw::WrongCase(name) => Draft::new(
                at,
                format!("`{field}` is in the wrong case"),
                format!("did you mean `{name}`?"),
            )
            .severity(Note),
            Flaw::Unknown(_)
                if field.to_ascii_lowercase().ends_with("skiprange")
                    && !bundle.csv.annotation("olm.skipRange").exists() =>
            {
                Draft::new(
                    at,
                    unknown(),
                    "did you mean the annotation `olm.skipRange`?",
                )
            }
            Flaw::Unknown(known) => match closest(field, known.iter().map(|(name, _)| *name))
                .filter(|name| !mismatch.parent.get(name).exists())
            {
                Some(meant) => Draft::new(at, unknown(), format!("did you mean `{meant}`?")),
                None => Draft::new(at, unknown(), "remove it, or move it to where it belongs")
                    .severity(Note),
            },
        };
        out.report(draft.about(field));
    }
}
