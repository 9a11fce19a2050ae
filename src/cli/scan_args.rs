//! The flags that say what a scan reads, and which rules it runs.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use crate::Scan;
use crate::load::ReadOptions;
use crate::platform::{Platform, Release};
use crate::rules::{self, Profile, Rule};
use crate::scan::Selection;
use crate::scan::config::Config;

#[derive(clap::Args)]
pub struct ScanArgs {
    /// A bundle, package, repository, catalog, chart or manifests; an image or an archive of one; or - for standard input
    #[arg(value_name = "TARGET")]
    pub targets: Vec<String>,
    /// The version that the target upgrades from, when it does not lie beside it
    #[arg(long, value_name = "TARGET")]
    previous: Option<String>,
    /// Check only what has changed since the work tree left this branch or commit
    #[arg(long, value_name = "GIT_REF")]
    since: Option<String>,
    /// Check only these packages
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    package: Vec<String>,
    /// Check only the bundles in these channels
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    channel: Vec<String>,
    /// Check only the heads of channels
    #[arg(long)]
    heads: bool,
    /// Pull the bundles that a catalog on disk names and does not hold
    #[arg(long)]
    pull: bool,
    /// Ask registries about the images that the bundles run; never fetches their layers
    #[arg(long)]
    inspect_images: bool,
    /// What the operator needs: Role and ClusterRole YAML, or its Go source tree
    #[arg(long, value_name = "PATH")]
    needs: Vec<PathBuf>,
    /// The roles and bindings that it creates at run time: manifests, or Go source
    #[arg(long, value_name = "PATH")]
    creates: Vec<PathBuf>,
    /// The service account that --needs and --creates are about [default: the operator's]
    #[arg(long = "as", value_name = "ACCOUNT")]
    account: Option<String>,
    /// Also report the grants that no need explains
    #[arg(long, requires = "needs")]
    unused: bool,
    /// Run only these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rules::find)]
    select: Vec<&'static Rule>,
    /// Do not run these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rules::find)]
    ignore: Vec<&'static Rule>,
    /// Also run these sets of rules [default: that of the repository around the target]
    #[arg(long, value_enum, value_delimiter = ',')]
    profile: Vec<Profile>,
    /// Judge removed APIs against this Kubernetes, not against the releases that a bundle claims
    #[arg(long, value_name = "VERSION", value_parser = |text: &str| Release::parse(text).filter(|release| release.0 == 1).ok_or("write it as 1.30"))]
    kube_version: Option<Release>,
    /// The same, for an OpenShift release
    #[arg(long, value_name = "VERSION", value_parser = |text: &str| Release::parse(text).filter(|release| release.0 >= 4).ok_or("write it as 4.17"))]
    openshift_version: Option<Release>,
    /// The number of threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl ScanArgs {
    pub fn asks_for_notes(&self) -> bool {
        self.unused || !self.select.is_empty()
    }

    /// Whether flags leave out some of what the targets hold.
    pub fn is_partial(&self) -> bool {
        self.since.is_some()
            || self.heads
            || !(self.package.is_empty()
                && self.channel.is_empty()
                && self.select.is_empty()
                && self.ignore.is_empty())
    }

    pub fn scan(&self, config: &Config, mut read: ReadOptions) -> Result<Scan> {
        let here = Vec::from_iter(self.since.as_ref().map(|_| ".".to_owned()));
        let targets = [&self.targets, &config.targets]
            .into_iter()
            .find(|targets| !targets.is_empty())
            .unwrap_or(&here);
        ensure!(
            !targets.is_empty(),
            "name a TARGET, or list `targets` in olmscan.toml"
        );
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} bundles, {eta} left {msg}")?;
        read.network.progress = ProgressBar::new(0).with_style(style);
        read.since.clone_from(&self.since);
        let switched_off =
            rules::all().filter(|rule| self.select.is_empty() && config.is_off(rule.id));
        Ok(Scan {
            previous: self.previous.clone(),
            selected: self.select.clone(),
            ignored: self.ignore.iter().copied().chain(switched_off).collect(),
            profiles: if self.profile.is_empty() {
                &config.profiles
            } else {
                &self.profile
            }
            .clone(),
            selection: Selection {
                packages: self.package.clone(),
                channels: self.channel.clone(),
                is_heads_only: self.heads,
            },
            platform: Platform {
                kubernetes: self.kube_version,
                openshift: self.openshift_version,
            },
            pulls: self.pull,
            inspects_images: self.inspect_images,
            needs: self.needs.clone(),
            creates: self.creates.clone(),
            account: self.account.clone(),
            reports_unused: self.unused
                || self
                    .select
                    .iter()
                    .any(|rule| rule.id == "permission-unused"),
            jobs: self.jobs.map_or(0, NonZeroUsize::get),
            progress: read.network.progress.clone(),
            read,
            ..Scan::new(targets)
        })
    }
}
