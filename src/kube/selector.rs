//! Label selectors.

use crate::yaml::Node;

/// The first of the selector's terms that the labels do not meet.
pub fn unmet<'a>(selector: Node<'a>, labels: Node) -> Option<Node<'a>> {
    let label = |key: &str| {
        labels
            .entries()
            .rfind(|(name, _)| *name == key)
            .map(|(_, value)| value.text())
    };
    let is_met = |expression: &Node| {
        let value = label(expression.get("key").text());
        let is_listed =
            value.is_some_and(|value| expression.get("values").texts().contains(&value));
        match expression.get("operator").text() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => value.is_some(),
            "DoesNotExist" => value.is_none(),
            _ => false,
        }
    };
    let unequal = selector
        .get("matchLabels")
        .entries()
        .find(|(key, value)| label(key) != Some(value.text()));
    unequal.map(|(_, value)| value).or_else(|| {
        selector
            .get("matchExpressions")
            .items()
            .find(|term| !is_met(term))
    })
}
