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
use crate::outcome::{Failure, Report};
use crate::output::Format;
use crate::scan::fix;
use crate::text::{counted, inert};

/// One fix can bring out the next, as in a package where each version repeats the fault of the one before.
const MOST_FIX_ROUNDS: usize = 100;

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
        let mut report = if self.fix {
            self.mended(judge)?
        } else {
            judge()
        };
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

    /// Fixes and scans again until nothing is left to fix.
    fn mended(&self, judge: impl Fn() -> Report) -> Result<Report> {
        let mut report = judge();
        for _ in 0..MOST_FIX_ROUNDS {
            let (mut is_changed, mut failures) = (false, Vec::new());
            for rewrite in fix::plan(&report.findings, self.unsafe_fixes) {
                match rewrite {
                    Ok(rewrite) if self.dry_run => print_patch(&rewrite.diff())?,
                    rewrite => match rewrite.and_then(|rewrite| rewrite.save().map(|()| rewrite)) {
                        Ok(rewrite) => {
                            say(&format!(
                                "Fixed {} in {}.",
                                counted(rewrite.fixes, "finding"),
                                rewrite.path
                            ));
                            is_changed = true;
                        }
                        Err(error) => failures.push(Failure::new("--fix", error)),
                    },
                }
            }
            if !is_changed {
                report.failures.extend(failures);
                break;
            }
            report = judge();
        }
        Ok(report)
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
