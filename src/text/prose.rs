//! Lists within sentences.

use std::fmt::Display;

use itertools::Itertools;

const MOST_NAMED: usize = 5;

/// "a, b and c", without repeats, and cut short when long.
pub fn and_list(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items
        .into_iter()
        .map(|item| item.to_string())
        .unique()
        .collect_vec();
    if items.len() > MOST_NAMED {
        let rest = items.split_off(MOST_NAMED - 1);
        items.push(format!("{} more", rest.len()));
    }
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

pub fn quoted_list(items: impl IntoIterator<Item = impl Display>) -> String {
    and_list(items.into_iter().map(|item| format!("`{item}`")))
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
