use super::*;

fn file(text: &str) -> File {
    File::new("test.yaml".into(), text.as_bytes())
}

fn value(text: &str, path: &str) -> (Kind, String) {
    let file = file(text);
    assert!(file.problem().is_none(), "{text:?}: {:?}", file.problem());
    let node = file.documents().next().unwrap().at(path);
    (node.kind(), node.text().to_owned())
}

fn refusal(text: &str) -> (usize, String) {
    let file = file(text);
    let problem = file
        .problem()
        .unwrap_or_else(|| panic!("{text:?} was read"));
    (
        file.span(problem.offset, problem.offset).line_in_text(),
        problem.cause.clone(),
    )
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
        assert_eq!(
            value(text, "a"),
            (Kind::String, expected.to_owned()),
            "{text:?}"
        );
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
            assert_eq!(
                value(&format!("a: {spelling}"), "a"),
                (kind, (*spelling).to_owned())
            );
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
            found.0 == line && found.1.contains(cause),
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
    let values: Vec<_> = file
        .documents()
        .map(|d| (d.get("a").text(), d.get("a").span().line_in_text()))
        .collect();
    assert_eq!(values, [("1", 1), ("2", 2), ("3", 2)]);
}

#[test]
fn refuses_past_its_limits() {
    let mut laughs = String::from("a0: &a0 [x]\n");
    for level in 1..12 {
        laughs += &format!(
            "a{level}: &a{level} [{}]\n",
            format!("*a{},", level - 1).repeat(9)
        );
    }
    assert!(refusal(&laughs).1.contains("aliases expand"));
    for depth in [220, 5000] {
        let nested = format!("a: {}{}", "[".repeat(depth), "]".repeat(depth));
        assert_eq!(
            refusal(&nested).1,
            "nesting is over the limit of 200 levels"
        );
    }
}

#[test]
fn an_absent_field_points_at_its_parent() {
    let file = file("a: 1\nspec:\n  b: 2\n");
    assert_eq!(
        file.documents()
            .next()
            .unwrap()
            .at("spec.c.d")
            .span()
            .text(),
        "spec"
    );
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
        assert_eq!(
            value(&format!("a: {}", scalar(text)), "a"),
            (Kind::String, text.to_owned())
        );
    }
}

/// Everything that a rule can see of a file.
fn outward(file: &File) -> String {
    fn dump(node: Node, into: &mut String) {
        let spans = [node.extent(), node.key_span()].map(|span| span.start..span.end);
        *into += &format!(
            "({:?} {:?} {spans:?} {}",
            node.kind(),
            node.text(),
            node.is_flow()
        );
        node.items()
            .chain(node.entries().map(|(_, value)| value))
            .for_each(|child| dump(child, into));
        *into += ")";
    }
    let repeats: Vec<_> = file
        .repeats()
        .iter()
        .map(|repeat| (&repeat.lost, &repeat.kept, repeat.is_same_value))
        .collect();
    let mut text = format!("{:?} {repeats:?}", file.problem());
    file.documents().for_each(|root| dump(root, &mut text));
    text
}

#[test]
fn a_block_that_two_files_have_is_parsed_once() {
    let (pool, shared) = (
        FilePool::default(),
        "shared:\n- name: |\n    a: \"b\n  more: [1, 2]\n",
    );
    let files = ["first: 1\n", "second: 22\n"]
        .map(|own| pool.file(String::new(), format!("{own}{shared}").as_bytes()));
    let trees = files
        .each_ref()
        .map(|file| &file.tree().grafts.last().unwrap().tree);
    assert!(std::sync::Arc::ptr_eq(trees[0], trees[1]));
}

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

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 20_000, ..crate::seeded() })]

    #[test]
    fn reusing_blocks_changes_nothing(lines in proptest::collection::vec((0..4usize, 0..LINES.len() * 2), 1..9), is_crlf: bool) {
        // Half of the lines are plain keys, each below the last, so that many texts are valid.
        let mut depth = 0;
        let lines = lines.into_iter().map(|(indent, at)| {
            let indent = if indent == 0 { 0 } else { depth };
            depth = indent + if at >= LINES.len() || LINES[at].contains(['|', '>', '{', '"']) { 2 } else { 0 };
            format!("{}{}", " ".repeat(indent), LINES.get(at).unwrap_or(&"nested:"))
        });
        let text = lines.collect::<Vec<_>>().join(if is_crlf { "\r\n" } else { "\n" });
        let pool = FilePool::default();
        for text in [format!("{text}\n"), format!("lead: 1\n{text}\nlast: 2"), text] {
            proptest::prop_assert_eq!(outward(&pool.file(String::new(), text.as_bytes())), outward(&File::new(String::new(), text.as_bytes())), "{:?}", text);
        }
    }
}
