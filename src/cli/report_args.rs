//! The flags that say which reports are written, and what fails a run.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use itertools::Itertools;

use super::output;
use crate::outcome::{Report, Severity};
use crate::output::{Format, View};

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportArgs {
    /// The report's format: text, json, sarif, github, junit, markdown, html, json-alpha1 or
    /// operator-pipelines. For several reports, repeat the flag and give each a FILE
    #[arg(long, value_name = "FORMAT[=FILE]", default_value = "text")]
    #[arg(value_parser = Destination::parse)]
    format: Vec<Destination>,
    /// Write the report to this file, unless its --format names one
    #[arg(long, short, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Exit 1 when there is a finding of this severity or above
    #[arg(long, value_enum, default_value = "error")]
    fail_on: FailOn,
    /// Show notes beside errors and warnings; --select, --unused and --fail-on note imply this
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

#[derive(Clone)]
pub struct Destination {
    pub format: Format,
    /// `None` for standard output.
    pub file: Option<PathBuf>,
}

impl Destination {
    fn parse(typed: &str) -> Result<Self, String> {
        let (name, file) = match typed.split_once('=') {
            Some((name, file)) => (name, Some(file.into())),
            None => (typed, None),
        };
        let Ok(format) = Format::from_str(name, false) else {
            let known = Format::value_variants()
                .iter()
                .filter_map(ValueEnum::to_possible_value);
            return Err(format!(
                "choose from {}",
                known.map(|value| value.get_name().to_owned()).join(", ")
            ));
        };
        Ok(Self { format, file })
    }
}

impl ReportArgs {
    pub fn view(&self, shows_notes: bool, names_units: bool) -> View {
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
            names_units,
        }
    }

    /// The formats that name no file take those of `--output`, in order.
    pub fn destinations(&self) -> Result<Vec<Destination>> {
        let mut outputs = self.output.iter();
        let mut destinations = self.format.clone();
        for destination in &mut destinations {
            let file = destination.file.take().or_else(|| outputs.next().cloned());
            destination.file = file.filter(|path| path != Path::new("-"));
        }
        ensure!(
            outputs.next().is_none(),
            "there is an --output with no format to go to it"
        );
        ensure!(
            destinations
                .iter()
                .map(|destination| &destination.file)
                .all_unique(),
            "two reports would go to the same place; write --format FORMAT=FILE"
        );
        Ok(destinations)
    }

    pub fn write(&self, report: &Report, view: View) -> Result<()> {
        for Destination { format, file } in self.destinations()? {
            output::write(file.as_deref(), format == Format::Text, |out| {
                format.write(report, view, out)
            })?;
        }
        Ok(())
    }
}
