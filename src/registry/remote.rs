//! Manifests, blobs and tags from registries, by way of the cache.

use std::io::{Read, Seek};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail};
use oci_client::Reference;
use reqwest::Method;
use serde::Deserialize;

use super::http::{Answer, Clients, Request};
use super::{Cache, Network, Refusal, Store, digest};
use crate::limits;
use crate::system::disk::read_limited;

pub struct Registries {
    pub network: Network,
    clients: OnceLock<Result<Clients>>,
}

impl Registries {
    pub fn new(network: Network) -> Self {
        Self {
            network,
            clients: OnceLock::new(),
        }
    }

    pub fn open(&self, reference: &Reference) -> Result<Remote<'_>> {
        Ok(Remote {
            registries: self,
            reference: self.network.route(reference)?,
        })
    }
}

pub struct Remote<'a> {
    registries: &'a Registries,
    reference: Reference,
}

#[derive(Deserialize)]
struct TagPage {
    tags: Option<Vec<String>>,
}

impl Remote<'_> {
    fn cache(&self) -> Option<&Cache> {
        self.registries.network.cache.as_ref()
    }

    fn question(&self, path: &str) -> String {
        format!(
            "{}/{}/{path}",
            self.reference.registry(),
            self.reference.repository()
        )
    }

    fn fetch(
        &self,
        method: Method,
        path: &str,
        digest: Option<&str>,
        limit: u64,
    ) -> Result<Answer> {
        let Registries { network, clients } = self.registries;
        if network.is_offline {
            bail!(Refusal::Offline);
        }
        let clients = clients
            .get_or_init(|| Clients::new(network))
            .as_ref()
            .map_err(|error| anyhow!("{error:#}"))?;
        clients.fetch(
            &self.reference,
            &Request {
                method,
                path,
                digest,
                limit,
            },
        )
    }

    fn content(&self, kind: &str, wanted: &str, limit: u64) -> Result<Box<dyn Read>> {
        digest::split(wanted)?;
        if let Some(file) = self.cache().and_then(|cache| cache.get(wanted)) {
            return Ok(Box::new(file));
        }
        let mut body = self
            .fetch(
                Method::GET,
                &format!("{kind}/{wanted}"),
                Some(wanted),
                limit,
            )?
            .body;
        self.cache().inspect(|cache| cache.put(wanted, &mut body));
        body.rewind()?;
        Ok(Box::new(body))
    }

    /// A tag may have moved, so the registry is always asked. HEAD costs nothing against a limit on pulls.
    pub fn tagged(&self, tag: &str) -> Result<Vec<u8>> {
        let path = format!("manifests/{tag}");
        if let Some(known) = self
            .cache()
            .and_then(|cache| cache.note(&self.question(&path)))
        {
            let is_current = match self.fetch(Method::HEAD, &path, None, 0) {
                Ok(answer) => answer.header("docker-content-digest") == known,
                Err(_) if self.registries.network.is_offline => true,
                Err(error) if error.is::<Refusal>() => return Err(error),
                Err(_) => false,
            };
            if is_current {
                return self.manifest(Some(&known));
            }
        }
        let mut answer = self.fetch(Method::GET, &path, None, limits::MANIFEST_BYTES)?;
        let bytes = read_limited(&mut answer.body, 0, limits::MANIFEST_BYTES, "the manifest")?;
        let (found, claimed) = (digest::of(&bytes)?, answer.header("docker-content-digest"));
        // A signed schema 1 manifest is hashed without its signatures.
        if claimed.starts_with("sha256:")
            && claimed != found
            && !answer.header("content-type").contains("prettyjws")
        {
            bail!("the manifest does not have the digest that the registry gives for it");
        }
        if let Some(cache) = self.cache() {
            cache.put(&found, &bytes[..]);
            cache.put_note(&self.question(&path), &found);
        }
        Ok(bytes)
    }

    /// The image's own manifest, once the registry has said that it still serves it.
    pub fn current_manifest(&self) -> Result<Vec<u8>> {
        let is_cached = |wanted: &&str| {
            self.cache()
                .is_some_and(|cache| cache.get(wanted).is_some())
        };
        if let Some(wanted) = self
            .reference
            .digest()
            .filter(is_cached)
            .filter(|_| !self.registries.network.is_offline)
        {
            self.fetch(Method::HEAD, &format!("manifests/{wanted}"), None, 0)?;
        }
        self.manifest(None)
    }

    pub fn tags(&self) -> Result<Vec<String>> {
        let (mut tags, mut path) = (Vec::new(), "tags/list".to_owned());
        let question = self.question(&path);
        if self.registries.network.is_offline {
            let known = self
                .cache()
                .and_then(|cache| cache.note(&question))
                .ok_or(Refusal::Offline)?;
            return Ok(known.lines().map(String::from).collect());
        }
        for _ in 0..limits::TAG_PAGES {
            let mut answer = self.fetch(Method::GET, &path, None, limits::FILE_BYTES)?;
            let page: TagPage = serde_json::from_reader(std::io::BufReader::new(&mut answer.body))
                .context("the tag list is malformed")?;
            let is_tag = |tag: &String| {
                !tag.starts_with('.')
                    && tag
                        .bytes()
                        .all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
            };
            tags.extend(page.tags.into_iter().flatten().filter(is_tag));
            let next = answer
                .header("link")
                .split('<')
                .filter_map(|link| link.split_once('>'))
                .find(|(_, relation)| relation.contains("next"));
            let Some((next, _)) = next else {
                self.cache()
                    .inspect(|cache| cache.put_note(&question, &tags.join("\n")));
                return Ok(tags);
            };
            path = if next.starts_with('?') {
                format!("tags/list{next}")
            } else {
                next.to_owned()
            };
        }
        bail!(
            "the tag list is over the limit of {} pages",
            limits::TAG_PAGES
        )
    }
}

impl Store for Remote<'_> {
    fn manifest(&self, digest: Option<&str>) -> Result<Vec<u8>> {
        match digest.or(self.reference.digest()) {
            Some(wanted) => Ok(read_limited(
                self.content("manifests", wanted, limits::MANIFEST_BYTES)?,
                0,
                limits::MANIFEST_BYTES,
                "the manifest",
            )?),
            None => self.tagged(self.reference.tag().unwrap_or("latest")),
        }
    }

    fn blob(&self, digest: &str, limit: u64) -> Result<Box<dyn Read + '_>> {
        self.content("blobs", digest, limit)
    }
}
