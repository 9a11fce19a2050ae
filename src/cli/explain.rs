//! `olmscan explain`

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::input_args::InputArgs;
use super::{Exit, output};
use crate::needs::log::{Explanation, still_missing, text_only};
use crate::operator::Operator;
use crate::output::explanation;

#[derive(clap::Args)]
pub struct Args {
    /// A pod log or a status block; - is standard input
    #[arg(default_value = "-")]
    log: PathBuf,
    /// Show only what this bundle, chart or set of manifests still lacks
    #[arg(long, value_name = "TARGET")]
    against: Option<String>,
    /// The account's name in the target, when it differs from the log's
    #[arg(long = "as", value_name = "ACCOUNT", requires = "against")]
    account: Option<String>,
    /// The output's format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let loaded = self
            .against
            .as_deref()
            .map(|target| self.input.load_one(target, None))
            .transpose()?;
        let target = loaded.as_ref().map(|loaded| Operator::read(&loaded.input));
        let mut found = read_log(&self.log)?;
        if let (Some(loaded), Some(operator)) = (&loaded, &target) {
            still_missing(
                &mut found,
                operator,
                loaded.platform(operator),
                self.account.as_deref(),
            );
        }
        output::print(&match self.format {
            Format::Text => explanation::text(&found, target.as_ref()),
            Format::Json => explanation::json(&found, target.as_ref()),
        })?;
        Ok(if found.denials.is_empty() {
            Exit::Clean
        } else {
            Exit::Found
        })
    }
}

fn read_log(path: &Path) -> Result<Explanation> {
    if path == Path::new("-") {
        return text_only(std::io::stdin().lock())
            .and_then(Explanation::read)
            .context("standard input");
    }
    File::open(path)
        .and_then(text_only)
        .and_then(Explanation::read)
        .with_context(|| path.display().to_string())
}
