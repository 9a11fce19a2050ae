//! Version ranges in the syntax of blang/semver, which OLM uses. Its oddities are kept: they decide what upgrades.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::ops::Range;

use semver::Version;

use crate::kube::Cause;

/// The orderings that pass, and the version to compare with.
type Condition = (&'static [Ordering], Version);

/// Alternatives, each of conditions that must all hold.
#[derive(Clone, Debug)]
pub struct VersionRange(Vec<Vec<Condition>>);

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

impl VersionRange {
    pub fn parse(text: &str) -> Result<Self, RangeError> {
        let words = words(text);
        let alternatives = words.split(|word| word == "||").map(|words| match words {
            [] => Err(RangeError {
                cause: Cause::new("range-condition-absent"),
                problem: "a condition is missing".to_owned(),
            }),
            _ => words
                .iter()
                .flat_map(|word| expanded(word))
                .map(|word| condition(&word))
                .collect(),
        });
        alternatives.collect::<Result<_, _>>().map(Self)
    }

    pub fn contains(&self, version: &Version) -> bool {
        let holds = |(passing, bound): &Condition| passing.contains(&version.cmp_precedence(bound));
        self.0.iter().any(|conditions| conditions.iter().all(holds))
    }

    /// For each alternative, the part of a sorted list that all of its matches are in.
    pub fn bounds<T>(
        &self,
        sorted: &[T],
        version: fn(&T) -> Option<&Version>,
    ) -> impl Iterator<Item = Range<usize>> {
        let narrow = move |part: Range<usize>, (passing, bound): &Condition| {
            let order =
                |item: &T| version(item).map_or(Less, |version| version.cmp_precedence(bound));
            let (below, up_to) = (
                sorted.partition_point(|item| order(item).is_lt()),
                sorted.partition_point(|item| order(item).is_le()),
            );
            let start = if passing.contains(&Less) {
                0
            } else if passing.contains(&Equal) {
                below
            } else {
                up_to
            };
            let end = if passing.contains(&Greater) {
                sorted.len()
            } else if passing.contains(&Equal) {
                up_to
            } else {
                below
            };
            part.start.max(start)..part.end.min(end)
        };
        self.0
            .iter()
            .map(move |conditions| conditions.iter().fold(0..sorted.len(), narrow))
    }
}

/// A space after an operator does not split, and a word of one character is dropped: `1.0.0 - 2.0.0` is two equalities.
fn words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for piece in text.split(' ') {
        match words
            .last_mut()
            .filter(|word| word.ends_with(['<', '>', '=']))
        {
            Some(word) => word.push_str(piece),
            None => words.push(piece.to_owned()),
        }
    }
    words.retain(|word| word.len() > 1);
    words
}

fn split_operator(word: &str) -> (&str, &str) {
    word.split_at(
        word.find(|c: char| c.is_ascii_digit())
            .unwrap_or(word.len()),
    )
}

/// Spells out a wildcard such as `1.2.x`. Any `x` takes this path, even one in a pre-release.
fn expanded(word: &str) -> Vec<String> {
    let (operator, version) = split_operator(word);
    if !word.contains('x') || version.is_empty() {
        return vec![word.to_owned()];
    }
    let mut low = version.replacen(".x.x", ".x", 1).replacen(".x", ".0", 1);
    if low.matches('.').count() == 1 {
        low += ".0";
    }
    let raised = |at: usize| {
        let mut parts: Vec<_> = low.split('.').map(String::from).collect();
        parts[at] = parts[at].parse::<u64>().ok()?.checked_add(1)?.to_string();
        Some(parts.join("."))
    };
    let high = match version.split('.').collect::<Vec<_>>()[..] {
        [_, "x"] => raised(0),
        [_, _, "x"] => raised(1),
        _ => None,
    };
    let high = high.unwrap_or_else(|| "x".into());
    match operator {
        ">" => vec![format!(">={high}")],
        "<=" => vec![format!("<{high}")],
        ">=" | "<" => vec![format!("{operator}{low}")],
        "" | "=" | "==" => vec![format!(">={low}"), format!("<{high}")],
        "!" | "!=" => vec![format!("<{low}"), format!(">={high}")],
        _ => vec![low],
    }
}

fn condition(word: &str) -> Result<Condition, RangeError> {
    let (operator, version) = split_operator(word);
    let passing: &[Ordering] = match operator.trim() {
        _ if version.is_empty() => {
            return Err(RangeError {
                cause: Cause::of("range-version-absent", &[word]),
                problem: format!("`{word}` has no version"),
            });
        }
        "" | "=" | "==" => &[Equal],
        ">" => &[Greater],
        ">=" => &[Greater, Equal],
        "<" => &[Less],
        "<=" => &[Less, Equal],
        "!" | "!=" => &[Less, Greater],
        other if other.ends_with('v') => {
            return Err(RangeError {
                cause: Cause::of("range-version-with-v", &[word]),
                problem: format!("the version in `{word}` starts with `v`"),
            });
        }
        other => {
            return Err(RangeError {
                cause: Cause::of("range-operator-unknown", &[other]),
                problem: format!("`{other}` is not an operator"),
            });
        }
    };
    Ok((
        passing,
        version.parse().map_err(|_| RangeError {
            cause: Cause::of("range-version-malformed", &[version]),
            problem: format!("`{version}` is not a whole MAJOR.MINOR.PATCH version"),
        })?,
    ))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn follows_olm_and_not_cargo() {
        for (range, version, expected) in [
            (">=1.0.0 <2.0.0", "2.0.0-rc.1", true),
            (">= 1.0.0  < 2.0.0", "2.0.0", false),
            ("1.0.0", "1.0.1", false),
            ("1.0.0", "1.0.0+build", true),
            ("<1.0.0 || >2.0.0 !2.1.0", "2.1.0", false),
            (">=1.2.x <=1.3.x", "1.3.9", true),
            (">1.x", "1.9.0", false),
            ("1.0.0 - 2.0.0", "1.5.0", false),
        ] {
            let range = VersionRange::parse(range).unwrap();
            assert_eq!(
                range.contains(&version.parse().unwrap()),
                expected,
                "{version} in {range:?}"
            );
        }
        for invalid in [
            "",
            "*",
            "^1.0.0",
            "~1.0.0",
            ">=1.0",
            ">=v1.0.0",
            ">=1.0.0, <2.0.0",
            ">1.0.0<2.0.0",
            "1.0.0 ||",
        ] {
            assert!(VersionRange::parse(invalid).is_err(), "{invalid}");
        }
    }

    proptest! {
            #![proptest_config(crate::seeded())]

            #[test]
    fn every_match_lies_within_the_bounds(text in r"([<>!]?=?1\.[0-4]\.0 (\|\| )?){0,3}>1\.[0-4]\.0") {
        let sorted: Vec<_> = (0..5).map(|minor| Version::new(1, minor, 0)).collect();
        let range = VersionRange::parse(&text).unwrap();
        for (at, version) in sorted.iter().enumerate().filter(|(_, version)| range.contains(version)) {
            prop_assert!(range.bounds(&sorted, |version| Some(version)).any(|part| part.contains(&at)), "{version}");
        }
    }

    #[test]
            fn bounds_hold_as_numbers_compare(low in [0..3u64, 0..3, 0..3], tried in [0..3u64, 0..3, 0..3], noise in "[0-9x.<>=!| é-]{0,16}") {
                let [bound, version] = [low, tried].map(|[major, minor, patch]| Version::new(major, minor, patch));
                prop_assert_eq!(VersionRange::parse(&format!(">={bound}")).unwrap().contains(&version), tried >= low);
                let widened = VersionRange::parse(&format!("{version} || {noise}"));
                prop_assert!(widened.is_err() || widened.is_ok_and(|range| range.contains(&version)));
            }
        }
}
