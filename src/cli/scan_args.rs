//! The flags that say what a scan reads, and which rules it runs.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use crate::load::chart::Values;
use crate::platform::Platform;
use crate::platform::pod_security::Level;
use crate::registry::Network;
use crate::rules::{self, Profile, Rule};
use crate::scan::{Options, RuleChoice, Selection, UnitOptions};

#[derive(clap::Args)]
pub struct ScanArgs {
    /// A bundle, package, repository, catalog, chart or manifests on disk, in an image or in an
    /// archive; - is standard input
    #[arg(value_name = "TARGET")]
    pub targets: Vec<String>,
    /// The version that the target upgrades from, if that is not in a folder beside it
    #[arg(long, value_name = "TARGET")]
    previous: Option<String>,
    /// Check only what has changed since the git work tree left this branch or commit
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
    /// Pull the bundle images that a catalog on disk names, where it lacks their contents
    #[arg(long)]
    pull: bool,
    /// Ask registries about the images that the operators run, without fetching their layers
    #[arg(long)]
    inspect_images: bool,
    /// What the operator needs: Role and ClusterRole YAML, or its Go source tree
    #[arg(long, value_name = "PATH")]
    needs: Vec<PathBuf>,
    /// The roles and bindings that the operator creates at run time: manifests, or Go source
    #[arg(long, value_name = "PATH")]
    creates: Vec<PathBuf>,
    /// The service account that --needs and --creates are about [default: the operator's]
    #[arg(long = "as", value_name = "ACCOUNT")]
    account: Option<String>,
    /// With --needs, also report the grants that no need explains
    #[arg(long, requires = "needs")]
    unused: bool,
    /// Run only these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rules::find)]
    select: Vec<&'static Rule>,
    /// Do not run these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rules::find)]
    ignore: Vec<&'static Rule>,
    /// Run these sets of rules beside the default ones [default: the set of the operator repository
    /// that the target lies in]
    #[arg(long, value_enum, value_delimiter = ',')]
    profile: Vec<Profile>,
    /// Hold pods to this level of the Pod Security Standards, unless their namespace is shipped with
    /// its own
    #[arg(long, value_enum, value_name = "LEVEL")]
    pod_security: Option<Level>,
    /// The namespace that a chart or plain manifests are installed in, or in a trial, a bundle
    /// [default: Helm's]
    #[arg(long, value_name = "NAME")]
    namespace: Option<String>,
    /// The number of threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl ScanArgs {
    /// A rule that the user asks for by name may have nothing but notes to show.
    pub fn asks_for_notes(&self) -> bool {
        self.unused || !self.select.is_empty()
    }

    pub fn options(
        &self,
        mut network: Network,
        mut values: Values,
        platform: Platform,
    ) -> Result<Options> {
        values.namespace.clone_from(&self.namespace);
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} bundles, {eta} left {msg}")?;
        network.progress = ProgressBar::new(0).with_style(style);
        Ok(Options {
            targets: self.targets.clone(),
            previous: self.previous.clone(),
            selection: Selection {
                since: self.since.clone(),
                packages: self.package.clone(),
                channels: self.channel.clone(),
                is_heads_only: self.heads,
            },
            rules: RuleChoice {
                selected: self.select.clone(),
                ignored: self.ignore.clone(),
                profiles: self.profile.clone(),
                ..RuleChoice::default()
            },
            unit: UnitOptions {
                values,
                needs: self.needs.clone(),
                creates: self.creates.clone(),
                account: self.account.clone(),
                reports_unused: self.unused,
            },
            platform,
            pod_security: self.pod_security,
            network,
            pulls: self.pull,
            inspects_images: self.inspect_images,
            jobs: self.jobs.map(NonZeroUsize::get),
            ..Options::default()
        })
    }
}
