//! Changes to a file's text that leave every other byte alone. `None` where the text is in a form that cannot be edited safely.

use std::ops::Range;

use itertools::Itertools;
use serde_json::Value;

use super::{File, Kind, Node, scalar};

#[derive(Clone, Debug)]
pub struct Edit {
    pub path: String,
    /// Of the text that `range` is in.
    pub checksum: u64,
    pub range: Range<usize>,
    pub text: String,
}

pub fn checksum(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

fn edit(file: &File, range: Range<usize>, text: &str) -> Edit {
    let is_crlf = file
        .text()
        .split_once('\n')
        .is_some_and(|(line, _)| line.ends_with('\r'));
    let text = if is_crlf {
        text.replace('\n', "\r\n")
    } else {
        text.to_owned()
    };
    Edit {
        path: file.path.clone(),
        checksum: checksum(file.text()),
        range,
        text,
    }
}

/// `value` in block style. Lines after the first start with `indent`.
pub fn block(value: &Value, indent: &str) -> String {
    let separator = format!("\n{indent}");
    match value {
        Value::String(text) => scalar(text),
        Value::Array(items) if items.iter().any(Value::is_object) => items
            .iter()
            .map(|item| format!("- {}", block(item, &format!("{indent}  "))))
            .join(&separator),
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(|item| block(item, indent)).join(", ")
        ),
        Value::Object(map) if !map.is_empty() => map
            .iter()
            .map(|(key, value)| entry(key, value, indent))
            .join(&separator),
        other => other.to_string(),
    }
}

fn entry(key: &str, value: &Value, indent: &str) -> String {
    match value {
        Value::Object(map) if !map.is_empty() => {
            format!(
                "{}:\n{indent}  {}",
                scalar(key),
                block(value, &format!("{indent}  "))
            )
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            format!("{}:\n{indent}{}", scalar(key), block(value, indent))
        }
        _ => format!("{}: {}", scalar(key), block(value, indent)),
    }
}

fn indent_at(file: &File, offset: usize) -> String {
    " ".repeat(file.span(offset, offset).position().column - 1)
}

/// A collection that an anchor shares stands in other places too. Lines are found by LF, which misses a bare CR.
fn if_editable(node: Node<'_>, kind: Kind) -> Option<Node<'_>> {
    let has_bare_cr = || {
        node.file
            .text()
            .split('\r')
            .skip(1)
            .any(|rest| !rest.starts_with('\n'))
    };
    (node.kind() == kind && !node.file.has_aliases() && !has_bare_cr()).then_some(node)
}

fn insert_first_in_flow(node: Node, text: &str, is_empty: bool) -> Edit {
    let at = node.extent().start + 1;
    edit(
        node.file,
        at..at,
        &format!("{text}{}", if is_empty { "" } else { ", " }),
    )
}

/// Keeps the quotes that the string has.
pub fn replace_string(node: Node, new: &str) -> Option<Edit> {
    let (old, source) = (node.non_empty()?.trim(), node.extent());
    let at = source.start + source.text().find(old)?;
    (scalar(new) == new).then(|| edit(node.file, at..at + old.len(), new))
}

pub fn prepend(list: Node, items: &[Value]) -> Option<Edit> {
    let list = if_editable(list, Kind::List)?;
    if list.is_flow() {
        return Some(insert_first_in_flow(
            list,
            &items.iter().join(", "),
            list.items().len() == 0,
        ));
    }
    let dash = list.file.text()[..list.items().next()?.extent().start]
        .trim_end()
        .strip_suffix('-')?
        .len();
    let indent = indent_at(list.file, dash);
    Some(edit(
        list.file,
        dash..dash,
        &format!("{}\n{indent}", block(&Value::from(items), &indent)),
    ))
}

/// From an entry's key to the end of its value. The parser's extents leave out tags, anchors, `?` and the header of an
/// empty block scalar, so an entry that may have one at either end has no range.
fn entry_range(value: Node) -> Option<Range<usize>> {
    let (key, text) = (value.key_span(), value.file.text());
    let end = value
        .extent()
        .end
        .max(key.end + text[key.end..].find(':')? + 1);
    let range = key.start..text[..end].trim_end().len();
    let lead = &text[key.line_start()..key.start];
    let is_first =
        lead.trim_matches([' ', '-']).is_empty() || lead.trim_end().ends_with(['{', ',']);
    let mut later = text[range.end..]
        .lines()
        .map(|line| (line, line.trim_start_matches([' ', '\t'])))
        .enumerate();
    let next = later.find(|(_, (_, content))| !content.is_empty() && !content.starts_with('#'));
    let is_last = next.is_none_or(|(row, (line, content))| {
        // A list may stand at the indentation of its key.
        let is_item = content.split([' ', '\t']).next() == Some("-");
        content.starts_with([',', '}'])
            || row > 0 && line.len() - content.len() + usize::from(is_item) <= lead.len()
    });
    (key.start < key.end && is_first && is_last).then_some(range)
}

fn find<'a>(map: Node<'a>, key: &str) -> Option<Node<'a>> {
    map.entries()
        .rfind(|(name, _)| name.eq_ignore_ascii_case(key))
        .map(|(_, value)| value)
}

/// Puts `key: value` in the place of the entry `old`, or without one, before the map's last key.
pub fn set(map: Node, old: &str, key: &str, value: &Value) -> Option<Edit> {
    let map = if_editable(map, Kind::Map)?;
    let in_flow = format!("{}: {value}", Value::from(key));
    if let Some(range) = find(map, old).map(entry_range) {
        let range = range?;
        let text = if map.is_flow() {
            in_flow
        } else {
            entry(key, value, &indent_at(map.file, range.start))
        };
        return Some(edit(map.file, range, &text));
    }
    if map.is_flow() {
        return Some(insert_first_in_flow(
            map,
            &in_flow,
            map.entries().next().is_none(),
        ));
    }
    let at = entry_range(map.entries().next_back()?.1)?.start;
    let indent = indent_at(map.file, at);
    Some(edit(
        map.file,
        at..at,
        &format!("{}\n{indent}", entry(key, value, &indent)),
    ))
}

fn remove(value: Node) -> Option<Edit> {
    let (range, text) = (entry_range(value)?, value.file.text());
    let start = text[..range.start].trim_end_matches(' ');
    let end = text[range.end..]
        .find('\n')
        .map_or(text.len(), |at| range.end + at + 1);
    (start.is_empty() || start.ends_with('\n')).then(|| edit(value.file, start.len()..end, ""))
}

/// Makes a map equal to `wanted`, touching only the entries that differ.
pub fn rewrite(map: Node, wanted: &Value) -> Option<Vec<Edit>> {
    let (map, fields) = (if_editable(map, Kind::Map)?, wanted.as_object()?);
    let mut surplus = map
        .entries()
        .filter(|(key, _)| !fields.contains_key(*key))
        .collect_vec();
    if map.is_flow() && !surplus.is_empty() {
        let (span, text) = (map.extent(), format!("{wanted:#}"));
        let line = &map.file.text()[span.line_start()..];
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        return Some(vec![edit(
            map.file,
            span.start..span.end,
            &text.replace('\n', &format!("\n{indent}")),
        )]);
    }
    // Keys are found in any case, so two spellings of one would put two edits on one entry.
    let keys = surplus
        .iter()
        .map(|(key, _)| *key)
        .chain(fields.keys().map(String::as_str));
    if !keys.map(str::to_ascii_lowercase).all_unique() {
        return None;
    }
    let mut edits = Vec::new();
    for (key, value) in fields {
        let old = find(map, key);
        match (old.filter(|old| old.exists()), value) {
            (Some(old), _) if old.to_json() == *value => {}
            (Some(old), Value::String(text)) if old.text() == old.text().trim() => {
                edits.push(replace_string(old, text)?)
            }
            (Some(old), Value::Object(_)) => edits.extend(rewrite(old, value)?),
            // A new entry takes the place of one that goes, so that the two edits cannot meet.
            _ if old.is_none() => edits.push(set(
                map,
                surplus.pop().map_or(key, |(name, _)| name),
                key,
                value,
            )?),
            _ => edits.push(set(map, key, key, value)?),
        }
    }
    surplus
        .into_iter()
        .map(|(_, value)| remove(value))
        .chain(edits.into_iter().map(Some))
        .collect()
}

/// The text with the edits made. They may not overlap.
pub fn apply(text: &str, edits: &[&Edit]) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for edit in edits
        .iter()
        .sorted_by_key(|edit| (edit.range.start, edit.range.end))
    {
        result.extend([&text[done..edit.range.start.max(done)], &edit.text]);
        done = edit.range.end.max(done);
    }
    result + &text[done..]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn maps() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            "[a-c]{2}".prop_map(Value::from),
            Just(serde_json::json!(["x", "*"]))
        ];
        let value = leaf.prop_recursive(2, 8, 3, |inner| {
            let map = prop::collection::btree_map("[a-d]", inner, 1..4).prop_map(Value::from_iter);
            prop_oneof![
                map.clone(),
                prop::collection::vec(map, 1..3).prop_map(Value::from)
            ]
        });
        prop::collection::btree_map("[a-d]", value, 1..4).prop_map(Value::from_iter)
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_rewritten_map_reads_as_wanted_and_keeps_what_is_around_it(old in maps(), wanted in maps(), style in 0..3usize) {
            let body = [block(&old, "  "), format!("{old}"), block(&old, "  ").replace('\n', "\r\n")];
            let end = if style == 2 { "\r\n" } else { "\n" };
            let (head, tail) = (format!("# above{end}map:{end}  "), format!("{end}# below{end}last: 1"));
            let file = File::new(String::new(), format!("{head}{}{tail}", body[style]).as_bytes());
            if let Some(edits) = rewrite(file.documents().next().unwrap().get("map"), &wanted) {
                let edited = File::new(String::new(), apply(file.text(), &edits.iter().collect_vec()).as_bytes());
                prop_assert_eq!(edited.documents().next().map(|root| root.get("map").to_json()), Some(wanted), "{}", edited.text());
                prop_assert!(edited.text().starts_with(&head) && edited.text().ends_with(&tail));
                prop_assert!(style < 2 || !edited.text().replace("\r\n", "").contains('\n'));
            }
        }
    }
}
