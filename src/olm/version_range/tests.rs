use proptest::prelude::*;
use semver::Version;

use super::VersionRange;

fn holds(range: &str, version: &str) -> bool {
    let range = VersionRange::parse(range).unwrap();
    range.contains(&version.parse().unwrap())
}

#[test]
fn follows_olm_and_not_cargo() {
    assert!(holds(">=1.0.0 <2.0.0", "2.0.0-rc.1"));
    assert!(!holds(">= 1.0.0  < 2.0.0", "2.0.0"));
    assert!(!holds("1.0.0", "1.0.1"));
    assert!(holds("1.0.0", "1.0.0+build"));
    assert!(!holds("<1.0.0 || >2.0.0 !2.1.0", "2.1.0"));
    assert!(!holds("1.0.0 - 2.0.0", "1.5.0"));
}

#[test]
fn a_wildcard_stands_for_every_version_that_it_matches() {
    assert!(holds(">=1.2.x <=1.3.x", "1.3.9"));
    assert!(!holds(">1.x", "1.9.0"));
    assert!(holds(">1.x", "2.0.0"));
    assert!(holds("1.2.x", "1.2.7"));
    assert!(!holds("1.2.x", "1.3.0"));
    assert!(!holds("<1.2.x", "1.2.0"));
}

#[test]
fn a_malformed_range_is_refused_with_its_cause() {
    for (range, cause) in [
        ("", "range-condition-absent"),
        ("*", "range-condition-absent"),
        ("1.0.0 ||", "range-condition-absent"),
        ("latest", "range-version-absent"),
        ("^1.0.0", "range-operator-unknown"),
        ("~1.0.0", "range-operator-unknown"),
        (">=v1.0.0", "range-version-with-v"),
        (">=1.0", "range-version-malformed"),
        (">=1.0.0, <2.0.0", "range-version-malformed"),
        (">1.0.0<2.0.0", "range-version-malformed"),
    ] {
        let error = VersionRange::parse(range).unwrap_err();
        assert_eq!(error.cause.name, cause, "{range}");
    }
}

/// Ranges of up to four conditions on the versions 1.0.0 to 1.4.0.
const SMALL_RANGE: &str = r"([<>!]?=?1\.[0-4]\.0 (\|\| )?){0,3}>1\.[0-4]\.0";

/// Text of the characters that ranges are made of, and one that is not ASCII.
const NOISE: &str = "[0-9x.<>=!| é-]{0,16}";

/// The three numbers of a version, so small that two versions often share some.
fn small_numbers() -> impl Strategy<Value = [u64; 3]> {
    [0..3u64, 0..3, 0..3]
}

fn version_of([major, minor, patch]: [u64; 3]) -> Version {
    Version::new(major, minor, patch)
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_match_lies_within_the_bounds(text in SMALL_RANGE) {
        let sorted: Vec<_> = (0..5).map(|minor| Version::new(1, minor, 0)).collect();
        let range = VersionRange::parse(&text).unwrap();
        for (at, version) in sorted.iter().enumerate() {
            if range.contains(version) {
                let mut bounds = range.bounds(&sorted, |version| Some(version));
                prop_assert!(bounds.any(|part| part.contains(&at)), "{version}");
            }
        }
    }

    #[test]
    fn versions_compare_as_their_numbers_do(bound in small_numbers(), tried in small_numbers()) {
        let range = VersionRange::parse(&format!(">={}", version_of(bound))).unwrap();
        prop_assert_eq!(range.contains(&version_of(tried)), tried >= bound);
    }

    #[test]
    fn a_further_alternative_takes_no_version_away(numbers in small_numbers(), noise in NOISE) {
        let version = version_of(numbers);
        match VersionRange::parse(&format!("{version} || {noise}")) {
            Ok(widened) => prop_assert!(widened.contains(&version)),
            Err(_) => prop_assert!(VersionRange::parse(&noise).is_err()),
        }
    }
}
