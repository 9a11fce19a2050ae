//! Where the API server and etcd come from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::registry::Registries;
use crate::trial::image::Image;
use crate::trial::sandbox::{Sandbox, find_on_path};

/// envtest's name for a folder that has both programs.
const ASSETS: &str = "KUBEBUILDER_ASSETS";
/// The pair that kubeadm installs for this release.
const API_SERVER_IMAGE: &str = "registry.k8s.io/kube-apiserver:v1.34.3";
const ETCD_IMAGE: &str = "registry.k8s.io/etcd:3.6.5-0";

pub struct Programs {
    pub api_server: PathBuf,
    pub etcd: PathBuf,
}

impl Programs {
    pub fn find(sandbox: &Sandbox, registries: &Registries) -> Result<Self> {
        Ok(Self {
            api_server: find("kube-apiserver", API_SERVER_IMAGE, sandbox, registries)?,
            etcd: find("etcd", ETCD_IMAGE, sandbox, registries)?,
        })
    }
}

fn find(name: &str, image: &str, sandbox: &Sandbox, registries: &Registries) -> Result<PathBuf> {
    let in_assets = std::env::var_os(ASSETS).map(|folder| Path::new(&folder).join(name));
    if let Some(path) = in_assets.filter(|path| path.is_file()) {
        return sandbox.runnable(&path);
    }
    if let Some(path) = find_on_path(name) {
        return sandbox.runnable(&path);
    }
    pull(name, image, sandbox, registries).with_context(|| {
        format!("`{name}` is neither in {ASSETS} nor on PATH, and cannot be taken from {image}")
    })
}

fn pull(name: &str, image: &str, sandbox: &Sandbox, registries: &Registries) -> Result<PathBuf> {
    // A config may name a mirror, and so choose the program.
    anyhow::ensure!(
        sandbox.bubblewrap.is_some(),
        "what is pulled is run only in the sandbox"
    );
    let mut image = Image::pull(image, sandbox, registries)?;
    // Every trial of the run needs it.
    image.folder.disable_cleanup(true);
    let program = image.files.file(format!("/usr/local/bin/{name}"));
    program.context("the image does not have it")
}
