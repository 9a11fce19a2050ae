//! The formats of `olmscan check`.

use std::io::{self, Write};

use super::{github, html, json, junit, markdown, peers, sarif, text};
use crate::outcome::{Finding, Report, Severity};
use crate::text::json::to_string_pretty;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Github,
    Junit,
    Markdown,
    Html,
    JsonAlpha1,
    #[value(alias = "pipelines")]
    OperatorPipelines,
}

/// What the user wants shown, and what fails the run.
#[derive(Clone, Copy)]
pub struct View {
    /// JSON, SARIF and HTML hold every finding, whatever this is.
    pub least: Severity,
    pub threshold: Option<Severity>,
    /// The text names each unit that was skipped or passed over.
    pub names_units: bool,
}

impl View {
    pub fn fails(self, finding: &Finding) -> bool {
        self.threshold
            .is_some_and(|threshold| finding.severity >= threshold)
    }

    pub fn passes(self, report: &Report) -> bool {
        report.failures.is_empty() && !report.findings.iter().any(|finding| self.fails(finding))
    }
}

impl Format {
    pub fn write(self, report: &Report, view: View, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Text => text::write(report, view, out),
            Self::Json => json::write(report, out),
            Self::Sarif => sarif::write(report, out),
            Self::Github => github::write(report, view, out),
            Self::Junit => junit::write(report, view, out),
            Self::Markdown => markdown::write(report, view, out),
            Self::Html => html::write(report, view, out),
            Self::JsonAlpha1 => writeln!(out, "{}", to_string_pretty(&peers::sdk(report, view))),
            Self::OperatorPipelines => {
                writeln!(out, "{}", to_string_pretty(&peers::pipelines(report, view)))
            }
        }
    }
}
