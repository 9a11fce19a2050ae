//! Where OLM's decoder, a YAML 1.1 library, differs from YAML 1.2.

use std::sync::LazyLock;

use regex::Regex;

use super::{Kind, Problem};

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[-+]?(0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+|(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?)$")
        .expect("the pattern is valid")
});

pub fn boolean(text: &str) -> Option<bool> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Some(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Some(false)
        }
        _ => None,
    }
}

/// The type of an unquoted scalar.
pub fn plain_kind(text: &str) -> Kind {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Kind::Null,
        _ if boolean(text).is_some() => Kind::Bool,
        _ if is_number(text) => Kind::Number,
        _ => Kind::String,
    }
}

fn is_number(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
        && (text.bytes().all(|b| b.is_ascii_digit()) || NUMBER.is_match(&text.replace('_', "")))
}

/// `quoted` is the source of a double-quoted scalar that starts at `offset`.
pub fn check_escapes(quoted: &str, offset: usize) -> Result<(), Problem> {
    let mut escaped = 0;
    for at in memchr::memchr_iter(b'\\', quoted.as_bytes()) {
        if at >= escaped {
            if quoted[at + 1..].starts_with('/') {
                return Err(Problem::new(
                    offset + at,
                    "`\\/` is an escape only in JSON; write `/`",
                ));
            }
            escaped = at + 2;
        }
    }
    Ok(())
}

/// `gap` is the text between two nodes of a block, and starts at `offset`.
pub fn check_tabs(gap: &str, offset: usize) -> Result<(), Problem> {
    let mut line_start = offset;
    for (index, line) in gap.split_inclusive('\n').enumerate() {
        let syntax = line.split('#').next().unwrap_or(line);
        if let Some(at) = syntax.find("-\t").filter(|_| !syntax.starts_with("---")) {
            return Err(Problem::new(
                line_start + at + 1,
                "a tab follows `-`; use a space",
            ));
        }
        if index > 0 && line.starts_with('\t') {
            return Err(Problem::new(
                line_start,
                "a line starts with a tab; use spaces",
            ));
        }
        line_start += line.len();
    }
    Ok(())
}
