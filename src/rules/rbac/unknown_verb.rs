use crate::rbac::STANDARD_VERBS;
use crate::rules::prelude::*;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "unknown-verb",
    class: Class::Fault,
    severity: Note,
    summary: "A verb in an RBAC rule looks like a misspelling of a standard one",
    doc: "\
The API server accepts any verb, and some products check verbs of their own. So only a near miss is
reported: a misspelling, the wrong case, or standard verbs run together.",
    sources: &[],
    requires: &[],
    check: Check::Install(check),
};

/// Real verbs that are one letter from a standard one.
const OTHER_VERBS: &[&str] = &["set", "put"];

fn check(cx: &Context, out: &mut Verdict) {
    let mut seen = Vec::new();
    for rule in cx.operator.written_rules() {
        for &verb in &rule.verbs {
            if STANDARD_VERBS.contains(&verb) || OTHER_VERBS.contains(&verb) || seen.contains(&verb)
            {
                continue;
            }
            seen.push(verb);
            let meant = match closest(verb, STANDARD_VERBS) {
                Some(meant) => vec![meant],
                None => run_together(verb),
            };
            if !meant.is_empty()
                && let Some(at) = rule.locate_verb(verb)
            {
                let help = format!("did you mean {}?", quoted_list(meant));
                out.report(
                    Draft::new(at, format!("`{verb}` is not a standard verb"), help)
                        .about(verb)
                        .effect("it grants nothing"),
                );
            }
        }
    }
}

/// The standard verbs in a text such as `get,list`. Empty if it holds anything else.
fn run_together(mut text: &str) -> Vec<&'static str> {
    let mut verbs = Vec::new();
    while !text.is_empty() {
        // From the end, so that `deletecollection` is tried before `delete`.
        let Some(verb) = STANDARD_VERBS
            .into_iter()
            .rfind(|verb| text.starts_with(verb))
        else {
            return Vec::new();
        };
        text = text[verb.len()..].trim_start_matches([' ', ',', ';', '-']);
        verbs.push(verb);
    }
    verbs
}
