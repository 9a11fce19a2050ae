//! The flags that say how targets are read, which several commands share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::model::Input;
use crate::scan::load_all;
use crate::source::chart::Values;
use crate::source::image::Network;
use crate::source::{ReadOptions, Reader};
use crate::yaml::File;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading targets")]
pub struct InputArgs {
    /// A values file for a chart, passed on to helm
    #[arg(long, value_name = "FILE")]
    values: Vec<PathBuf>,
    /// A value for a chart, passed on to helm
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Use HTTP instead of HTTPS
    #[arg(long)]
    plain_http: bool,
    /// Give up on a registry that is silent for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

impl InputArgs {
    pub fn options(&self) -> ReadOptions {
        let network = Network { plain_http: self.plain_http, timeout: Duration::from_secs(self.timeout) };
        ReadOptions { network, values: Values { files: self.values.clone(), settings: self.set.clone() } }
    }

    /// The one bundle of a target. An answer drawn from part of it could be wrong, so a broken file is an error.
    pub fn load_one(&self, target: &str) -> Result<Input> {
        let mut failures = Vec::new();
        let mut inputs = load_all(target, &Reader::new(self.options()), &mut failures);
        if let Some(failure) = failures.first() {
            bail!("{}: {}", failure.source, failure.message);
        }
        let (Some(input), 0) = (inputs.pop(), inputs.len()) else {
            bail!("{target} holds {} bundles; name one of them", inputs.len() + 1);
        };
        input.broken_files().try_for_each(File::ensure_readable)?;
        Ok(input)
    }
}
