//! The flags that say how targets are read, which several commands share.

use std::time::Duration;

use anyhow::{Result, bail};

use crate::model::Input;
use crate::scan::load_all;
use crate::source::image::{Network, Registries};

#[derive(clap::Args)]
#[command(next_help_heading = "Registries")]
pub struct InputArgs {
    /// Use HTTP instead of HTTPS
    #[arg(long)]
    plain_http: bool,
    /// Give up on a registry that is silent for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

impl InputArgs {
    pub fn network(&self) -> Network {
        Network { plain_http: self.plain_http, timeout: Duration::from_secs(self.timeout) }
    }

    /// The one bundle of a target. An answer drawn from part of it could be wrong, so a broken file is an error.
    pub fn load_one(&self, target: &str) -> Result<Input> {
        let mut failures = Vec::new();
        let mut inputs = load_all(target, &Registries::new(self.network()), &mut failures);
        if let Some(failure) = failures.first() {
            bail!("{}: {}", failure.source, failure.message);
        }
        let (Some(input), 0) = (inputs.pop(), inputs.len()) else {
            bail!("{target} holds {} bundles; name one of them", inputs.len() + 1);
        };
        if let Some((file, problem)) = input.broken_files().find_map(|file| Some((file, file.problem()?))) {
            bail!("{}:{}: {}", file.path, file.span(problem.offset, problem.offset).line().0, problem.cause);
        }
        Ok(input)
    }
}
