//! Tells a path from an image reference.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use oci_client::Reference;

use crate::kube::Image;
use crate::yaml::is_manifest_name;

pub enum Target {
    Stdin,
    Path(PathBuf),
    Image(Reference),
}

/// How skopeo and podman name an image on disk.
const TRANSPORTS_ON_DISK: [&str; 3] = ["oci:", "oci-archive:", "docker-archive:"];

impl Target {
    pub fn parse(typed: &str) -> Result<Self> {
        if typed == "-" {
            return Ok(Self::Stdin);
        }
        if let Some(path) = TRANSPORTS_ON_DISK
            .iter()
            .find_map(|transport| typed.strip_prefix(transport))
        {
            ensure!(Path::new(path).exists(), "no such path");
            return Ok(Self::Path(path.into()));
        }
        if let Some(reference) = typed.strip_prefix("docker://") {
            return Self::image(reference);
        }
        match Path::new(typed).try_exists() {
            Ok(true) => Ok(Self::Path(typed.into())),
            _ if looks_like_image(typed) => Self::image(typed),
            Ok(false) => bail!(
                "no such path (for an image, give its registry or tag, or start with docker://)"
            ),
            Err(error) => bail!(error),
        }
    }

    fn image(reference: &str) -> Result<Self> {
        if let Some(fault) = Image::fault(reference) {
            bail!("no such path, and not an image reference: {fault}");
        }
        Ok(Self::Image(reference.parse()?))
    }

    /// `typed` without a password that was put into it as into a URL.
    pub fn redacted(typed: &str) -> String {
        let after_scheme = typed.find("://").map_or(0, |at| at + "://".len());
        let (scheme, rest) = typed.split_at(after_scheme);
        match rest.rsplit_once('@') {
            Some((login, host)) if login.contains(':') && host.contains('/') => {
                format!("{scheme}***@{host}")
            }
            _ => typed.to_owned(),
        }
    }
}

/// A mistyped path must not end in a network error, so an image has to show a registry, a tag or a
/// digest.
fn looks_like_image(typed: &str) -> bool {
    if typed.starts_with(['.', '/', '~']) || typed.ends_with('/') || is_manifest_name(typed) {
        return false;
    }
    if typed.contains(':') {
        return true;
    }
    let Some((first, _)) = typed.split_once('/') else {
        return false;
    };
    // `1.2.0/manifests` has a dot too, and no host name ends in a digit.
    let is_host = first == "localhost"
        || (first.contains('.') && !first.ends_with(|c: char| c.is_ascii_digit()));
    is_host && !Path::new(first).exists()
}
