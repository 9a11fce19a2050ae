//! Where OLM's decoder, a YAML 1.1 library, differs from the YAML 1.2 that the parser reads.
//!
//! The `check_` functions refuse what the parser accepts and OLM does not. Each takes a piece of a
//! file, and the offset at which that piece starts.

use std::sync::LazyLock;

use regex::Regex;

use super::{Kind, Problem};

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        ^ [-+]? (
            0[xX] [0-9a-fA-F]+
          | 0[oO] [0-7]+
          | 0[bB] [01]+
          | ( \.[0-9]+ | [0-9]+ (\.[0-9]*)? ) ( [eE] [-+]? [0-9]+ )?
        ) $";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The value of an unquoted scalar, if YAML 1.1 reads it as a boolean.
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
    // Nearly every scalar is a word or a plain integer, and is settled without the regex.
    if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        return false;
    }
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return true;
    }
    // YAML 1.1 allows underscores between digits, as in `1_000`.
    NUMBER.is_match(&text.replace('_', ""))
}

/// Refuses a `?` in the value of an unquoted scalar that lies inside `[ ]` or `{ }`.
pub fn check_plain_in_flow(value: &str, offset: usize) -> Result<(), Problem> {
    if value.contains('?') {
        let cause = "`?` is not allowed in unquoted text inside `[ ]` or `{ }`";
        return Err(Problem::new(offset, cause));
    }
    Ok(())
}

/// Refuses the escape `\/` in the source of a double-quoted scalar.
pub fn check_escapes(quoted: &str, offset: usize) -> Result<(), Problem> {
    let mut last_escape_end = 0;
    for backslash in memchr::memchr_iter(b'\\', quoted.as_bytes()) {
        // The second half of `\\` starts no escape.
        if backslash < last_escape_end {
            continue;
        }
        if quoted[backslash..].starts_with(r"\/") {
            let cause = r"`\/` is an escape only in JSON; write `/`";
            return Err(Problem::new(offset + backslash, cause));
        }
        last_escape_end = backslash + r"\\".len();
    }
    Ok(())
}

/// Refuses a tab at the start of a line or after a `-`, in the gap between two nodes of a block.
pub fn check_tabs(gap: &str, offset: usize) -> Result<(), Problem> {
    let mut line_start = offset;
    for (index, line) in gap.split_inclusive('\n').enumerate() {
        if let Some(tab) = tab_after_dash(line) {
            let cause = "a tab follows `-`; use a space";
            return Err(Problem::new(line_start + tab, cause));
        }
        // The gap begins where a node ends, which is in the middle of a line.
        let is_whole_line = index > 0;
        if is_whole_line && line.starts_with('\t') {
            let cause = "a line starts with a tab; use spaces";
            return Err(Problem::new(line_start, cause));
        }
        line_start += line.len();
    }
    Ok(())
}

/// The offset of a tab that follows the `-` of a list item.
fn tab_after_dash(line: &str) -> Option<usize> {
    let before_comment = line.split('#').next().unwrap_or(line);
    if before_comment.starts_with("---") {
        return None;
    }
    let dash = before_comment.find("-\t")?;
    Some(dash + 1)
}
