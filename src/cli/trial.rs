//! `olmscan trial`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::cluster_args::install_mode;
use super::{Exit, check};
use crate::olm::Mode;
use crate::trial::{Options, Replacement};

#[derive(clap::Args)]
#[group(id = "trial")]
pub struct Args {
    /// Try only these install modes [default: each that the bundle supports]
    #[arg(long, value_delimiter = ',', value_parser = install_mode)]
    mode: Vec<Mode>,
    /// Run SOURCE in place of the operator's image, or of the image REFERENCE. It is an image, an
    /// OCI layout or a saved tar
    #[arg(long, value_name = "[REFERENCE=]SOURCE")]
    image: Vec<String>,
    /// Run this build of your own in place of the operator's image
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// More objects to create: resources for the operator, and whatever they need
    #[arg(long, value_name = "PATH")]
    resources: Vec<PathBuf>,
    /// The time for variations of the examples, in each mode
    #[arg(long, value_name = "SECONDS", default_value_t = 5)]
    #[arg(value_parser = clap::value_parser!(u64).range(0..=3600))]
    budget: u64,
    /// Save the logs and the requests of each trial in this folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Run --binary with all of your own access to this machine and its network
    #[arg(long, requires = "binary", conflicts_with_all = ["image", "previous"])]
    no_sandbox: bool,
    #[command(flatten)]
    check: check::Args,
}

fn replacement(typed: &str) -> Replacement {
    let is_path = std::path::Path::new(typed).exists();
    match typed.split_once('=') {
        Some((reference, source)) if !is_path => Replacement {
            reference: Some(reference.to_owned()),
            source: source.to_owned(),
        },
        _ => Replacement {
            reference: None,
            source: typed.to_owned(),
        },
    }
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let images: Vec<_> = self.image.iter().map(|typed| replacement(typed)).collect();
        let for_own = images.iter().filter(|image| image.reference.is_none());
        ensure!(
            for_own.count() + usize::from(self.binary.is_some()) <= 1,
            "only one --binary or --image can stand for the operator's image; for another image, \
             write --image REFERENCE=SOURCE"
        );
        self.check.run(Some(Options {
            modes: self.mode,
            images,
            binary: self.binary,
            resources: self.resources,
            budget: Duration::from_secs(self.budget),
            keep: self.keep,
            has_sandbox: !self.no_sandbox,
        }))
    }
}
