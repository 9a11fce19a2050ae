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

#[test]
fn respelling_keeps_the_words_and_padding_but_not_the_stage() {
    for (tag, version, expected) in [
        ("v1.0.0-ubi", "1.1.0", "v1.1.0-ubi"),
        ("24.06.0", "25.1.0", "25.01.0"),
        ("1.2.0-SNAPSHOT", "1.2.0", "1.2.0"),
        ("1.2.0-rc.1", "1.2.0-rc.2", "1.2.0-rc.2"),
        ("main", "1.2.0+7", "1.2.0-7"),
    ] {
        assert_eq!(Tag(tag).respelt(&version.parse().unwrap()), expected);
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
    fn any_two_tags_compare_both_ways(
        left in "[v0-9.é-]{0,12}",
        right in r"[v0-9.é-]{0,12}|\PC*",
    ) {
        let forwards = Tag(&left).compare(Tag(&right));
        let backwards = Tag(&right).compare(Tag(&left));
        prop_assert_eq!(forwards, backwards.map(Ordering::reverse));
    }

    #[test]
    fn any_tag_can_be_respelt(tag in r"[v0-9.é-]{0,12}|\PC*") {
        prop_assert!(!Tag(&tag).respelt(&Version::new(1, 2, 3)).is_empty());
    }
}
