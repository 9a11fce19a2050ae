//! Lists and counts within sentences.

use std::fmt::Display;

use itertools::Itertools;

/// The most parts that a list has, its "3 more" included. A longer one would bury its sentence.
const MOST_PARTS: usize = 5;

/// "a, b and c", without repeats. A long list is cut short: "a, b, c, d and 3 more".
pub fn and_list(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut parts: Vec<String> = items
        .into_iter()
        .map(|item| item.to_string())
        .unique()
        .collect();
    if parts.len() > MOST_PARTS {
        let left_out = parts.split_off(MOST_PARTS - 1);
        parts.push(format!("{} more", left_out.len()));
    }
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() {
        return last;
    }
    format!("{} and {last}", parts.join(", "))
}

/// An [`and_list`] with each item in backticks.
pub fn quoted_list(items: impl IntoIterator<Item = impl Display>) -> String {
    and_list(items.into_iter().map(|item| format!("`{item}`")))
}

/// "1 file" or "2 files". The noun's plural must be regular.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}
