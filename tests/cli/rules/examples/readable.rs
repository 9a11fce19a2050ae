//! Makes the text of a case fit for a reader.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::{Captures, Regex};

const WIDEST_LINE: usize = 100;

/// Shortens digests, and says what base64 stands for. Every line keeps its position.
pub fn shorten_values(text: &str) -> String {
    static DIGEST: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(?<start>sha256:[0-9a-f]{8})[0-9a-f]{56}").unwrap());
    // No name or path in a case is nearly so long.
    static BASE64: LazyLock<Regex> = LazyLock::new(|| Regex::new("[A-Za-z0-9+/]{80,}=*").unwrap());
    let text = DIGEST.replace_all(text, "${start}...");
    let text = BASE64.replace_all(&text, |found: &Captures| describe_base64(&found[0]));
    text.into_owned()
}

fn describe_base64(encoded: &str) -> String {
    let Ok(bytes) = BASE64_STANDARD.decode(encoded) else {
        return encoded.to_owned();
    };
    match str::from_utf8(&bytes) {
        Ok(text) => format!("<base64 of {}>", text.trim_end().replace('\n', "\\n")),
        Err(_) => format!("<base64 of {} KiB of random bytes>", bytes.len() / 1024),
    }
}

/// Rewrites a long line whose value is in `[ ]` or `{ }` in block style, as far as is needed.
pub fn unfold(line: &str) -> Vec<String> {
    static FLOW_LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?<lead> *(- )?)(?<key>[\w./-]+: )?(?<opening>[\[{])(?<parts>.*)[\]}]$")
            .unwrap()
    });
    let line = line.trim_end();
    if line.len() <= WIDEST_LINE {
        return vec![line.to_owned()];
    }
    let Some(found) = FLOW_LINE.captures(line) else {
        return vec![line.to_owned()];
    };

    let is_list = &found["opening"] == "[";
    let marker = if is_list { "- " } else { "" };
    let mut lead = found["lead"].to_owned();
    let mut indent = " ".repeat(lead.len());
    let mut lines = Vec::new();
    if let Some(key) = found.name("key") {
        lines.push(format!("{lead}{}", key.as_str().trim_end()));
        if !is_list {
            indent += "  ";
        }
        lead.clone_from(&indent);
    }
    for part in split_at_outer_commas(&found["parts"]) {
        lines.extend(unfold(&format!("{lead}{marker}{part}")));
        // Only the first line has the dash of an item.
        lead.clone_from(&indent);
    }
    lines
}

/// Splits at the commas that are in neither brackets nor quotes.
fn split_at_outer_commas(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    let mut is_quoted = false;
    for (offset, character) in text.char_indices() {
        match character {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '[' | '{' => depth += 1,
            ']' | '}' => depth -= 1,
            ',' if depth == 0 => {
                parts.push(text[start..offset].trim());
                start = offset + 1;
            }
            _ => {}
        }
    }
    parts.push(text[start..].trim());
    parts
}

#[test]
fn a_long_line_is_unfolded_only_as_far_as_it_must_be() {
    let long = "x".repeat(WIDEST_LINE);
    let line = format!(r#"  hooks: [{{name: {long}, rules: ["a,b", c]}}, {{name: short}}]"#);
    let expected = [
        "  hooks:",
        &format!("  - name: {long}"),
        r#"    rules: ["a,b", c]"#,
        "  - {name: short}",
    ];
    assert_eq!(unfold(&line), expected);
}
