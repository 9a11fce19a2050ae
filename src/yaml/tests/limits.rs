//! Small texts that stand for huge ones.

use super::{file, refusal};
use crate::limits::{EXPANSION_BYTES, MIB};
use crate::yaml::File;

/// How many uses of [`mebibyte`] are exactly at the limit.
const MOST_USES: usize = (EXPANSION_BYTES / MIB) as usize;

fn mebibyte() -> String {
    "x".repeat(MIB as usize)
}

#[test]
fn nesting_past_the_limit_is_refused() {
    // The second is also past the parser's own limit.
    for depth in [220, 5000] {
        let nested = format!("a: {}{}", "[".repeat(depth), "]".repeat(depth));
        let cause = refusal(&nested).cause;
        assert_eq!(cause, "nesting is over the limit of 200 levels");
    }
}

#[test]
fn aliases_of_too_many_nodes_are_refused() {
    let mut text = String::from("a0: &a0 [x]\n");
    for level in 1..12 {
        let aliases = format!("*a{},", level - 1).repeat(9);
        text += &format!("a{level}: &a{level} [{aliases}]\n");
    }
    let cause = refusal(&text).cause;
    assert_eq!(cause, "aliases expand past the limit of 1000000 nodes");
}

#[test]
fn aliases_of_too_many_bytes_are_refused() {
    let large = mebibyte();
    for anchored in [
        format!("a: &a {large}"),
        format!("a: &a [[{large}]]"),
        format!("a: &a {{? {large} : 1}}"),
        format!("inner: &inner {large}\na: &a [*inner]"),
    ] {
        let text = format!("{anchored}\nb: [{}]", "*a,".repeat(MOST_USES + 1));
        let cause = refusal(&text).cause;
        assert_eq!(cause, "aliases expand past the limit of 16 MiB");
    }
}

#[test]
fn aliases_exactly_at_the_limit_are_read() {
    let aliases = "*a,".repeat(MOST_USES);
    let file = file(&format!("a: &a {}\nb: [{aliases}]", mebibyte()));
    assert!(file.problem().is_none());
    assert_eq!(file.root().get("b").items().len(), MOST_USES);
}

fn with_parameter(text: &str, value: &str) -> File {
    file(text).with_scalars(|piece| Some(piece.replace("${P}", value)))
}

#[test]
fn parameters_are_filled_in_wherever_they_are_used() {
    let text = "a: &a é${P}$${P}${Q}$\nb: *a\nc: {<<: {d: '${P}'}}";
    let filled = with_parameter(text, "v");
    assert_eq!(
        filled.root().to_json(),
        serde_json::json!({"a": "év$v${Q}$", "b": "év$v${Q}$", "c": {"d": "v"}})
    );
}

#[test]
fn parameters_that_add_too_many_bytes_are_refused() {
    let uses = 20_000;
    for text in [
        "- ${P}\n".repeat(uses),
        format!("a: {}", "${P}".repeat(uses)),
        format!("a: &a ${{P}}\nb: [{}]", "*a,".repeat(uses)),
        format!("a: &a\n  k: ${{P}}\nb: [{}]", "{<<: *a},".repeat(uses)),
    ] {
        let filled = with_parameter(&text, &mebibyte());
        assert_eq!(
            filled.problem().unwrap().cause,
            "template parameters expand past the limit of 16 MiB"
        );
        assert!(filled.root().to_json() == file(&text).root().to_json());
    }
}

#[test]
fn parameters_within_the_limit_are_filled_in() {
    let filled = with_parameter(&"${P}".repeat(MOST_USES), &mebibyte());
    assert!(filled.problem().is_none());
    assert_eq!(filled.root().text().len() as u64, EXPANSION_BYTES);
}

#[test]
fn parameters_in_a_broken_document_are_not_filled_in() {
    let broken = file("a: ${P}\nb: [").with_scalars(|piece| panic!("asked about {piece:?}"));
    assert!(broken.problem().is_some());
}
