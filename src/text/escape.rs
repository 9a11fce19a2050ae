//! Text for people, kept from acting on the terminal, log or page that shows it.

/// An invisible character that keeps GitHub from making a link of the text around it. A backslash
/// escape does not stop GitHub from linking a mention, an issue number or an address.
const WORD_JOINER: char = '\u{2060}';

/// `text` as one line that shows what it holds and does nothing else.
///
/// Control characters and marks that reorder text are escaped. The commands that CI runners obey
/// anywhere in a line are broken up: `##[` for GitHub Actions, and `##vso[` for Azure Pipelines.
/// GitHub Actions also obeys `::`, but only at the start of a line, so that is left to the caller.
pub fn inert(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        if acts_on_display(character) {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    if !line.contains("##") {
        return line;
    }
    line.replace("##[", "## [").replace("##vso[", "## vso[")
}

pub(super) fn acts_on_display(character: char) -> bool {
    match character {
        // The line separator and the paragraph separator.
        '\u{2028}' | '\u{2029}' => true,
        // Unicode's Bidi_Control characters: the marks, the embeddings and overrides, the isolates.
        '\u{61c}' | '\u{200e}' | '\u{200f}' => true,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => character.is_control(),
    }
}

/// `text` as one line that Markdown shows as it is: no markup, no HTML, no link and no mention.
/// Each pair of backticks becomes a `<code>` element.
pub fn markdown_text(text: &str) -> String {
    let mut line = String::new();
    let mut pairs_left = text.matches('`').count() / 2;
    let mut is_in_code = false;
    for character in inert(text).chars() {
        if character == '`' && is_in_code {
            line.push_str("</code>");
            is_in_code = false;
        } else if character == '`' && pairs_left > 0 {
            line.push_str("<code>");
            is_in_code = true;
            pairs_left -= 1;
        } else {
            push_for_markdown(&mut line, character);
        }
    }
    line.replace("://", &format!(":{WORD_JOINER}//"))
        .replace("www.", &format!("www{WORD_JOINER}."))
}

fn push_for_markdown(line: &mut String, character: char) {
    match character {
        '<' => line.push_str("&lt;"),
        '>' => line.push_str("&gt;"),
        '&' => line.push_str("&amp;"),
        // Within a word it mentions nobody, and `image@sha256:...` must survive being copied.
        '@' if line.ends_with(|before: char| before.is_ascii_alphanumeric()) => line.push('@'),
        '@' | '#' => line.extend([character, WORD_JOINER]),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => line.extend(['\\', character]),
        _ => line.push(character),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_for_ci_runners_are_broken_up() {
        assert_eq!(inert("a ##[error]b"), "a ## [error]b");
        assert_eq!(inert("###vso[task.complete]"), "### vso[task.complete]");
        assert_eq!(inert("## a heading [1]"), "## a heading [1]");
    }

    #[test]
    fn control_characters_and_reordering_marks_are_escaped() {
        assert_eq!(inert("é\n\x1b\u{9b}"), r"é\n\u{1b}\u{9b}");
        assert_eq!(inert("\u{61c}\u{200e}\u{200f}"), r"\u{61c}\u{200e}\u{200f}");
        assert_eq!(inert("\u{2028}\u{202e}"), r"\u{2028}\u{202e}");
    }

    #[test]
    fn only_paired_backticks_become_code() {
        assert_eq!(markdown_text("`a*` b `"), r"<code>a\*</code> b \`");
    }
}
