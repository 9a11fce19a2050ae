//! What an image tag says about a release.

use std::cmp::Ordering;
use std::ops::Range;

use semver::Version;

const MOVING_WORDS: &[&str] = &[
    "master", "main", "head", "trunk", "nightly", "canary", "edge", "stable",
];
const UNFINISHED_WORDS: &[&str] = &["snapshot", "dev", "devel", "nightly", "dirty"];
/// In the order that a release passes through them.
const PREVIEW_WORDS: &[&str] = &["m", "alpha", "beta", "pre", "preview", "cr", "rc"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag<'a>(pub &'a str);

/// How a tag's release relates to a bundle's version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Same,
    /// A development build or an earlier preview of that version.
    Unfinished,
    PatchBehind,
    Behind,
    Ahead,
}

impl Standing {
    pub fn is_older(self) -> bool {
        matches!(self, Self::Unfinished | Self::PatchBehind | Self::Behind)
    }
}

/// A dotted number within a tag.
struct Number {
    parts: Vec<u64>,
    place: Range<usize>,
}

pub fn numbers(version: &Version) -> [u64; 3] {
    [version.major, version.minor, version.patch]
}

fn compare(ours: &[u64], theirs: &[u64]) -> Ordering {
    let shared = ours.len().min(theirs.len());
    ours[..shared].cmp(&theirs[..shared])
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(['-', '_', '.', '+'])
}

fn has_word(text: &str, list: &[&str]) -> bool {
    words(text).any(|word| list.iter().any(|listed| word.eq_ignore_ascii_case(listed)))
}

/// The stage and count of a suffix such as `-rc.2` or `.Beta1`.
fn preview(suffix: &str) -> Option<(usize, u64)> {
    let suffix = suffix.trim_start_matches(['-', '_', '.']);
    let (word, rest) = suffix.split_at(
        suffix
            .find(|c: char| !c.is_ascii_alphabetic())
            .unwrap_or(suffix.len()),
    );
    let stage = PREVIEW_WORDS
        .iter()
        .position(|listed| word.eq_ignore_ascii_case(listed))?;
    Some((
        stage,
        words(rest)
            .find(|word| !word.is_empty())
            .and_then(|count| count.parse().ok())
            .unwrap_or(0),
    ))
}

impl<'a> Tag<'a> {
    fn dotted_numbers(self) -> impl Iterator<Item = Number> + use<'a> {
        let mut offset = 0;
        self.0
            .split_inclusive(|c: char| !c.is_ascii_digit() && c != '.')
            .filter_map(move |piece| {
                let digits = piece.trim_matches(|c: char| !c.is_ascii_digit());
                let start = offset + piece.find(digits).unwrap_or(0);
                offset += piece.len();
                let parts: Vec<u64> = digits
                    .split('.')
                    .map(|part| part.parse().ok())
                    .collect::<Option<_>>()?;
                (parts.len() > 1).then_some(Number {
                    parts,
                    place: start..start + digits.len(),
                })
            })
    }

    /// The number that is `version`'s if there is one, as in `9.1.0-1.6.0`, else the first.
    fn number_for(self, version: &Version) -> Option<Number> {
        let matching = self
            .dotted_numbers()
            .find(|number| compare(&number.parts, &numbers(version)).is_eq());
        matching.or_else(|| self.dotted_numbers().next())
    }

    pub fn has_version(self) -> bool {
        self.dotted_numbers().next().is_some()
    }

    /// The first whole MAJOR.MINOR.PATCH in it.
    pub fn release(self) -> Option<[u64; 3]> {
        self.dotted_numbers()
            .find_map(|number| number.parts.first_chunk().copied())
    }

    /// `None` for a tag with no version in it.
    pub fn standing(self, version: &Version) -> Option<Standing> {
        let number = self.number_for(version)?;
        let suffix = &self.0[number.place.end..];
        let is_unfinished = || match (preview(suffix), preview(&version.pre)) {
            (Some(ours), Some(theirs)) => ours < theirs,
            (ours, _) => {
                version.pre.is_empty() && (ours.is_some() || has_word(suffix, UNFINISHED_WORDS))
            }
        };
        Some(match compare(&number.parts, &numbers(version)) {
            Ordering::Equal if is_unfinished() => Standing::Unfinished,
            Ordering::Equal => Standing::Same,
            Ordering::Greater => Standing::Ahead,
            Ordering::Less if compare(&number.parts[..2], &numbers(version)).is_eq() => {
                Standing::PatchBehind
            }
            Ordering::Less => Standing::Behind,
        })
    }

    pub fn names(self, version: &Version) -> bool {
        self.standing(version) == Some(Standing::Same)
    }

    /// The order of two tags' releases; equal when they share a number, `None` when either has none.
    pub fn compare(self, other: Tag) -> Option<Ordering> {
        let is_shared = |ours: Number| {
            other
                .dotted_numbers()
                .any(|theirs| compare(&ours.parts, &theirs.parts).is_eq())
        };
        if self.dotted_numbers().any(is_shared) {
            return Some(Ordering::Equal);
        }
        Some(compare(
            &self.dotted_numbers().next()?.parts,
            &other.dotted_numbers().next()?.parts,
        ))
    }

    /// Whether two tags differ only in their numbers. One repository may hold several programs, told apart by words.
    pub fn is_spelt_like(self, other: Tag) -> bool {
        let letters = |tag: Tag| {
            tag.0
                .trim_start_matches('v')
                .replace(|c: char| !c.is_alphabetic(), "")
        };
        letters(self) == letters(other)
    }

    /// A tag that is moved from build to build. A commit hash or a build number beside the word pins it.
    pub fn is_floating(self) -> bool {
        let is_hash = |word: &str| word.len() >= 7 && word.bytes().all(|b| b.is_ascii_hexdigit());
        if words(self.0).any(|word| is_hash(word) || word.strip_prefix('g').is_some_and(is_hash)) {
            return false;
        }
        has_word(self.0, &["latest"])
            || !self.0.contains(|c: char| c.is_ascii_digit())
            || has_word(self.0, MOVING_WORDS)
                && !self.has_version()
                && !words(self.0).any(|w| w.parse::<u64>().is_ok())
    }

    /// This tag as it would be spelt for `version`.
    pub fn respelt(self, version: &Version) -> String {
        let Some(number) = self.number_for(version) else {
            return version.to_string().replace('+', "-");
        };
        let padded = self.0[number.place.clone()]
            .split('.')
            .zip(numbers(version))
            .map(|(old, new)| {
                let width = if old.starts_with('0') { old.len() } else { 1 };
                format!("{new:0width$}")
            });
        let mut suffix = self.0[number.place.end..].to_owned();
        if preview(&suffix).is_some()
            || has_word(&suffix, UNFINISHED_WORDS)
            || has_word(&suffix, &["latest"])
        {
            suffix = if version.pre.is_empty() {
                String::new()
            } else {
                format!("-{}", version.pre)
            };
        }
        format!(
            "{}{}{suffix}",
            &self.0[..number.place.start],
            padded.collect::<Vec<_>>().join(".")
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn judges_real_spellings() {
        for (version, tag, expected) in [
            ("26.2.1", "26.02.1", Some(Standing::Same)),
            ("1.40.1", "1.40", Some(Standing::Same)),
            ("1.6.0", "9.1.0-1.6.0", Some(Standing::Same)),
            ("1.2.0", "v1.2.0.000R", Some(Standing::Same)),
            ("1.0.0-m2", "1.0.0-M2", Some(Standing::Same)),
            ("1.9.1-rc1", "v1.9.1", Some(Standing::Same)),
            ("1.0.0-rc.2", "1.0.0-rc.1", Some(Standing::Unfinished)),
            ("1.12.0", "1.12.0-SNAPSHOT", Some(Standing::Unfinished)),
            ("0.8.7", "operator-0.8.6", Some(Standing::PatchBehind)),
            ("24.10.0", "24.06.0", Some(Standing::Behind)),
            ("2.4.0", "2.4.1", Some(Standing::Ahead)),
            ("1.2.3", "main-ac1c1fd", None),
        ] {
            assert_eq!(
                Tag(tag).standing(&version.parse().unwrap()),
                expected,
                "{version} against {tag}"
            );
        }
    }

    #[test]
    fn tells_moving_tags_from_pinned_ones() {
        for tag in ["latest", "ci", "master", "1.25-latest", "main-ubi9"] {
            assert!(Tag(tag).is_floating(), "{tag}");
        }
        for tag in [
            "main-ac1c1fd",
            "deadbeef",
            "1.2.3-stable",
            "nightly-20240101",
            "v2",
            "latest-gabc1234",
        ] {
            assert!(!Tag(tag).is_floating(), "{tag}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn spelling_never_changes_the_standing(
            tagged in [0..30u64, 0..12, 0..12],
            bundle in [0..30u64, 0..12, 0..12],
            prefix in "(v|release-v|operator-)?",
            suffix in r"(-ubi|\.Final|-85)?",
            width in 1..3usize,
        ) {
            let [major, minor, patch] = tagged;
            let tag = format!("{prefix}{major}.{minor:0width$}.{patch}{suffix}");
            let version = Version::new(bundle[0], bundle[1], bundle[2]);
            let expected = match tagged.cmp(&bundle) {
                Ordering::Equal => Standing::Same,
                Ordering::Greater => Standing::Ahead,
                Ordering::Less if tagged[..2] == bundle[..2] => Standing::PatchBehind,
                Ordering::Less => Standing::Behind,
            };
            prop_assert_eq!(Tag(&tag).standing(&version), Some(expected));
            prop_assert!(Tag(&tag).names(&Version::new(major, minor, patch)));
            prop_assert!(Tag(&Tag(&tag).respelt(&version)).names(&version));
        }

        #[test]
        fn any_two_tags_compare_both_ways(left in "[v0-9.é-]{0,12}", right in r"[v0-9.é-]{0,12}|\PC*") {
            prop_assert_eq!(Tag(&left).compare(Tag(&right)), Tag(&right).compare(Tag(&left)).map(Ordering::reverse));
            prop_assert!(!Tag(&right).respelt(&Version::new(1, 2, 3)).is_empty());
        }
    }
}
