//! `olmscan check`

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::input_args::InputArgs;
use super::report_args::ReportArgs;
use super::scan_args::ScanArgs;
use super::{Exit, output, say};
use crate::Scan;
use crate::outcome::baseline::Baseline;
use crate::output::Format;
use crate::output::patch::Patch;
use crate::scan::fix;
use crate::text::{counted, inert};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scan: ScanArgs,
    /// Report only the findings that this baseline does not have
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write every finding to a baseline; the run then passes, unless --baseline is given too
    #[arg(long, value_name = "FILE")]
    write_baseline: Option<PathBuf>,
    /// Edit the files to mend what can be mended, and report the rest
    #[arg(long)]
    fix: bool,
    /// Also make the fixes that widen permissions
    #[arg(long, requires = "fix")]
    unsafe_fixes: bool,
    /// Print the fixes as a diff in place of a report, and edit nothing
    #[arg(long, requires = "fix", conflicts_with_all = ["write_baseline", "format", "output"])]
    dry_run: bool,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let config = self.input.config(&self.scan.targets)?;
        let draws_graphs = self
            .reports
            .destinations()?
            .iter()
            .any(|(format, _)| *format == Format::Html);
        let scan = Scan {
            keeps_outlines: draws_graphs,
            ..self.scan.scan(&config, self.input.options(&config))?
        };
        ensure!(
            !self.fix || !scan.targets.contains(&"-".into()),
            "--fix edits files, so it cannot take standard input"
        );
        let configured = config
            .baseline
            .as_ref()
            .filter(|_| self.write_baseline.is_none());
        let baseline = self
            .baseline
            .as_ref()
            .or(configured)
            .map(|path| Baseline::read(path))
            .transpose()?;
        let judge = || {
            let mut report = scan.run();
            config.apply(&mut report, self.scan.is_partial());
            baseline
                .iter()
                .for_each(|baseline| baseline.apply(&mut report));
            report
        };
        let mut report = judge();
        if self.fix {
            let mut plan = fix::FixPlan::of(&report.findings, self.unsafe_fixes);
            if self.dry_run {
                let patch = Patch::of(&plan.rewrites);
                print_patch(&patch.text)?;
                if let Some(folder) = patch.elsewhere {
                    say(&format!("Apply this patch in {}.", folder.display()));
                }
            } else {
                plan.save();
                for rewrite in &plan.rewrites {
                    say(&format!(
                        "Fixed {} in {}.",
                        counted(rewrite.mended, "finding"),
                        rewrite.path
                    ));
                }
                if !plan.rewrites.is_empty() {
                    report = judge();
                }
            }
            report.failures.extend(plan.failures);
            report.notices.extend(plan.refusals);
        }
        let view = self.reports.view(self.scan.asks_for_notes());
        if let Some(path) = &self.write_baseline {
            // What a narrowed or failing scan did not see must not drop out of the baseline.
            let is_update =
                (self.scan.is_partial() || !report.failures.is_empty()) && path.exists();
            let written = Baseline::of(
                &report,
                if is_update {
                    Baseline::read(path)?
                } else {
                    Baseline::default()
                },
            );
            written.write(path)?;
            say(&format!(
                "Wrote {} to {}.",
                counted(written.count(), "finding"),
                path.display()
            ));
            // With a baseline to compare with, what is new is still reported, and fails.
            if baseline.is_none() {
                report.known.append(&mut report.findings);
            }
        }
        if !self.dry_run {
            self.reports.write(&report, view)?;
        }
        let trouble = scan
            .read
            .network
            .cache
            .as_ref()
            .and_then(|cache| cache.trouble.get());
        report
            .notices
            .iter()
            .chain(trouble)
            .for_each(|notice| say(&format!("warning: {notice}")));
        report
            .failures
            .iter()
            .for_each(|failure| say(&format!("error: {}: {}", failure.source, failure.message)));
        Ok(match view.passes(&report) {
            _ if !report.failures.is_empty() => Exit::Failed,
            true => Exit::Clean,
            false => Exit::Found,
        })
    }
}

/// A patch must keep its bytes to apply. On a terminal it is only read.
fn print_patch(patch: &str) -> Result<()> {
    let shown = || {
        patch
            .lines()
            .map(|line| inert(&line.replace('\t', " ")) + "\n")
            .collect()
    };
    output::print(&if std::io::stdout().is_terminal() {
        shown()
    } else {
        patch.to_owned()
    })
}
