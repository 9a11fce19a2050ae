//! Reads a range in the steps of blang/semver's `ParseRange`: split it into words, spell out the
//! wildcards, then read each word as a condition.

use super::condition::{Comparison, Condition};
use crate::kube::Cause;

/// Why a range cannot be read.
#[derive(Debug)]
pub struct RangeError {
    pub cause: Cause,
    problem: String,
}

impl std::fmt::Display for RangeError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.problem)
    }
}

/// The conditions on each side of every `||`.
pub fn alternatives(text: &str) -> Result<Vec<Vec<Condition>>, RangeError> {
    split_words(text)
        .split(|word| word == "||")
        .map(conditions)
        .collect()
}

fn conditions(words: &[String]) -> Result<Vec<Condition>, RangeError> {
    if words.is_empty() {
        return Err(RangeError {
            cause: Cause::new("range-condition-absent"),
            problem: "a condition is missing".to_owned(),
        });
    }
    words
        .iter()
        .flat_map(|word| expand_wildcard(word))
        .map(|word| condition(&word))
        .collect()
}

/// Splits at each space that does not follow an operator.
fn split_words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for piece in text.split(' ') {
        match words.last_mut() {
            Some(word) if word.ends_with(['<', '>', '=']) => word.push_str(piece),
            _ => words.push(piece.to_owned()),
        }
    }
    // blang/semver drops a word of one character, so `1.0.0 - 2.0.0` is two equalities.
    words.retain(|word| word.len() > 1);
    words
}

/// A word, split before its first digit.
struct Word<'a> {
    operator: &'a str,
    version: &'a str,
}

impl<'a> Word<'a> {
    fn split(word: &'a str) -> Self {
        let first_digit = word.find(|c: char| c.is_ascii_digit());
        let (operator, version) = word.split_at(first_digit.unwrap_or(word.len()));
        Self { operator, version }
    }
}

/// Rewrites a word with a wildcard, such as `<=1.2.x`, as words without one. blang/semver takes
/// any `x` for a wildcard, even one in a pre-release.
fn expand_wildcard(word: &str) -> Vec<String> {
    let Word { operator, version } = Word::split(word);
    if !word.contains('x') || version.is_empty() {
        return vec![word.to_owned()];
    }
    let lowest = lowest_match(version);
    // With no version above the wildcard, the `x` stays, and `condition` refuses the word.
    let above = first_above(version, &lowest).unwrap_or_else(|| "x".to_owned());
    match Comparison::of_operator(operator) {
        Some(Comparison::Equal) => vec![format!(">={lowest}"), format!("<{above}")],
        Some(Comparison::NotEqual) => vec![format!("<{lowest}"), format!(">={above}")],
        Some(Comparison::Greater) => vec![format!(">={above}")],
        Some(Comparison::GreaterOrEqual) => vec![format!(">={lowest}")],
        Some(Comparison::Less) => vec![format!("<{lowest}")],
        Some(Comparison::LessOrEqual) => vec![format!("<{above}")],
        // blang/semver drops an unknown operator that stands before a wildcard.
        None => vec![lowest],
    }
}

/// `1.2.0` for `1.2.x`, and `1.0.0` for `1.x` or `1.x.x`.
fn lowest_match(wildcard: &str) -> String {
    let mut lowest = wildcard.replacen(".x.x", ".x", 1).replacen(".x", ".0", 1);
    let lacks_patch = lowest.matches('.').count() == 1;
    if lacks_patch {
        lowest += ".0";
    }
    lowest
}

/// `1.3.0` for `1.2.x`, and `2.0.0` for `1.x`. `None` unless the minor or the patch ends the
/// version as an `x`, after a number.
fn first_above(wildcard: &str, lowest: &str) -> Option<String> {
    const MAJOR: usize = 0;
    const MINOR: usize = 1;
    let parts: Vec<_> = wildcard.split('.').collect();
    let raised = match parts[..] {
        [_major, "x"] => MAJOR,
        [_major, _minor, "x"] => MINOR,
        _ => return None,
    };
    let mut numbers: Vec<_> = lowest.split('.').map(String::from).collect();
    let number: u64 = numbers[raised].parse().ok()?;
    numbers[raised] = number.checked_add(1)?.to_string();
    Some(numbers.join("."))
}

fn condition(word: &str) -> Result<Condition, RangeError> {
    let Word { operator, version } = Word::split(word);
    if version.is_empty() {
        return Err(RangeError {
            cause: Cause::of("range-version-absent", &[word]),
            problem: format!("`{word}` has no version"),
        });
    }
    let operator = operator.trim();
    let Some(comparison) = Comparison::of_operator(operator) else {
        return Err(operator_error(word, operator));
    };
    let Ok(bound) = version.parse() else {
        return Err(RangeError {
            cause: Cause::of("range-version-malformed", &[version]),
            problem: format!("`{version}` is not a whole MAJOR.MINOR.PATCH version"),
        });
    };
    Ok(Condition { comparison, bound })
}

fn operator_error(word: &str, operator: &str) -> RangeError {
    // The `v` of `>=v1.0.0` stands before the first digit, and so ends up in the operator.
    if operator.ends_with('v') {
        return RangeError {
            cause: Cause::of("range-version-with-v", &[word]),
            problem: format!("the version in `{word}` starts with `v`"),
        };
    }
    RangeError {
        cause: Cause::of("range-operator-unknown", &[operator]),
        problem: format!("`{operator}` is not an operator"),
    }
}
