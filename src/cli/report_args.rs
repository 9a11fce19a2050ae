//! The flags that say which reports are written, and what fails a run.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use itertools::Itertools;

use super::output;
use crate::Severity;
use crate::outcome::Report;
use crate::output::{Format, View};

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportArgs {
    /// text, json, sarif, github, junit, markdown, html, json-alpha1 or operator-pipelines; repeat it with =FILE for several
    #[arg(long, value_name = "FORMAT[=FILE]", default_value = "text", value_parser = destination)]
    format: Vec<(Format, Option<PathBuf>)>,
    /// Write the report that names no file to this one
    #[arg(long, short, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Exit 1 when there is a finding of this severity or above
    #[arg(long, value_enum, default_value = "error")]
    fail_on: FailOn,
    /// Show notes too; --select and --fail-on note imply it
    #[arg(long)]
    notes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Note,
    Never,
}

fn destination(typed: &str) -> Result<(Format, Option<PathBuf>), String> {
    let (name, file) = typed
        .split_once('=')
        .map_or((typed, None), |(name, file)| (name, Some(file.into())));
    let known = || {
        Format::value_variants()
            .iter()
            .filter_map(ValueEnum::to_possible_value)
            .map(|value| value.get_name().to_owned())
            .join(", ")
    };
    Ok((
        Format::from_str(name, false).map_err(|_| format!("choose from {}", known()))?,
        file,
    ))
}

impl ReportArgs {
    pub fn view(&self, shows_notes: bool) -> View {
        let threshold = match self.fail_on {
            FailOn::Error => Some(Severity::Error),
            FailOn::Warning => Some(Severity::Warning),
            FailOn::Note => Some(Severity::Note),
            FailOn::Never => None,
        };
        let shows_notes = shows_notes || self.notes || self.fail_on == FailOn::Note;
        View {
            least: if shows_notes {
                Severity::Note
            } else {
                Severity::Warning
            },
            threshold,
        }
    }

    /// Each format with its file, or with `None` for standard output. Formats that name no file take `--output` in order.
    pub fn destinations(&self) -> Result<Vec<(Format, Option<&Path>)>> {
        let mut outputs = self.output.iter();
        let paired = self.format.iter().map(|(format, file)| {
            (
                *format,
                file.as_ref()
                    .or_else(|| outputs.next())
                    .map(PathBuf::as_path)
                    .filter(|path| *path != Path::new("-")),
            )
        });
        let paired = paired.collect_vec();
        ensure!(
            outputs.next().is_none(),
            "there is an --output with no format to go to it"
        );
        ensure!(
            paired.iter().map(|(_, file)| file).all_unique(),
            "two reports would go to the same place; write --format FORMAT=FILE"
        );
        Ok(paired)
    }

    pub fn write(&self, report: &Report, view: View) -> Result<()> {
        self.destinations()?
            .into_iter()
            .try_for_each(|(format, file)| {
                output::write(file, format == Format::Text, |out| {
                    format.write(report, view, out)
                })
            })
    }
}
