//! Sharing the trees of blocks between files must save work, and change nothing else.

use std::fmt::Write;
use std::sync::Arc;

use proptest::prelude::*;

use super::file;
use crate::yaml::{File, FilePool, Node};

#[test]
fn a_block_that_two_files_have_is_parsed_once() {
    let pool = FilePool::default();
    let shared = "shared:\n- name: |\n    a: \"b\n  more: [1, 2]\n";
    let first = pool.file(String::new(), format!("first: 1\n{shared}").as_bytes());
    let second = pool.file(String::new(), format!("second: 22\n{shared}").as_bytes());
    assert!(Arc::ptr_eq(
        &first.tree().grafts.last().unwrap().tree,
        &second.tree().grafts.last().unwrap().tree
    ));
}

#[test]
fn an_entry_that_goes_on_after_a_known_block_is_read_whole() {
    let known = "spec:\n  first: a value\n  second: |\n    a line\n";
    for added in ["  third: 3\n", "    more\n", "\n  third: 3\n", "next: 1\n"] {
        let pool = FilePool::default();
        pool.file(String::new(), known.as_bytes()).tree();
        let longer = format!("{known}{added}");
        let reused = pool.file(String::new(), longer.as_bytes());
        assert_eq!(describe(&reused), describe(&file(&longer)), "{added:?}");
    }
}

/// Everything that a rule can see of a file.
fn describe(file: &File) -> String {
    let mut text = format!("{:?}\n", file.problem());
    for repeat in file.repeats() {
        let fields = (&repeat.lost, &repeat.kept, repeat.is_same_value);
        writeln!(text, "{fields:?}").unwrap();
    }
    for root in file.documents() {
        describe_node(root, &mut text);
    }
    text
}

fn describe_node(node: Node, text: &mut String) {
    let extent = node.extent().start..node.extent().end;
    let key = node.key_span().start..node.key_span().end;
    let fields = (node.kind(), node.text(), extent, key, node.is_flow());
    write!(text, "[{fields:?}").unwrap();
    for item in node.items() {
        describe_node(item, text);
    }
    for (_, value) in node.entries() {
        describe_node(value, text);
    }
    text.push(']');
}

/// Lines that an outline by indentation could misread.
const LINES: &[&str] = &[
    "key:",
    "other:",
    "key:",
    "name: a value",
    "- name: x",
    "- key:",
    "- item",
    "-",
    "- - key: 1",
    "text: |",
    "text: >+",
    "text: |2-",
    "- |",
    "quoted: \"a",
    "b: c\"",
    "flow: {",
    "a: [1, 2],",
    "}",
    "# comment",
    "",
    "key: # comment",
    "base: &base",
    "<<: *base",
    "<<:",
    "tag: !!str",
    "---",
    "...",
    "? key",
    ": value",
    "\tx: 1",
    "a:\tb",
    "cr: 1\rnext: 2",
    "more words",
    "key: null",
    "é: ü",
];

/// A key whose value is on the lines below it.
const NESTING_KEY: &str = "nested:";

#[derive(Debug)]
struct Line {
    content: &'static str,
    is_at_margin: bool,
}

fn any_line() -> impl Strategy<Value = Line> {
    // Half of the lines are plain keys and most are indented, so that many texts are valid.
    let content = prop_oneof![Just(NESTING_KEY), prop::sample::select(LINES)];
    let is_at_margin = prop::bool::weighted(0.25);
    (content, is_at_margin).prop_map(|(content, is_at_margin)| Line {
        content,
        is_at_margin,
    })
}

/// Joins lines, indenting those below one that opens something.
fn text_of(lines: &[Line], line_break: &str) -> String {
    let mut indented = Vec::new();
    let mut indent = 0;
    for line in lines {
        if line.is_at_margin {
            indent = 0;
        }
        indented.push(format!("{}{}", " ".repeat(indent), line.content));
        if line.content == NESTING_KEY || line.content.contains(['|', '>', '{', '"']) {
            indent += 2;
        }
    }
    indented.join(line_break)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, ..crate::seeded() })]

    #[test]
    fn reusing_blocks_changes_nothing(
        lines in prop::collection::vec(any_line(), 1..9),
        line_break in prop::sample::select(&["\n", "\r\n"][..]),
    ) {
        let text = text_of(&lines, line_break);
        // The variants share a pool, so the later ones meet blocks that have been parsed.
        let pool = FilePool::default();
        let variants = [
            format!("{}\n", text_of(&lines[..lines.len() - 1], line_break)),
            format!("{text}\n"),
            format!("lead: 1\n{text}\nlast: 2"),
            text,
        ];
        for variant in variants {
            let reused = pool.file(String::new(), variant.as_bytes());
            prop_assert_eq!(describe(&reused), describe(&file(&variant)), "{:?}", variant);
        }
    }
}
