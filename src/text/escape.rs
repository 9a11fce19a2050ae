//! Text for people, kept from acting on the terminal or log that shows it.

/// One line with no control characters, no reordering marks and no `##[`, which CI runners obey anywhere in a line.
pub fn inert(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            line.extend(c.escape_default());
        } else {
            line.push(c);
        }
    }
    line.replace("##[", "## [")
}

/// One line that Markdown shows as it is: no markup, no HTML, no link and no mention. Backticks become `<code>`.
pub fn markdown_text(text: &str) -> String {
    let mut line = String::new();
    let mut paired = text.matches('`').count() / 2 * 2;
    for c in inert(text).chars() {
        match c {
            '`' if paired > 0 => {
                line += if paired.is_multiple_of(2) {
                    "<code>"
                } else {
                    "</code>"
                };
                paired -= 1;
            }
            '<' => line += "&lt;",
            '>' => line += "&gt;",
            '&' => line += "&amp;",
            // An escape does not stop GitHub from linking a mention or an address. An invisible joiner does.
            '@' if line.ends_with(|before: char| before.is_ascii_alphanumeric()) => line.push(c),
            '@' | '#' => line.extend([c, '\u{2060}']),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => line.extend(['\\', c]),
            _ => line.push(c),
        }
    }

    line.replace("://", ":\u{2060}//")
        .replace("www.", "www\u{2060}.")
}
