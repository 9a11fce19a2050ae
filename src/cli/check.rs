//! `olmscan check`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use super::input_args::InputArgs;
use super::{Exit, output, say};
use crate::model::{Profile, Release};
use crate::report::Format;
use crate::rules::{self, Cluster, Rule};
use crate::scan::Selection;
use crate::{Scan, Severity};

#[derive(clap::Args)]
pub struct Args {
    /// A bundle, package, repository, catalog, chart or manifests; an image reference; or - for standard input
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// The version that the target upgrades from, when it does not lie beside it
    #[arg(long, value_name = "TARGET")]
    previous: Option<String>,
    /// Pull the bundles that a catalog on disk names and does not hold
    #[arg(long)]
    pull: bool,
    /// Ask registries about the images that the bundles run; never fetches their layers
    #[arg(long)]
    inspect_images: bool,
    /// Check only these packages
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    package: Vec<String>,
    /// Check only the bundles in these channels
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    channel: Vec<String>,
    /// Check only the heads of channels
    #[arg(long)]
    heads: bool,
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
    /// Exit 1 when there is a finding of this severity or above
    #[arg(long, value_enum, default_value = "error")]
    fail_on: FailOn,
    /// The report's format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Write the report to a file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show notes in the text report; --select and --fail-on note imply it
    #[arg(long)]
    notes: bool,
    /// The number of threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Note,
    Never,
}

impl FailOn {
    fn threshold(self) -> Option<Severity> {
        match self {
            Self::Error => Some(Severity::Error),
            Self::Warning => Some(Severity::Warning),
            Self::Note => Some(Severity::Note),
            Self::Never => None,
        }
    }
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} bundles, {eta} left {msg}")?;
        let config = self.input.config(self.targets.first().map(String::as_str))?;
        let targets = if self.targets.is_empty() { &config.targets } else { &self.targets };
        anyhow::ensure!(!targets.is_empty(), "name a TARGET, or list `targets` in olmscan.toml");
        let mut read = self.input.options(&config);
        read.network.progress = ProgressBar::new(0).with_style(style);
        let scan = Scan {
            selection: Selection {
                packages: self.package.clone(),
                channels: self.channel.clone(),
                is_heads_only: self.heads,
            },
            pulls: self.pull,
            inspects_images: self.inspect_images,
            jobs: self.jobs.map_or(0, NonZeroUsize::get),
            previous: self.previous.clone(),
            selected: self.select.clone(),
            ignored: self.ignore.clone(),
            profiles: if self.profile.is_empty() { &config.profiles } else { &self.profile }.clone(),
            cluster: Cluster { kubernetes: self.kube_version, openshift: self.openshift_version },

            needs: self.needs.clone(),
            creates: self.creates.clone(),
            account: self.account.clone(),
            reports_unused: self.unused || self.select.iter().any(|rule| rule.id == "permission-unused"),
            progress: read.network.progress.clone(),
            read,
            ..Scan::new(targets)
        };
        let report = scan.run();
        if let Some(trouble) = scan.read.network.cache.as_ref().and_then(|cache| cache.trouble.get()) {
            say(&format!("warning: {trouble}"));
        }

        let shows_notes = self.notes || self.unused || !self.select.is_empty() || self.fail_on == FailOn::Note;
        let least = if shows_notes { Severity::Note } else { Severity::Warning };
        output::write(self.output.as_deref(), self.format == Format::Text, |out| {
            report.write(self.format, least, out)
        })?;
        for failure in &report.failures {
            say(&format!("error: {}: {}", failure.source, failure.message));
        }
        let fails = |threshold| report.findings.iter().any(|finding| finding.severity >= threshold);
        Ok(match self.fail_on.threshold() {
            _ if !report.failures.is_empty() => Exit::Failed,
            Some(threshold) if fails(threshold) => Exit::Found,
            _ => Exit::Clean,
        })
    }
}
