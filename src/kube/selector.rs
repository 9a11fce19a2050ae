//! Label selectors.

use std::collections::BTreeMap;

use crate::yaml::Node;

/// The first of the selector's terms that the labels do not meet.
pub fn unmet<'a>(selector: Node<'a>, labels: Node) -> Option<Node<'a>> {
    for (key, wanted) in match_labels(selector) {
        if label_value(labels, key) != Some(wanted.text()) {
            return Some(wanted);
        }
    }
    match_expressions(selector).find(|expression| !is_met(*expression, labels))
}

/// Whether the selector has no terms, and so would select everything.
pub fn is_empty(selector: Node) -> bool {
    match_labels(selector).next().is_none() && match_expressions(selector).next().is_none()
}

/// Whether the API server takes two selectors for the same. The order of `matchLabels` does not
/// count, since that is a map. The order of `matchExpressions` does.
pub fn are_equal(left: Node, right: Node) -> bool {
    if left.is_written_as(right) {
        return true;
    }
    let left_expressions = match_expressions(left).map(Node::to_json);
    let right_expressions = match_expressions(right).map(Node::to_json);
    sorted_labels(left) == sorted_labels(right) && left_expressions.eq(right_expressions)
}

fn match_labels(selector: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    selector.get("matchLabels").entries()
}

fn match_expressions(selector: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    selector.get("matchExpressions").items()
}

fn sorted_labels(selector: Node<'_>) -> BTreeMap<&str, &str> {
    match_labels(selector)
        .map(|(key, value)| (key, value.text()))
        .collect()
}

fn is_met(expression: Node, labels: Node) -> bool {
    let value = label_value(labels, expression.get("key").text());
    let mut listed = expression.get("values").items();
    let is_listed = listed.any(|item| Some(item.text()) == value);
    match expression.get("operator").text() {
        "In" => is_listed,
        "NotIn" => !is_listed,
        "Exists" => value.is_some(),
        "DoesNotExist" => value.is_none(),
        _ => false,
    }
}

/// A label that is written with no value is present and empty, which [`Node::entry`] would not
/// tell from an absent one.
fn label_value<'a>(labels: Node<'a>, key: &str) -> Option<&'a str> {
    let (_, value) = labels.entries().rfind(|(name, _)| *name == key)?;
    Some(value.text())
}
