//! Edits to a file's text that leave every other byte alone.
//!
//! These aim at YAML as people and generators write it. On odd YAML they may be wrong, so nothing
//! but `Change`, which checks the result, may use them.

use std::ops::Range;

use itertools::Itertools;
use serde_json::{Map, Value};

use super::emit::{block, entry, scalar};
use super::{File, Kind, Node};

pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    /// New lines end as the file's first line does.
    fn new(file: &File, range: Range<usize>, text: &str) -> Self {
        let is_crlf = file
            .text()
            .split_once('\n')
            .is_some_and(|(line, _)| line.ends_with('\r'));
        let text = if is_crlf {
            text.replace('\n', "\r\n")
        } else {
            text.to_owned()
        };
        Self { range, text }
    }
}

/// The text with the edits made.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let mut result = String::new();
    let mut done = 0;
    for edit in edits
        .iter()
        .sorted_by_key(|edit| (edit.range.start, edit.range.end))
    {
        result += &text[done..edit.range.start.max(done)];
        result += &edit.text;
        done = edit.range.end.max(done);
    }
    result + &text[done..]
}

/// Makes a value equal to `wanted`, touching only the parts that differ.
pub fn rewrite(node: Node, wanted: &Value) -> Option<Vec<Edit>> {
    if node.to_json() == *wanted {
        return Some(Vec::new());
    }
    match (node.kind(), wanted) {
        (Kind::String, Value::String(text)) => Some(vec![replace_string(node, text)?]),
        (Kind::Map, Value::Object(fields)) => rewrite_map(node, fields),
        (Kind::List, Value::Array(items)) if node.items().len() == items.len() => {
            let mut edits = Vec::new();
            for (old, new) in node.items().zip(items) {
                edits.extend(rewrite(old, new)?);
            }
            Some(edits)
        }
        _ => None,
    }
}

fn rewrite_map(map: Node, fields: &Map<String, Value>) -> Option<Vec<Edit>> {
    let mut surplus = map
        .entries()
        .filter(|(key, _)| !fields.contains_key(*key))
        .collect_vec();
    // Taking an entry out of `{ }` would mean minding its commas.
    if map.is_flow() && !surplus.is_empty() {
        return Some(vec![replace_flow_map(map, fields)]);
    }
    let mut edits = Vec::new();
    for (key, wanted) in fields {
        match find(map, key) {
            Some(old) => match rewrite(old, wanted) {
                Some(inner) => edits.extend(inner),
                None => edits.push(set(map, key, key, wanted)?),
            },
            None => {
                // A new entry takes the place of one that goes, so that the two edits cannot meet.
                let replaced = surplus.pop().map_or(key.as_str(), |(name, _)| name);
                edits.push(set(map, replaced, key, wanted)?);
            }
        }
    }
    for (_, value) in surplus {
        edits.push(remove(value)?);
    }
    Some(edits)
}

/// As JSON, since a map in `{ }` is most often in a JSON file.
fn replace_flow_map(map: Node, fields: &Map<String, Value>) -> Edit {
    let span = map.extent();
    let line = span.line_text();
    let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    let text = format!("{:#}", Value::Object(fields.clone()));
    Edit::new(
        map.file,
        span.start..span.end,
        &text.replace('\n', &format!("\n{indent}")),
    )
}

/// Keeps the quotes that the string has, if the new one needs none.
fn replace_string(node: Node, new: &str) -> Option<Edit> {
    let span = node.extent();
    let written = scalar(new);
    let old = node.text();
    if written == new
        && let Some(offset) = span.text().find(old)
        && !old.is_empty()
    {
        let start = span.start + offset;
        return Some(Edit::new(node.file, start..start + old.len(), new));
    }
    Some(Edit::new(node.file, span.start..span.end, &written))
}

pub fn prepend(list: Node, items: &[Value]) -> Option<Edit> {
    if list.kind() != Kind::List {
        return None;
    }
    if list.is_flow() {
        return Some(insert_first_in_flow(list, &items.iter().join(", ")));
    }
    let before_first = &list.file.text()[..list.items().next()?.extent().start];
    let dash = before_first.trim_end().strip_suffix('-')?.len();
    let indent = indent_at(list.file, dash);
    let text = format!("{}\n{indent}", block(&Value::from(items), &indent));
    Some(Edit::new(list.file, dash..dash, &text))
}

/// Puts `key: value` in the place of the entry `old`, or without one, before the map's last key.
pub fn set(map: Node, old: &str, key: &str, value: &Value) -> Option<Edit> {
    if map.kind() != Kind::Map {
        return None;
    }
    let in_flow = format!("{}: {value}", Value::from(key));
    if let Some(old) = find(map, old) {
        let range = entry_range(old)?;
        let text = if map.is_flow() {
            in_flow
        } else {
            entry(key, value, &indent_at(map.file, range.start))
        };
        return Some(Edit::new(map.file, range, &text));
    }
    if map.is_flow() {
        return Some(insert_first_in_flow(map, &in_flow));
    }
    let (_, last) = map.entries().next_back()?;
    let at = last.key_span().start;
    let indent = indent_at(map.file, at);
    let text = format!("{}\n{indent}", entry(key, value, &indent));
    Some(Edit::new(map.file, at..at, &text))
}

/// Takes out an entry of a block map. A comment at the end of its line stays.
fn remove(value: Node) -> Option<Edit> {
    let range = entry_range(value)?;
    let text = value.file.text();
    let next = text[range.end..].trim_start();
    let indent = &text[value.key_span().line_start()..range.start];
    let rest_of_line = text[range.end..].split_inclusive('\n').next().unwrap_or("");
    if indent.trim().is_empty() && rest_of_line.trim().is_empty() {
        let whole_lines = range.start - indent.len()..range.end + rest_of_line.len();
        return Some(Edit::new(value.file, whole_lines, ""));
    }
    // What follows moves up into its place: the comment, or after `- `, the item's next key.
    Some(Edit::new(
        value.file,
        range.start..text.len() - next.len(),
        "",
    ))
}

fn find<'a>(map: Node<'a>, key: &str) -> Option<Node<'a>> {
    let (_, value) = map.entries().rfind(|(name, _)| *name == key)?;
    Some(value)
}

/// From an entry's key to the end of its value.
fn entry_range(value: Node) -> Option<Range<usize>> {
    let key = value.key_span();
    let text = value.file.text();
    // An empty value has no text, so the entry ends at its colon.
    let after_colon = key.end + text[key.end..].find(':')? + 1;
    let end = text[..value.extent().end.max(after_colon)].trim_end().len();
    Some(key.start..end)
}

fn insert_first_in_flow(collection: Node, text: &str) -> Edit {
    let at = collection
        .file
        .text()
        .ceil_char_boundary(collection.extent().start + 1);
    let is_empty = collection.items().len() == 0 && collection.entries().next().is_none();
    let separator = if is_empty { "" } else { ", " };
    Edit::new(collection.file, at..at, &format!("{text}{separator}"))
}

fn indent_at(file: &File, offset: usize) -> String {
    " ".repeat(file.span(offset, offset).position().column - 1)
}
