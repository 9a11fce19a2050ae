//! What the words of a tag say. No standard governs them, so the lists here are of common usage.

/// Names of branches and of channels, which move from build to build.
const MOVING_WORDS: &[&str] = &[
    "master", "main", "head", "trunk", "nightly", "canary", "edge", "stable",
];
const DEVELOPMENT_WORDS: &[&str] = &["snapshot", "dev", "devel", "nightly", "dirty"];
/// In the order that a release passes through them. `m` is a milestone, and `cr` a candidate.
const PREVIEW_STAGES: &[&str] = &["m", "alpha", "beta", "pre", "preview", "cr", "rc"];
/// By default, git abbreviates a commit to no fewer hex digits than this.
const SHORTEST_COMMIT: usize = 7;

/// A step on the way to a release, such as `rc.2`. An earlier step is the lesser.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Preview {
    /// An index into [`PREVIEW_STAGES`].
    stage: usize,
    count: u64,
}

impl Preview {
    /// Reads what follows a version, such as `-rc.2` or `.Beta1`.
    pub fn read(suffix: &str) -> Option<Self> {
        let suffix = suffix.trim_start_matches(['-', '_', '.']);
        let word_end = suffix
            .find(|c: char| !c.is_ascii_alphabetic())
            .unwrap_or(suffix.len());
        let (word, rest) = suffix.split_at(word_end);
        let stage = PREVIEW_STAGES
            .iter()
            .position(|stage| word.eq_ignore_ascii_case(stage))?;
        let count = words(rest).find(|word| !word.is_empty());
        Some(Self {
            stage,
            count: count.and_then(|count| count.parse().ok()).unwrap_or(0),
        })
    }
}

pub fn says_latest(text: &str) -> bool {
    has_word(text, &["latest"])
}

pub fn says_moving(text: &str) -> bool {
    has_word(text, MOVING_WORDS)
}

pub fn says_development(text: &str) -> bool {
    has_word(text, DEVELOPMENT_WORDS)
}

pub fn has_commit(text: &str) -> bool {
    words(text).any(is_commit)
}

pub fn has_build_number(text: &str) -> bool {
    words(text).any(|word| word.parse::<u64>().is_ok())
}

fn is_commit(word: &str) -> bool {
    // `git describe` puts a `g` before the hash.
    let hash = word.strip_prefix('g').unwrap_or(word);
    hash.len() >= SHORTEST_COMMIT && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn has_word(text: &str, list: &[&str]) -> bool {
    words(text).any(|word| list.iter().any(|listed| word.eq_ignore_ascii_case(listed)))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(['-', '_', '.', '+'])
}
