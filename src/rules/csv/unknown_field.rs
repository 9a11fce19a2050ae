use crate::olm::csv_schema::{Flaw, Mismatch, Siblings};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "unknown-field",
    class: Class::Fault,
    severity: Warning,
    summary: "The CSV has a field that OLM does not know",
    doc: "\
OLM silently drops a field that it does not know. Such a field is a warning when it looks like a
misspelling of a field that is not set, or like the annotation `olm.skipRange`. Any other unknown
field is a note.

A known field in the wrong case is a note too, since OLM reads it all the same.",
    sources: &[],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for mismatch in cx.mismatches() {
        let draft = match &mismatch.flaw {
            // That is for `manifest-invalid` to report.
            Flaw::WrongType(_) => continue,
            Flaw::WrongCase(proper) => describe_wrong_case(mismatch, proper),
            Flaw::Unknown(siblings) => describe_unknown(bundle, mismatch, siblings),
        };
        out.report(draft.about(mismatch.field));
    }
}

fn describe_wrong_case(mismatch: &Mismatch, proper: &str) -> Draft {
    Draft::new(
        mismatch.node.key_span(),
        format!("`{}` is in the wrong case", mismatch.field),
        format!("did you mean `{proper}`?"),
    )
    .severity(Note)
}

fn describe_unknown(bundle: &Bundle, mismatch: &Mismatch, siblings: &Siblings) -> Draft {
    let field = mismatch.field;
    let key = mismatch.node.key_span();
    let message = format!("OLM ignores the unknown field `{field}`");
    if field.to_ascii_lowercase().ends_with("skiprange") && !bundle.csv.skip_range().exists() {
        return Draft::new(key, message, "did you mean the annotation `olm.skipRange`?");
    }
    if let Some(meant) = siblings.misspelt_by(field) {
        return Draft::new(key, message, format!("did you mean `{meant}`?"));
    }
    let help = "remove the field, or move it to where it belongs";
    Draft::new(key, message, help).severity(Note)
}
