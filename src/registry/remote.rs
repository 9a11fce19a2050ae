//! Manifests, blobs and tags from registries, by way of the cache.

use std::io::{Read, Seek};
use std::sync::OnceLock;

use anyhow::{Result, anyhow, bail, ensure};
use oci_client::Reference;
use reqwest::header::{CONTENT_TYPE, HeaderMap};

use super::cache::Cache;
use super::client::{Client, RepositoryRequest};
use super::digest;
use super::network::{DEFAULT_TAG, Network, full_name};
use super::store::{Store, read_manifest};
use super::tag_list::{self, TagPage};
use super::transport::{Download, header_text};
use super::unobtainable::Unobtainable;
use crate::limits;

/// The header in which a registry gives a manifest's digest.
const CONTENT_DIGEST: &str = "docker-content-digest";

/// A run's way to every registry.
pub struct Registries {
    pub network: Network,
    /// Made on first use, so that a run with no request loads no certificates.
    client: OnceLock<Result<Client>>,
}

impl Registries {
    pub fn new(network: Network) -> Self {
        Self {
            network,
            client: OnceLock::new(),
        }
    }

    /// Makes no request yet, but fails if the config does not allow the image's registry.
    pub fn open(&self, reference: &Reference) -> Result<RemoteImage<'_>> {
        Ok(RemoteImage {
            registries: self,
            reference: self.network.route(reference)?,
        })
    }

    fn client(&self) -> Result<&Client> {
        if self.network.is_offline {
            bail!(Unobtainable::Offline);
        }
        self.client
            .get_or_init(|| Client::new(&self.network))
            .as_ref()
            .map_err(|error| anyhow!("{error:#}"))
    }
}

/// An image in a registry, and the repository around it.
pub struct RemoteImage<'a> {
    registries: &'a Registries,
    /// After mirrors are applied.
    reference: Reference,
}

impl RemoteImage<'_> {
    /// The image's own manifest, once the registry has said that it still serves it.
    pub fn current_manifest(&self) -> Result<Vec<u8>> {
        // Only a manifest that is named by digest can come from the cache with no request.
        if !self.is_offline()
            && let Some(digest) = self.reference.digest()
            && let Some(cache) = self.cache()
            && cache.get(digest).is_some()
        {
            self.fetch(&RepositoryRequest::head(&format!("manifests/{digest}")))?;
        }
        self.manifest(None)
    }

    /// The manifest that a tag of the repository points at.
    pub fn tagged_manifest(&self, tag: &str) -> Result<Vec<u8>> {
        let path = format!("manifests/{tag}");
        if let Some(last_digest) = self.note(&path)
            && self.still_points_at(&path, &last_digest)?
        {
            return self.manifest(Some(&last_digest));
        }

        let download = self.fetch(&RepositoryRequest::get(&path, limits::MANIFEST_BYTES))?;
        let manifest = read_manifest(download.body)?;
        let digest = digest::of(&manifest);
        check_claimed_digest(&download.headers, &digest)?;
        if let Some(cache) = self.cache() {
            cache.put(&digest, manifest.as_slice());
        }
        self.put_note(&path, &digest);
        Ok(manifest)
    }

    /// Every tag of the repository.
    pub fn tags(&self) -> Result<Vec<String>> {
        if self.is_offline() {
            let note = self.note(tag_list::PATH).ok_or(Unobtainable::Offline)?;
            return Ok(note.lines().map(String::from).collect());
        }
        let tags = self.fetch_tags()?;
        self.put_note(tag_list::PATH, &tags.join("\n"));
        Ok(tags)
    }

    fn fetch_tags(&self) -> Result<Vec<String>> {
        let mut tags = Vec::new();
        let mut path = tag_list::PATH.to_owned();
        for _ in 0..limits::TAG_PAGES {
            let download = self.fetch(&RepositoryRequest::get(&path, limits::FILE_BYTES))?;
            let page = TagPage::read(download)?;
            tags.extend(page.tags);
            match page.next_path {
                Some(next_path) => path = next_path,
                None => return Ok(tags),
            }
        }
        bail!(
            "the tag list is over the limit of {} pages",
            limits::TAG_PAGES
        )
    }

    /// A tag may have moved, so the registry is asked. HEAD is used because Docker Hub does not
    /// count it against its limit on pulls.
    fn still_points_at(&self, tag_path: &str, digest: &str) -> Result<bool> {
        if self.is_offline() {
            return Ok(true);
        }
        match self.fetch(&RepositoryRequest::head(tag_path)) {
            Ok(download) => Ok(header_text(&download.headers, CONTENT_DIGEST) == digest),
            Err(error) if error.is::<Unobtainable>() => Err(error),
            // A registry that fails on HEAD may still answer GET.
            Err(_) => Ok(false),
        }
    }

    /// A manifest or a blob by its digest. `endpoint` is `manifests` or `blobs`.
    fn content(&self, endpoint: &str, digest: &str, limit: u64) -> Result<Box<dyn Read>> {
        // It is about to become part of a URL.
        digest::parse(digest)?;
        if let Some(cache) = self.cache()
            && let Some(file) = cache.get(digest)
        {
            return Ok(Box::new(file));
        }

        let path = format!("{endpoint}/{digest}");
        let request = RepositoryRequest::get(&path, limit).with_digest(digest);
        let mut body = self.fetch(&request)?.body;
        if let Some(cache) = self.cache() {
            cache.put(digest, &mut body);
            body.rewind()?;
        }
        Ok(Box::new(body))
    }

    fn fetch(&self, request: &RepositoryRequest) -> Result<Download> {
        self.registries.client()?.fetch(&self.reference, request)
    }

    fn is_offline(&self) -> bool {
        self.registries.network.is_offline
    }

    fn cache(&self) -> Option<&Cache> {
        self.registries.network.cache.as_ref()
    }

    /// What the cache remembers of the last answer to a path of this repository.
    fn note(&self, path: &str) -> Option<String> {
        self.cache()?.note(&self.note_key(path))
    }

    fn put_note(&self, path: &str, note: &str) {
        if let Some(cache) = self.cache() {
            cache.put_note(&self.note_key(path), note);
        }
    }

    fn note_key(&self, path: &str) -> String {
        format!("{}/{path}", full_name(&self.reference))
    }
}

impl Store for RemoteImage<'_> {
    fn manifest(&self, digest: Option<&str>) -> Result<Vec<u8>> {
        let Some(digest) = digest.or(self.reference.digest()) else {
            return self.tagged_manifest(self.reference.tag().unwrap_or(DEFAULT_TAG));
        };
        read_manifest(self.content("manifests", digest, limits::MANIFEST_BYTES)?)
    }

    fn blob(&self, digest: &str, limit: u64) -> Result<Box<dyn Read + '_>> {
        self.content("blobs", digest, limit)
    }
}

/// A manifest that was asked for by tag can only be checked against what the registry claims.
fn check_claimed_digest(headers: &HeaderMap, actual: &str) -> Result<()> {
    let claimed = header_text(headers, CONTENT_DIGEST);
    // A signed schema 1 manifest is hashed without its signatures.
    let is_signed = header_text(headers, CONTENT_TYPE).contains("prettyjws");
    if claimed.starts_with("sha256:") && !is_signed {
        ensure!(
            claimed == actual,
            "the manifest does not have the digest that the registry gives for it"
        );
    }
    Ok(())
}
