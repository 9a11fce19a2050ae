//! What the patterns for all kinds of message have in common.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

/// One quote as the server wrote it. Quoting the message may have doubled it, or changed its kind.
pub const QUOTE: &str = r#"["']+"#;
/// A quote that may have been stripped, or that closes an empty string.
pub const OPTIONAL_QUOTE: &str = r#"["']*"#;
/// A name, a verb or a path, without its quotes.
pub const WORD: &str = r#"[^"' ]+"#;

/// Compiles a pattern that matches bytes, since a log need not be valid UTF-8.
pub fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("the pattern is valid")
}

/// The text of a named group. It is empty if the group took no part in the match.
pub fn captured(captures: &Captures, name: &str) -> String {
    match captures.name(name) {
        Some(part) => String::from_utf8_lossy(part.as_bytes()).into_owned(),
        None => String::new(),
    }
}

/// The last `length` bytes of a text, or all of a shorter one.
pub fn tail(text: &[u8], length: usize) -> &[u8] {
    &text[text.len().saturating_sub(length)..]
}

/// One of the errors that the server lists when a binding names a role that does not exist.
static MISSING_ROLE: LazyLock<Regex> = LazyLock::new(|| {
    let separator = r"(?:; resolution errors: |,? ?)\[?";
    let kind = r"\w*roles?\.rbac\.authorization\.k8s\.io";
    let name = format!("{OPTIONAL_QUOTE}(?<name>{WORD}){OPTIONAL_QUOTE}");
    pattern(&format!("^{separator}{kind} {name} not found"))
});

/// The names in the list of `role... "name" not found` errors that `text` starts with.
pub fn missing_roles(mut text: &[u8]) -> Vec<String> {
    let mut names = Vec::new();
    while let Some(role) = MISSING_ROLE.captures(text) {
        names.push(captured(&role, "name"));
        text = &text[role.get_match().end()..];
    }
    names
}
