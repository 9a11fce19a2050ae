//! The flags that say which cluster a target is installed on, which several commands share.

use anyhow::{Result, ensure};

use crate::olm::Mode;
use crate::platform::{Distribution, Platform, Release};

#[derive(clap::Args)]
#[command(next_help_heading = "The cluster")]
pub struct ClusterArgs {
    /// Where the operator is installed [default: by --openshift-version, the profile, or the
    /// bundle's OpenShift range]
    #[arg(long, value_enum)]
    platform: Option<Distribution>,
    /// Judge against this Kubernetes, not the releases that a bundle claims, and render charts for it
    #[arg(long, value_name = "VERSION", value_parser = kubernetes_release)]
    kube_version: Option<KubeVersion>,
    /// Judge against this OpenShift, not the releases that a bundle claims, and render charts for it
    #[arg(long, value_name = "VERSION", value_parser = openshift_release)]
    openshift_version: Option<Release>,
}

#[derive(Clone, Copy)]
struct KubeVersion {
    release: Release,
    patch: u32,
}

fn kubernetes_release(text: &str) -> Result<KubeVersion, &'static str> {
    let release = Release::parse(text).filter(|release| release.0 == 1);
    let patch = text.split(['.', '-', '+']).nth(2);
    Ok(KubeVersion {
        release: release.ok_or("write it as 1.30")?,
        patch: patch.and_then(|digits| digits.parse().ok()).unwrap_or(0),
    })
}

fn openshift_release(text: &str) -> Result<Release, &'static str> {
    Release::parse(text)
        .filter(|release| release.0 >= 4)
        .ok_or("write it as 4.17")
}

/// `AllNamespaces` may be written `all`.
pub fn install_mode(typed: &str) -> Result<Mode, String> {
    let lower = typed.to_ascii_lowercase();
    let short = lower.trim_end_matches('s').trim_end_matches("namespace");
    let mut modes = Mode::EVERY.into_iter();
    let found = modes.find(|mode| {
        let name = mode.name().to_ascii_lowercase();
        name.starts_with(&format!("{short}namespace"))
    });
    found.ok_or_else(|| format!("choose from {}", itertools::join(Mode::EVERY, ", ")))
}

impl ClusterArgs {
    pub fn platform(&self) -> Result<Platform> {
        ensure!(
            self.platform != Some(Distribution::Kubernetes) || self.openshift_version.is_none(),
            "--openshift-version does not go with --platform kubernetes"
        );
        let platform = Platform {
            distribution: self.platform,
            kubernetes: self.kube_version.map(|version| version.release),
            kubernetes_patch: self.kube_version.map_or(0, |version| version.patch),
            openshift: self.openshift_version,
        };
        Ok(platform.or(self.openshift_version.map(|_| Distribution::OpenShift)))
    }
}
