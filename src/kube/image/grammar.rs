//! Which image references are well formed, after `regexp.go` and `reference.go` in
//! distribution/reference, the parser that container runtimes use.

use std::sync::LazyLock;

use regex::Regex;

use super::Parts;

const LONGEST_TAG: usize = 128;
const LONGEST_REPOSITORY: usize = 255;

/// A domain name or an IPv6 address in brackets, and perhaps a port.
static HOST: LazyLock<Regex> = LazyLock::new(|| {
    let label = "[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?";
    matching_whole(&format!(
        r"({label}(\.{label})*|\[[0-9a-fA-F:]+\])(:[0-9]+)?"
    ))
});

/// The part of a repository that follows its host.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let component = r"[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*";
    matching_whole(&format!("{component}(/{component})*"))
});

static TAG: LazyLock<Regex> = LazyLock::new(|| matching_whole("[a-zA-Z0-9_][a-zA-Z0-9_.-]*"));

fn matching_whole(pattern: &str) -> Regex {
    Regex::new(&format!("^({pattern})$")).expect("the pattern is valid")
}

/// Why a container runtime would refuse an image reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceFault {
    Empty,
    WhiteSpace,
    Scheme,
    Placeholder,
    Digest,
    Tag,
    Repository,
}

impl ReferenceFault {
    /// The name of its [`Cause`](crate::kube::Cause).
    pub fn name(self) -> &'static str {
        match self {
            Self::Empty => "reference-empty",
            Self::WhiteSpace => "reference-white-space",
            Self::Scheme => "reference-scheme",
            Self::Placeholder => "reference-placeholder",
            Self::Digest => "reference-digest",
            Self::Tag => "reference-tag",
            Self::Repository => "reference-repository",
        }
    }
}

impl std::fmt::Display for ReferenceFault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Empty => "it is empty",
            Self::WhiteSpace => "it holds white space",
            Self::Scheme => "it starts with a URL scheme",
            Self::Placeholder => "it holds a placeholder that was never filled in",
            Self::Digest => "its digest is not `sha256:` and 64 lower-case hex digits",
            Self::Tag => "its tag is not 1 to 128 letters, digits, `_`, `.` and `-`",
            Self::Repository => {
                "its repository is not lower-case letters, digits and single separators"
            }
        })
    }
}

pub fn fault(reference: &str) -> Option<ReferenceFault> {
    // The grammar refuses these too, but the common slips deserve words of their own.
    if reference.is_empty() {
        return Some(ReferenceFault::Empty);
    }
    if reference.contains(char::is_whitespace) {
        return Some(ReferenceFault::WhiteSpace);
    }
    if reference.contains("://") {
        return Some(ReferenceFault::Scheme);
    }
    if reference.contains(['$', '{', '<']) {
        return Some(ReferenceFault::Placeholder);
    }

    let parts = Parts::of(reference);
    if parts.digest.is_some_and(|digest| !is_digest(digest)) {
        return Some(ReferenceFault::Digest);
    }
    if parts.tag.is_some_and(|tag| !is_tag(tag)) {
        return Some(ReferenceFault::Tag);
    }
    if !is_repository(parts.repository) {
        return Some(ReferenceFault::Repository);
    }
    None
}

fn is_digest(digest: &str) -> bool {
    let Some((algorithm, hex)) = digest.split_once(':') else {
        return false;
    };
    let hex_digits = match algorithm {
        "sha256" => 64,
        "sha384" => 96,
        "sha512" => 128,
        _ => return false,
    };
    hex.len() == hex_digits && hex.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
}

fn is_tag(tag: &str) -> bool {
    tag.len() <= LONGEST_TAG && TAG.is_match(tag)
}

fn is_repository(repository: &str) -> bool {
    if repository.len() > LONGEST_REPOSITORY {
        return false;
    }
    // The host may be left out.
    if PATH.is_match(repository) {
        return true;
    }
    repository
        .split_once('/')
        .is_some_and(|(host, path)| HOST.is_match(host) && PATH.is_match(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_well_formed_reference_has_no_fault() {
        for reference in [
            "a",
            "Host.example:5000/a/b__c:V1_2",
            "[::1]:5000/a",
            &format!("a:1@sha256:{}", "a".repeat(64)),
            &format!("a@sha512:{}", "0".repeat(128)),
        ] {
            assert_eq!(fault(reference), None, "{reference}");
        }
    }

    #[test]
    fn a_malformed_reference_is_refused_with_its_cause() {
        let doubled_algorithm = format!("a@sha256:sha256:{}", "a".repeat(64));
        let upper_case_digest = format!("a@sha256:{}", "A".repeat(64));
        let long_tag = format!("a:{}", "1".repeat(LONGEST_TAG + 1));
        for (reference, cause) in [
            ("", ReferenceFault::Empty),
            ("a ", ReferenceFault::WhiteSpace),
            ("https://a", ReferenceFault::Scheme),
            ("a:${X}", ReferenceFault::Placeholder),
            ("a@sha256:abc", ReferenceFault::Digest),
            ("a@b", ReferenceFault::Digest),
            (&doubled_algorithm, ReferenceFault::Digest),
            (&upper_case_digest, ReferenceFault::Digest),
            ("a:", ReferenceFault::Tag),
            ("a:1+2", ReferenceFault::Tag),
            (&long_tag, ReferenceFault::Tag),
            ("A", ReferenceFault::Repository),
            ("a/B", ReferenceFault::Repository),
            ("a//b", ReferenceFault::Repository),
            ("a:1:2", ReferenceFault::Repository),
        ] {
            assert_eq!(fault(reference), Some(cause), "{reference}");
        }
    }
}
