//! What is read, and what is refused.

mod limits;
mod reuse;

use super::{File, Kind, scalar};

fn file(text: &str) -> File {
    File::new("test.yaml".into(), text.as_bytes())
}

/// Asserts that `text` is valid, and what its field `a` holds.
#[track_caller]
fn assert_reads_as(text: &str, kind: Kind, value: &str) {
    let file = file(text);
    assert!(file.problem().is_none(), "{text:?}: {:?}", file.problem());
    let node = file.root().get("a");
    assert_eq!(node.kind(), kind, "{text:?}");
    assert_eq!(node.text(), value, "{text:?}");
}

#[derive(Debug)]
struct Refusal {
    line: usize,
    cause: String,
}

#[track_caller]
fn refusal(text: &str) -> Refusal {
    let file = file(text);
    let Some(problem) = file.problem() else {
        panic!("{text:.200?} was read");
    };
    Refusal {
        line: file.span(problem.offset, problem.offset).line_in_text(),
        cause: problem.cause.clone(),
    }
}

#[test]
fn reads_what_olm_reads() {
    for (text, expected) in [
        ("a: 1\na: x", "x"),
        ("b: &b {a: x}\n<<: *b", "x"),
        ("b: &b {a: z}\n<<: *b\na: x", "x"),
        ("<<: [{a: x}, {a: z}]", "x"),
        ("b:\n  c: 1\na: 'x\ny'", "x y"),
        ("a: |\n  x", "x"),
        ("A: x", "x"),
        ("\u{feff}a: x\r\n", "x"),
        ("{\n\t\"a\": \"x\\/\\ud83d\\ude00\"\n}", "x/\u{1f600}"),
        ("a: \"x\\\\/\"", "x\\/"),
        ("a:\tx\t# -\tc\nb: |\n  -\tz\n  \t\n", "x"),
        ("a: !!str 1", "1"),
    ] {
        assert_reads_as(text, Kind::String, expected);
    }
}

#[test]
fn types_scalars_as_yaml_1_1_and_keeps_their_spelling() {
    for (kind, spellings) in [
        (Kind::Bool, &["yes", "on", "y", "n", "False"][..]),
        (Kind::Number, &["0777", "1_000", "1.10", "0x1F", "1e3"]),
        (Kind::String, &["1.2.3", "v1", "2024-01-01", "-x"]),
    ] {
        for spelling in spellings {
            assert_reads_as(&format!("a: {spelling}"), kind, spelling);
        }
    }
}

#[test]
fn refuses_with_a_line_and_a_cause() {
    for (text, line, cause) in [
        ("a: 1\nb: \"x\\/\"", 2, "only in JSON"),
        ("a:\n-\tx", 2, "tab"),
        ("a: 1\n\t\nb: 2", 2, "tab"),
        ("a: [x?y]", 1, "`?`"),
        ("a: 1\nb: {{ x }}", 2, "template"),
        ("a: \"x\"# c", 1, "comment"),
        ("a: \"\\'\"", 1, "escape"),
        ("a: &a [*a]", 1, "alias"),
        ("<<: x", 1, "only maps"),
    ] {
        let found = refusal(text);
        assert!(
            found.line == line && found.cause.contains(cause),
            "{text:?}: {found:?}"
        );
    }
}

#[test]
fn keeps_the_documents_before_a_broken_one() {
    let file = file("# comment\n---\na: 1\n---\n---\nb: 2\n---\nc: [");
    assert_eq!(file.documents().count(), 2);
    assert!(file.problem().is_some());
}

#[test]
fn reads_a_stream_of_json_values() {
    let file = file("{\"a\": 1}\n{\"a\": 2}{\"a\": 3}\n");
    let values_and_lines: Vec<_> = file
        .documents()
        .map(|document| document.get("a"))
        .map(|node| (node.text(), node.span().line_in_text()))
        .collect();
    assert_eq!(values_and_lines, [("1", 1), ("2", 2), ("3", 2)]);
}

#[test]
fn an_absent_field_points_at_its_parent() {
    let file = file("a: 1\nspec:\n  b: 2\n");
    assert_eq!(file.root().at("spec.c.d").span().text(), "spec");
}

#[test]
fn a_written_scalar_reads_back() {
    for text in [
        "",
        "*",
        "yes",
        "1.10",
        "a: b",
        "a:",
        "pods/log",
        "x\n# y",
        "quay.io/a@sha256:1",
    ] {
        assert_reads_as(&format!("a: {}", scalar(text)), Kind::String, text);
    }
}
