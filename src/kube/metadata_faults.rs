//! The API server's validation of an object's name, labels and annotations.

use super::{Cause, Fault, Object, names};
use crate::yaml::{Kind, Node};

/// Each fault's `problem` is the rest of a sentence that starts with the object: "has no name".
pub fn of<'a>(object: &Object<'a>) -> Vec<Fault<'a>> {
    let mut faults = Vec::new();
    faults.extend(name_fault(object));
    for (key, value) in object.labels().entries() {
        faults.extend(label_fault(key, value));
    }
    for (key, value) in object.annotations().entries() {
        faults.extend(annotation_fault(key, value));
    }
    faults
}

fn name_fault<'a>(object: &Object<'a>) -> Option<Fault<'a>> {
    if object.name.is_empty() {
        return Some(Fault::new(
            Cause::new("name-absent"),
            object.metadata(),
            "has no name",
            "set `metadata.name`",
        ));
    }
    if is_valid_name(object) {
        return None;
    }
    Some(Fault::new(
        Cause::new("name-malformed"),
        object.name_node(),
        "has a malformed name",
        "use lower-case letters, digits, `-` and `.`",
    ))
}

fn is_valid_name(object: &Object) -> bool {
    // The name of a role or a binding need only fit in a URL's path, as `system:view` does.
    if object.kind.contains("Role") {
        return !object.name.contains(['/', '%']);
    }
    names::is_dns_subdomain(object.name)
}

fn label_fault<'a>(key: &str, value: Node<'a>) -> Option<Fault<'a>> {
    if !is_text(value) {
        return Some(not_text("label", key, value));
    }
    if names::is_label(key, value.text()) {
        return None;
    }
    Some(Fault::new(
        Cause::of("label-malformed", &[key]),
        value,
        format!("has the malformed label `{key}`"),
        "use at most 63 letters, digits, `-`, `_` and `.` in the label's name and in its value",
    ))
}

/// An annotation's value may be any text, and the case of its key does not matter.
fn annotation_fault<'a>(key: &str, value: Node<'a>) -> Option<Fault<'a>> {
    if !is_text(value) {
        return Some(not_text("annotation", key, value));
    }
    if names::is_qualified_name(&key.to_ascii_lowercase()) {
        return None;
    }
    Some(Fault::new(
        Cause::of("annotation-malformed", &[key]),
        value,
        format!("has the malformed annotation `{key}`"),
        "write the key as NAME or DOMAIN/NAME, with at most 63 letters, digits, `-`, `_` and `.` \
         in NAME",
    ))
}

/// A null is decoded as the empty string.
fn is_text(value: Node) -> bool {
    matches!(value.kind(), Kind::String | Kind::Null)
}

/// `noun` is "label" or "annotation".
fn not_text<'a>(noun: &str, key: &str, value: Node<'a>) -> Fault<'a> {
    let found = value.kind().describe();
    Fault::new(
        Cause::of("metadata-not-text", &[noun, key]),
        value,
        format!("has {found} as the {noun} `{key}`, which must be text"),
        "write the value as a quoted string",
    )
}
