//! What an image tag says about a release.
//!
//! Tags are free text. The release 24.6.0 may be tagged `v24.6.0`, `24.06.0-ubi` or `24.6`, so a
//! tag is compared by the numbers in it.

mod number;
mod words;

use std::cmp::Ordering;

use itertools::Itertools;
use semver::Version;

use number::DottedNumber;
use words::Preview;

/// What follows the colon in an image reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag<'a>(pub &'a str);

/// How a tag's release relates to a bundle's version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Same,
    /// A development build or an earlier preview of that version.
    Unfinished,
    /// An earlier patch of the same minor release.
    PatchBehind,
    /// An earlier minor or major release.
    Behind,
    Ahead,
}

impl Standing {
    pub fn is_older(self) -> bool {
        matches!(self, Self::Unfinished | Self::PatchBehind | Self::Behind)
    }
}

/// A version's major, minor and patch numbers, which the previews and rebuilds of a release share.
pub fn numbers(version: &Version) -> [u64; 3] {
    [version.major, version.minor, version.patch]
}

impl<'a> Tag<'a> {
    pub fn text(self) -> &'a str {
        self.0
    }

    pub fn has_version(self) -> bool {
        self.first_number().is_some()
    }

    /// The first whole MAJOR.MINOR.PATCH in it.
    pub fn release(self) -> Option<[u64; 3]> {
        self.dotted_numbers()
            .find_map(|number| number.parts.first_chunk().copied())
    }

    /// `None` for a tag with no version in it.
    pub fn standing(self, version: &Version) -> Option<Standing> {
        let number = self.number_for(version)?;
        let is_same_minor = number.compare(&[version.major, version.minor]).is_eq();
        let standing = match number.compare(&numbers(version)) {
            Ordering::Equal if is_unfinished(self.after(&number), version) => Standing::Unfinished,
            Ordering::Equal => Standing::Same,
            Ordering::Greater => Standing::Ahead,
            Ordering::Less if is_same_minor => Standing::PatchBehind,
            Ordering::Less => Standing::Behind,
        };
        Some(standing)
    }

    /// Whether it is a tag of `version`, however it is spelt.
    pub fn names(self, version: &Version) -> bool {
        self.standing(version) == Some(Standing::Same)
    }

    /// Whether it is a tag of something that came before `version`.
    pub fn is_older_than(self, version: &Version) -> bool {
        self.standing(version).is_some_and(Standing::is_older)
    }

    /// The order of two tags' releases. They are equal when they share any version number, and
    /// have no order when either has none.
    pub fn compare(self, other: Tag) -> Option<Ordering> {
        if self.shares_number(other) {
            return Some(Ordering::Equal);
        }
        let ours = self.first_number()?;
        let theirs = other.first_number()?;
        Some(ours.compare(&theirs.parts))
    }

    /// Whether two tags differ only in their numbers. One repository may hold several programs,
    /// which a word in the tag tells apart.
    pub fn is_spelt_like(self, other: Tag) -> bool {
        self.letters().eq(other.letters())
    }

    /// Whether it is the kind of tag that is moved from build to build.
    pub fn is_floating(self) -> bool {
        let text = self.text();
        if words::has_commit(text) {
            return false;
        }
        if words::says_latest(text) || !text.contains(|c: char| c.is_ascii_digit()) {
            return true;
        }
        // `main-ubi9` moves. `1.2.3-stable` and `nightly-2024` do not.
        words::says_moving(text) && !self.has_version() && !words::has_build_number(text)
    }

    /// This tag as it would be spelt for `version`.
    pub fn respelt(self, version: &Version) -> String {
        let Some(number) = self.number_for(version) else {
            // A tag cannot hold a `+`.
            return version.to_string().replace('+', "-");
        };
        let prefix = &self.text()[..number.range.start];
        let old_parts = self.text()[number.range.clone()].split('.');
        let new_number = std::iter::zip(old_parts, numbers(version))
            .map(|(old, new)| padded_like(old, new))
            .join(".");
        let suffix = respelt_suffix(self.after(&number), version);
        format!("{prefix}{new_number}{suffix}")
    }

    fn dotted_numbers(self) -> impl Iterator<Item = DottedNumber> + use<'a> {
        DottedNumber::all_in(self.text())
    }

    fn first_number(self) -> Option<DottedNumber> {
        self.dotted_numbers().next()
    }

    /// A tag such as `9.1.0-1.6.0` holds the versions of two things. If either is `version`, that
    /// is the one to go by.
    fn number_for(self, version: &Version) -> Option<DottedNumber> {
        self.dotted_numbers()
            .find(|number| number.compare(&numbers(version)).is_eq())
            .or_else(|| self.first_number())
    }

    fn shares_number(self, other: Tag) -> bool {
        self.dotted_numbers().any(|ours| {
            other
                .dotted_numbers()
                .any(|theirs| ours.compare(&theirs.parts).is_eq())
        })
    }

    fn after(self, number: &DottedNumber) -> &'a str {
        &self.text()[number.range.end..]
    }

    /// Without the `v` that may stand before a version.
    fn letters(self) -> impl Iterator<Item = char> {
        let text = self.text().trim_start_matches('v');
        text.chars().filter(|c| c.is_alphabetic())
    }
}

/// Whether a tag with the numbers of `version`, followed by `suffix`, was built before it.
fn is_unfinished(suffix: &str, version: &Version) -> bool {
    let tagged = Preview::read(suffix);
    if version.pre.is_empty() {
        return tagged.is_some() || words::says_development(suffix);
    }
    match (tagged, Preview::read(&version.pre)) {
        (Some(tagged), Some(released)) => tagged < released,
        _ => false,
    }
}

/// `new` with leading zeros, if `old` has them.
fn padded_like(old: &str, new: u64) -> String {
    let width = if old.starts_with('0') { old.len() } else { 1 };
    format!("{new:0width$}")
}

/// A suffix that names a variant, such as `-ubi`, is kept. One that names a stage is replaced.
fn respelt_suffix(suffix: &str, version: &Version) -> String {
    let names_stage = Preview::read(suffix).is_some()
        || words::says_development(suffix)
        || words::says_latest(suffix);
    if !names_stage {
        suffix.to_owned()
    } else if version.pre.is_empty() {
        String::new()
    } else {
        format!("-{}", version.pre)
    }
}

#[cfg(test)]
mod tests;
