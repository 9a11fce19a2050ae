//! Image references.

use std::sync::LazyLock;

use regex::Regex;

use super::Tag;
use crate::yaml::Node;

/// A reference split into its parts, however malformed they are.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    pub node: Node<'a>,
    pub repository: &'a str,
    pub tag: Option<Tag<'a>>,
    pub digest: Option<&'a str>,
}

impl<'a> Image<'a> {
    pub fn read(node: Node<'a>) -> Self {
        let (repository, tag, digest) = split(node.text().trim());
        Self {
            node,
            repository,
            tag: tag.map(Tag),
            digest,
        }
    }

    pub fn text(&self) -> &'a str {
        self.node.text().trim()
    }

    /// The repository's last part, which survives a move to another registry.
    pub fn name(&self) -> &'a str {
        self.repository
            .rsplit('/')
            .next()
            .unwrap_or(self.repository)
    }

    pub fn shares_repository(&self, other: &Image) -> bool {
        self.name() == other.name()
    }

    /// What fixes the build without naming a release: a digest, or a tag such as a git commit.
    pub fn pin(&self) -> Option<&'a str> {
        self.digest.or(self
            .tag
            .filter(|tag| !tag.has_version() && !tag.is_floating())
            .map(|tag| tag.0))
    }

    pub fn is_floating(&self) -> bool {
        self.digest.is_none() && self.tag.is_none_or(Tag::is_floating)
    }

    pub fn is_same_build(&self, other: &Image) -> bool {
        match (self.digest, other.digest) {
            (Some(digest), Some(other)) => digest == other,
            _ => {
                self.shares_repository(other)
                    && self.tag == other.tag
                    && self.digest == other.digest
            }
        }
    }

    /// The tag, or the start of the digest.
    pub fn short(&self) -> &'a str {
        let digest = self
            .digest
            .map(|digest| &digest[..digest.floor_char_boundary("sha256:".len() + 12)]);
        self.tag.map(|tag| tag.0).or(digest).unwrap_or("latest")
    }

    /// Why a container runtime would refuse `reference`, by the grammar of the distribution project.
    pub fn fault(reference: &str) -> Option<ReferenceFault> {
        static GRAMMAR: LazyLock<[Regex; 4]> = LazyLock::new(|| {
            let (part, label) = (
                r"[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*",
                "[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?",
            );
            [
                format!(r"({label}(\.{label})*|\[[0-9a-fA-F:]+\])(:[0-9]+)?"),
                format!("{part}(/{part})*"),
                "[a-zA-Z0-9_][a-zA-Z0-9_.-]*".to_owned(),
                "sha(256|384|512):[0-9a-f]+".to_owned(),
            ]
            .map(|pattern| Regex::new(&format!("^({pattern})$")).expect("the pattern is valid"))
        });
        let [host, path, tag_grammar, digest_grammar] = &*GRAMMAR;
        let (repository, tag, digest) = split(reference);
        let has_host = |(first, rest)| host.is_match(first) && path.is_match(rest);
        let is_whole =
            |digest: &str| digest[3..6].parse() == Ok((digest.len() - "sha256:".len()) * 4);
        if reference.is_empty() {
            Some(ReferenceFault::Empty)
        } else if reference.contains(char::is_whitespace) {
            Some(ReferenceFault::WhiteSpace)
        } else if reference.contains("://") {
            Some(ReferenceFault::Scheme)
        } else if reference.contains(['$', '{', '<']) {
            Some(ReferenceFault::Placeholder)
        } else if digest.is_some_and(|digest| !digest_grammar.is_match(digest) || !is_whole(digest))
        {
            Some(ReferenceFault::Digest)
        } else if tag.is_some_and(|tag| tag.len() > 128 || !tag_grammar.is_match(tag)) {
            Some(ReferenceFault::Tag)
        } else if repository.len() > 255
            || !path.is_match(repository) && !repository.split_once('/').is_some_and(has_host)
        {
            Some(ReferenceFault::Repository)
        } else {
            None
        }
    }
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
    /// The name of its [`Cause`](super::Cause).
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

fn split(reference: &str) -> (&str, Option<&str>, Option<&str>) {
    let (name, digest) = reference
        .split_once('@')
        .map_or((reference, None), |(name, digest)| (name, Some(digest)));
    match name.rsplit_once(':') {
        Some((repository, tag)) if !tag.contains('/') => (repository, Some(tag), digest),
        _ => (name, None, digest),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_reference_grammar() {
        let digest = format!("sha256:{}", "a".repeat(64));
        for valid in [
            "a",
            "Host.example:5000/a/b__c:V1_2",
            "[::1]:5000/a",
            &format!("a:1@{digest}"),
        ] {
            assert_eq!(Image::fault(valid), None, "{valid}");
        }
        let doubled = format!("a@sha256:{digest}");
        for invalid in [
            "",
            "a ",
            "A",
            "a/B",
            "a//b",
            "a:",
            "a:1:2",
            "a:1+2",
            "a@sha256:abc",
            "a@b",
            "a:${X}",
            &doubled,
        ] {
            assert!(Image::fault(invalid).is_some(), "{invalid}");
        }
    }
}
