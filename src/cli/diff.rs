//! `olmscan diff`

use anyhow::{Context, Result};
use itertools::Itertools;

use super::input_args::InputArgs;
use super::{Exit, output, say};
use crate::diff::Diff;
use crate::olm::Bundle;
use crate::olm::csv_schema::{Flaw, mismatches};
use crate::output::changes;

#[derive(clap::Args)]
pub struct Args {
    /// The earlier bundle, chart or set of manifests
    old: String,
    /// The later one
    new: String,
    /// The output's format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let inputs = [
            self.input.load_one(&self.old)?,
            self.input.load_one(&self.new)?,
        ];
        let bundles = inputs.each_ref().map(Bundle::read);
        for bundle in &bundles {
            let source = &bundle.input.source;
            bundle.ensure_whole().with_context(|| source.clone())?;
            let mistyped = mismatches(bundle.csv)
                .into_iter()
                .filter(|wrong| matches!(wrong.flaw, Flaw::WrongType(_)));
            for field in mistyped.map(|wrong| wrong.field).unique() {
                say(&format!(
                    "warning: {source}: `{field}` has the wrong type, so what is said of it may be wrong"
                ));
            }
        }
        let diff = Diff::between(&bundles[0], &bundles[1]);
        output::print(&match self.format {
            Format::Text => changes::text(&diff),
            Format::Markdown => changes::markdown(&diff),
            Format::Json => changes::json(&diff),
        })?;
        Ok(Exit::Clean)
    }
}
