//! Finds `+kubebuilder:rbac` markers, and tells those that controller-gen would not see.

use tree_sitter::Node;

use super::syntax::{Unit, ancestors, descendants};
use crate::needs::marker::{self, PREFIX};
use crate::needs::{Evidence, LostMarker, Need, Needs, Reach};

const MOVE_IT: &str = "move it to the top level of the file, with a blank line after it";

pub fn collect(unit: &Unit, found: &mut Needs) {
    for comment in descendants(unit.root()).filter(|node| node.kind() == "comment") {
        let text = unit.text(comment);
        let mut offset = comment.start_byte();
        for line in text.split_inclusive('\n') {
            let (start, body) = (offset, line.trim_end().trim_end_matches("*/"));
            offset += line.len();
            let body = if text.starts_with("//") {
                &body[2.min(body.len())..]
            } else {
                body.trim_start_matches(['/', '*', ' ', '\t'])
            };
            let Some(arguments) = body.trim_start().strip_prefix(PREFIX) else {
                continue;
            };
            let place = || {
                unit.source
                    .file
                    .span(start, start + line.trim_end().len())
                    .into()
            };
            let mut lose = |problem: String, cure| {
                found.lost_markers.push(LostMarker {
                    place: place(),
                    problem,
                    cure,
                })
            };
            let mut marker = match marker::parse(arguments) {
                Ok(marker) => marker,
                Err(problem) => {
                    lose(
                        format!("controller-gen refuses this marker: {problem}"),
                        "correct the marker",
                    );
                    continue;
                }
            };
            // A marker in a block comment is usually code that was commented out, so it is no need.
            if text.starts_with("/*") {
                continue;
            }
            if let Some(position) = unseen_position(comment) {
                lose(
                    format!("controller-gen ignores this marker, because it is {position}"),
                    MOVE_IT,
                );
            } else if marker.rule.groups.is_empty() && !marker.rule.resources.is_empty() {
                lose(
                    "this marker has no `groups`, so its rule is invalid".into(),
                    "write `groups=\"\"` for the core group",
                );
            }
            if marker.rule.groups.is_empty() && !marker.rule.resources.is_empty() {
                marker.rule.groups.push(String::new());
            }
            let reach = marker.namespace.map_or(Reach::Watched, Reach::Namespace);
            found.needs.push(Need {
                rule: marker.rule,
                evidence: Evidence::Marker,
                reach,
                place: place(),
            });
        }
    }
}

fn unseen_position(comment: Node) -> Option<&'static str> {
    if let Some(outer) = ancestors(comment)
        .filter(|node| node.kind() != "source_file")
        .last()
    {
        return Some(if outer.kind() == "type_declaration" {
            "inside a type"
        } else {
            "inside a function or declaration"
        });
    }
    let mut last = comment;
    loop {
        last = last
            .next_named_sibling()
            .filter(|next| next.start_position().row <= last.end_position().row + 1)?;
        match last.kind() {
            "comment" => {}
            "package_clause" | "import_declaration" => return None,
            _ => return Some("part of a declaration's doc comment"),
        }
    }
}
