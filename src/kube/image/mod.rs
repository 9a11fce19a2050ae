//! Image references.

mod grammar;

use super::Tag;
use crate::yaml::Node;

pub use grammar::ReferenceFault;

/// How much of a digest a message shows: the algorithm, and as many digits as `docker images` does.
const SHORT_DIGEST_LENGTH: usize = "sha256:".len() + 12;

/// A reference in a manifest, split into its parts however malformed they are.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    pub node: Node<'a>,
    /// With the registry's host, if the reference has one.
    pub repository: &'a str,
    pub tag: Option<Tag<'a>>,
    pub digest: Option<&'a str>,
}

impl<'a> Image<'a> {
    pub fn read(node: Node<'a>) -> Self {
        let parts = Parts::of(node.text().trim());
        Self {
            node,
            repository: parts.repository,
            tag: parts.tag.map(Tag),
            digest: parts.digest,
        }
    }

    /// The whole reference.
    pub fn text(&self) -> &'a str {
        self.node.text().trim()
    }

    /// The repository's last part, which survives a move to another registry.
    pub fn name(&self) -> &'a str {
        match self.repository.rsplit_once('/') {
            Some((_, name)) => name,
            None => self.repository,
        }
    }

    /// Whether both are images of one program. A mirror of a repository counts as that repository.
    pub fn shares_repository(&self, other: &Image) -> bool {
        self.name() == other.name()
    }

    /// What fixes the build without naming a release: a digest, or a tag such as a git commit.
    pub fn pin(&self) -> Option<&'a str> {
        if self.digest.is_some() {
            return self.digest;
        }
        let tag = self.tag?;
        if tag.has_version() || tag.is_floating() {
            return None;
        }
        Some(tag.text())
    }

    /// Whether a later pull may bring another build. No tag at all means `latest`.
    pub fn is_floating(&self) -> bool {
        self.digest.is_none() && self.tag.is_none_or(Tag::is_floating)
    }

    /// Whether the references alone prove that both are one build.
    pub fn is_same_build(&self, other: &Image) -> bool {
        // A runtime ignores the tag beside a digest.
        if self.digest.is_some() || other.digest.is_some() {
            return self.digest == other.digest;
        }
        self.shares_repository(other) && self.tag == other.tag
    }

    /// The tag, or the start of the digest, for a message.
    pub fn short(&self) -> &'a str {
        if let Some(tag) = self.tag {
            return tag.text();
        }
        match self.digest {
            Some(digest) => &digest[..digest.floor_char_boundary(SHORT_DIGEST_LENGTH)],
            None => "latest",
        }
    }

    /// Why a container runtime would refuse `reference`.
    pub fn fault(reference: &str) -> Option<ReferenceFault> {
        grammar::fault(reference)
    }
}

/// The parts of `REPOSITORY:TAG@DIGEST`.
struct Parts<'a> {
    repository: &'a str,
    tag: Option<&'a str>,
    digest: Option<&'a str>,
}

impl<'a> Parts<'a> {
    fn of(reference: &'a str) -> Self {
        let mut parts = Self {
            repository: reference,
            tag: None,
            digest: None,
        };
        if let Some((rest, digest)) = reference.split_once('@') {
            parts.repository = rest;
            parts.digest = Some(digest);
        }
        // A colon with a slash after it stands before the registry's port.
        if let Some((rest, tag)) = parts.repository.rsplit_once(':')
            && !tag.contains('/')
        {
            parts.repository = rest;
            parts.tag = Some(tag);
        }
        parts
    }
}
