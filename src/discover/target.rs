//! Tells a path from an image reference.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use oci_client::Reference;

use crate::kube::Image;
use crate::yaml::is_manifest_name;

pub enum Target {
    Stdin,
    Path(PathBuf),
    Image(Reference),
}

impl Target {
    pub fn parse(typed: &str) -> Result<Self> {
        if typed == "-" {
            return Ok(Self::Stdin);
        }
        let on_disk = ["oci:", "oci-archive:", "docker-archive:"]
            .iter()
            .find_map(|transport| typed.strip_prefix(transport));
        if let Some(path) = on_disk {
            anyhow::ensure!(Path::new(path).exists(), "no such path");
            return Ok(Self::Path(path.into()));
        }
        let forced = typed.strip_prefix("docker://");
        if forced.is_none() {
            match Path::new(typed).try_exists() {
                Ok(true) => return Ok(Self::Path(typed.into())),
                _ if looks_like_image(typed) => {}
                Ok(false) => bail!(
                    "no such path (for an image, give its registry or tag, or start with docker://)"
                ),
                Err(error) => bail!(error),
            }
        }
        let reference = forced.unwrap_or(typed);
        if let Some(fault) = Image::fault(reference) {
            bail!("no such path, and not an image reference: {fault}");
        }
        Ok(Self::Image(reference.parse()?))
    }

    /// `typed` without a password that was put into it as into a URL.
    pub fn redacted(typed: &str) -> String {
        let (scheme, rest) = typed.split_at(typed.find("://").map_or(0, |at| at + 3));
        match rest
            .rsplit_once('@')
            .filter(|(user, host)| user.contains(':') && host.contains('/'))
        {
            Some((_, host)) => format!("{scheme}***@{host}"),
            None => typed.to_owned(),
        }
    }
}

/// A mistyped path must not end in a network error, so an image has to show a registry, a tag or a digest.
fn looks_like_image(typed: &str) -> bool {
    let (first, rest) = typed.split_once('/').unwrap_or((typed, ""));
    let is_local =
        typed.starts_with(['.', '/', '~']) || is_manifest_name(typed) || typed.ends_with('/');
    let has_host = !rest.is_empty()
        && (first == "localhost"
            || first.contains('.') && !first.ends_with(|c: char| c.is_ascii_digit()));
    !is_local && (typed.contains(':') || has_host && !Path::new(first).exists())
}
