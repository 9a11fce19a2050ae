//! Feeds arbitrary bytes to the parsers that this project wrote. The first byte picks one.

use std::cmp::Ordering;

use itertools::Itertools;
use semver::Version;

use crate::kube::{Image, Tag};
use crate::needs::log::Explanation;
use crate::needs::marker;
use crate::olm::VersionRange;
use crate::registry::Layers;
use crate::yaml::{Change, File, FilePool, Node, Route};

const TARGETS: [fn(&str); 7] = [tags, ranges, markers, logs, layers, edits, reuse];

/// Panics when a parser does, or breaks its promise.
pub fn run(data: &[u8]) {
    if let Some((choice, rest)) = data.split_first() {
        TARGETS[usize::from(*choice) % TARGETS.len()](&String::from_utf8_lossy(rest));
    }
}

/// The order of two tags is the same from either side, and nothing else about a tag panics.
fn tags(text: &str) {
    let (left, right) = text.split_once(' ').unwrap_or((text, "1.2"));
    let forwards = Tag(left).compare(Tag(right));
    let backwards = Tag(right).compare(Tag(left));
    assert_eq!(forwards, backwards.map(Ordering::reverse));

    let version = right.parse().unwrap_or(Version::new(1, 2, 3));
    Tag(left).standing(&version);
    Tag(left).respelt(&version);
    Tag(left).is_floating();
    Image::fault(text);
}

/// A range's bounds take in every version that it contains.
fn ranges(text: &str) {
    let sorted = ["0.0.0", "1.0.0-rc.1", "1.0.0", "1.1.0", "2.0.0"]
        .map(|text| Version::parse(text).expect("it is valid"));
    let Ok(range) = VersionRange::parse(text) else {
        return;
    };
    for at in sorted.iter().positions(|version| range.contains(version)) {
        assert!(
            range
                .bounds(&sorted, |version| Some(version))
                .any(|part| part.contains(&at))
        );
    }
}

/// A marker that parses grants some verb.
fn markers(text: &str) {
    if let Ok(marker) = marker::parse(text) {
        assert!(!marker.rule.verbs.is_empty());
    }
}

/// No escape sequence gets from a log to the terminal.
fn logs(text: &str) {
    let found = Explanation::read(text.as_bytes()).expect("memory can be read");
    assert!(!crate::output::explanation::text(&found, None).contains('\x1b'));
}

/// The header of an empty entry, with none of the checks that the tar crate makes of names.
fn raw_header(kind: &str, path: &str, target: &str) -> tar::Header {
    let mut header = tar::Header::new_old();
    let fields = header.as_old_mut();
    for (slot, byte) in fields.name.iter_mut().zip(path.bytes()) {
        *slot = byte;
    }
    for (slot, byte) in fields.linkname.iter_mut().zip(target.bytes()) {
        *slot = byte;
    }
    header.set_entry_type(tar::EntryType::new(kind.bytes().next().unwrap_or(b'0')));
    header.set_size(0);
    header.set_cksum();
    header
}

/// No entry gets out of the folder that is kept.
///
/// A line is a tar entry: its type, its path and a link's target. A blank line ends a layer.
fn layers(text: &str) {
    let mut stack = Layers::new(vec!["m".into()]);
    for layer in text.split("\n\n") {
        let mut bytes = Vec::new();
        for line in layer.lines() {
            if let Some((kind, path, target)) = line.splitn(3, ' ').collect_tuple() {
                bytes.extend(raw_header(kind, path, target).as_bytes());
            }
        }
        // A layer may be refused.
        let _ = stack.apply(&bytes[..]);
    }
    for (path, _) in stack.paths_under("") {
        assert!(
            path.starts_with("m/") && path.split('/').all(|part| !["", ".", ".."].contains(&part))
        );
        let _ = stack.content(path);
    }
}

/// No YAML makes an edit panic, and one that is let through means what was wanted.
fn edits(text: &str) {
    let file = File::new(String::new(), text.as_bytes());
    let wanted = serde_json::json!({"a": "text", "b": {"c": ["d"]}, "e": [{"f": "g"}]});
    let Some(root) = Route::to(file.root()) else {
        return;
    };
    if let Ok(edited) = Change::prepend(root.key("e"), vec![wanted.clone()]).apply(&file) {
        let list = edited
            .root()
            .entry("e")
            .existing()
            .unwrap_or(edited.root().get("e"));
        assert!(
            list.items().any(|item| item.to_json() == wanted),
            "{:?}",
            edited.text()
        );
    }
    if let Some(change) = Change::replace(file.root(), wanted.clone())
        && let Ok(edited) = change.apply(&file)
    {
        assert_eq!(edited.root().to_json(), wanted, "{:?}", edited.text());
    }
}

/// A file reads the same whether or not its blocks are taken from the pool.
fn reuse(text: &str) {
    let reused = FilePool::default().file(String::new(), text.as_bytes());
    let plain = File::new(String::new(), text.as_bytes());
    assert_eq!(problem_offset(&reused), problem_offset(&plain));
    assert_eq!(documents(&reused), documents(&plain));
}

fn problem_offset(file: &File) -> Option<usize> {
    file.problem().map(|problem| problem.offset)
}

fn documents(file: &File) -> Vec<serde_json::Value> {
    file.documents().map(Node::to_json).collect()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    #[test]
    fn an_entry_with_a_tag_an_anchor_or_an_odd_scalar_is_not_edited_wrongly() {
        for text in [
            "e: |",
            "a:\n  !x",
            "x:\n  &y",
            "x:\n  ? # y",
            "a: |\n  old\n",
            "! x: 1\n! y: 2",
            ":\nx: 1",
        ] {
            super::edits(text);
        }
    }

    #[test]
    fn keys_that_differ_only_in_case_are_not_edited_wrongly() {
        for text in ["A: old\nx:", "a: old\nA: other", "x: 1\nX: 2", "B: 1"] {
            super::edits(text);
        }
    }

    #[test]
    fn a_list_that_ends_in_an_empty_item_is_not_edited_wrongly() {
        super::edits("e:\n-\n-  #");
    }

    #[test]
    fn a_map_with_bare_carriage_returns_is_not_edited_wrongly() {
        super::edits("a:\n\r   !c\r\t# comment");
    }

    #[test]
    fn a_bare_carriage_return_reads_the_same_with_and_without_reuse() {
        super::reuse("x:\nb:\r...\n/later:\n  in: another document");
    }

    const WORDS: &[&str] = &[
        "a",
        "A",
        "b",
        "e",
        ":",
        ": ",
        " ",
        "  ",
        "\n",
        "\n\n",
        "- ",
        "{",
        "}",
        "[",
        "]",
        ",",
        "#",
        "|",
        "\"",
        "1.0.0",
        ".x",
        ">=",
        "||",
        "v",
        "verbs=",
        ";",
        "0 m/",
        "2 m/",
        "../",
        ".wh.",
        "User \"u\" cannot get path \"",
        "\\",
        "é",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, ..crate::seeded() })]

        #[test]
        fn every_parser_keeps_its_promise(words in vec(select(WORDS), 0..16)) {
            for target in super::TARGETS {
                target(&words.concat());
            }
        }
    }
}
