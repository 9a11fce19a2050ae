//! `olmscan diff`

use anyhow::{Context, Result};
use itertools::Itertools;

use super::input_args::InputArgs;
use super::{Exit, output, say};
use crate::diff::Diff;
use crate::olm::csv_schema::{Flaw, mismatches};
use crate::operator::{Input, Operator};
use crate::output::changes;

#[derive(clap::Args)]
pub struct Args {
    /// The earlier bundle, chart or set of manifests
    old: String,
    /// The later bundle, chart or set of manifests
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
        let old_input = self.input.load_one(&self.old, None)?;
        let new_input = self.input.load_one(&self.new, None)?;
        let old = read_whole(&old_input.input)?;
        let new = read_whole(&new_input.input)?;
        let diff = Diff::between(&old, &new, new_input.platform(&new));
        output::print(&match self.format {
            Format::Text => changes::text(&diff),
            Format::Markdown => changes::markdown(&diff),
            Format::Json => changes::json(&diff),
        })?;
        Ok(Exit::Clean)
    }
}

/// No rule runs here, so what a rule would have said of the files is said now.
fn read_whole(input: &Input) -> Result<Operator<'_>> {
    let operator = Operator::read(input);
    operator
        .ensure_whole()
        .with_context(|| input.source.clone())?;
    if let Some(bundle) = operator.bundle() {
        let mistyped = mismatches(bundle.csv.root)
            .into_iter()
            .filter(|mismatch| matches!(mismatch.flaw, Flaw::WrongType(_)));
        for field in mistyped.map(|mismatch| mismatch.field).unique() {
            say(&format!(
                "warning: {}: `{field}` has the wrong type, so what is said of it may be wrong",
                input.source
            ));
        }
    }
    Ok(operator)
}
