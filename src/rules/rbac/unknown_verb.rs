use crate::rbac::STANDARD_VERBS;
use crate::rules::prelude::*;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "unknown-verb",
    severity: Note,
    summary: "A verb looks like a slip for a standard one",
    doc: "\
The API server accepts any verb, and some products check verbs of their own. So only a near miss is reported: a
misspelling, the wrong case, or standard verbs run together.",
    check: Check::Install(check),
};

/// Real verbs that are one letter from a standard one.
const OTHER_VERBS: &[&str] = &["set", "put"];

fn check(cx: &Context, out: &mut Verdict) {
    let verbs = cx
        .bundle
        .written_rules()
        .flat_map(|rule| rule.verbs.iter().map(move |&verb| (verb, rule)));
    let unusual =
        verbs.filter(|(verb, _)| !STANDARD_VERBS.contains(verb) && !OTHER_VERBS.contains(verb));
    for (verb, rule) in unusual.unique_by(|(verb, _)| *verb) {
        let meant = closest(verb, STANDARD_VERBS)
            .map(|verb| vec![verb])
            .or_else(|| run_together(verb));
        if let Some((meant, node)) = meant.zip(rule.locate("verbs", verb)) {
            let draft = Draft::new(
                node,
                format!("`{verb}` is not a verb"),
                format!("did you mean {}?", quoted_list(meant)),
            );
            out.report(draft.about(verb).effect("it grants nothing"));
        }
    }
}

fn run_together(mut text: &str) -> Option<Vec<&'static str>> {
    let mut verbs = Vec::new();
    while !text.is_empty() {
        let verb = STANDARD_VERBS
            .into_iter()
            .rfind(|verb| text.starts_with(verb))?;
        text = text[verb.len()..].trim_start_matches([' ', ',', ';', '-']);
        verbs.push(verb);
    }
    Some(verbs).filter(|verbs| !verbs.is_empty())
}
