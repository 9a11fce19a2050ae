//! Finds `+kubebuilder:rbac` markers, and tells those that controller-gen would not see.
//!
//! Where a marker may stand is decided by `pkg/markers/collect.go` in controller-tools.

use tree_sitter::Node;

use super::file::ParsedFile;
use super::syntax::{ancestors, descendants};
use crate::needs::marker::{self, Marker, PREFIX};
use crate::needs::{Evidence, LostMarker, Need, Needs, Place, Reach};

/// A line of a comment that holds a marker.
struct MarkerLine<'t> {
    comment: Node<'t>,
    is_in_block_comment: bool,
    /// What follows [`PREFIX`].
    arguments: &'t str,
    place: Place,
}

impl MarkerLine<'_> {
    fn lost(&self, problem: String, help: &'static str) -> LostMarker {
        LostMarker {
            place: self.place.clone(),
            problem,
            cure: help,
        }
    }
}

/// Adds the needs that one file's markers state to `found`, and the markers that yield no rule.
pub fn collect(file: &ParsedFile, found: &mut Needs) {
    let lines = descendants(file.root())
        .filter(|node| node.kind() == "comment")
        .flat_map(|comment| marker_lines(file, comment));
    for line in lines {
        match marker::parse(line.arguments) {
            // A marker in a block comment is usually in code that was commented out.
            Ok(_) if line.is_in_block_comment => {}
            Ok(marker) => add_marker(marker, line, found),
            Err(cause) => {
                let problem = format!("controller-gen refuses this marker: {cause}");
                let lost = line.lost(problem, "correct the marker");
                found.lost_markers.push(lost);
            }
        }
    }
}

fn marker_lines<'t>(file: &ParsedFile<'t>, comment: Node<'t>) -> Vec<MarkerLine<'t>> {
    let text = file.text(comment);
    let is_in_block_comment = text.starts_with("/*");
    let mut markers = Vec::new();
    let mut start = comment.start_byte();
    for line in text.split_inclusive('\n') {
        let content = without_comment_syntax(line, is_in_block_comment);
        if let Some(arguments) = content.strip_prefix(PREFIX) {
            markers.push(MarkerLine {
                comment,
                is_in_block_comment,
                arguments,
                place: file.place_between(start, start + line.trim_end().len()),
            });
        }
        start += line.len();
    }
    markers
}

fn without_comment_syntax(line: &str, is_in_block_comment: bool) -> &str {
    let line = line.trim_end().trim_end_matches("*/");
    let content = if is_in_block_comment {
        line.trim_start_matches(['/', '*', ' ', '\t'])
    } else {
        line.strip_prefix("//").unwrap_or(line)
    };
    content.trim_start()
}

/// A marker that yields no rule still says what its author knew the code to need.
fn add_marker(mut marker: Marker, line: MarkerLine, found: &mut Needs) {
    let lacks_groups = marker.rule.groups.is_empty() && !marker.rule.resources.is_empty();
    if let Some(position) = ignored_position(line.comment) {
        found.lost_markers.push(line.lost(
            format!("controller-gen ignores this marker, because it is {position}"),
            "move it to the top level of the file, with a blank line after it",
        ));
    } else if lacks_groups {
        found.lost_markers.push(line.lost(
            "this marker has no `groups`, so its rule is invalid".into(),
            "write `groups=\"\"` for the core group",
        ));
    }
    if lacks_groups {
        // The core group has no name, so it is the one that gets left out.
        marker.rule.groups.push(String::new());
    }
    found.needs.push(Need {
        rule: marker.rule,
        evidence: Evidence::Marker,
        reach: marker.namespace.map_or(Reach::Watched, Reach::Namespace),
        place: line.place,
    });
}

/// Words for where a comment stands, if controller-gen reads no RBAC markers there.
fn ignored_position(comment: Node) -> Option<&'static str> {
    let outermost = ancestors(comment)
        .filter(|node| node.kind() != "source_file")
        .last();
    match outermost {
        Some(node) if node.kind() == "type_declaration" => Some("inside a type"),
        Some(_) => Some("inside a function or declaration"),
        None if documents_declaration(comment) => Some("part of a declaration's doc comment"),
        None => None,
    }
}

/// Whether a comment runs into a declaration, with no blank line on the way.
fn documents_declaration(comment: Node) -> bool {
    let mut previous = comment;
    while let Some(next) = previous.next_named_sibling() {
        let is_after_blank_line = next.start_position().row > previous.end_position().row + 1;
        if is_after_blank_line {
            return false;
        }
        match next.kind() {
            "comment" => previous = next,
            "package_clause" | "import_declaration" => return false,
            _ => return true,
        }
    }
    false
}
