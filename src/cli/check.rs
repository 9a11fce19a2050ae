//! `olmscan check`

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::input_args::InputArgs;
use super::report_args::ReportArgs;
use super::scan_args::ScanArgs;
use super::{Exit, logging, output, say};
use crate::output::Format;
use crate::output::patch::Patch;
use crate::scan::fix::Rewrite;
use crate::scan::{FixOptions, Options};
use crate::system::{atomic, disk};
use crate::text::{counted, inert};
use crate::trial;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scan: ScanArgs,
    /// Report only the findings that this baseline does not have
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write every finding to this baseline; findings then fail the run only if --baseline is given
    /// too
    #[arg(long, value_name = "FILE")]
    write_baseline: Option<PathBuf>,
    /// Edit the files to make the safe fixes, and report the findings that are left
    #[arg(long)]
    fix: bool,
    /// With --fix, also widen RBAC, and replace an image where that drops a digest or changes its
    /// repository
    #[arg(long, requires = "fix")]
    unsafe_fixes: bool,
    /// With --fix, print all of its edits as a patch in place of a report, and change no file
    #[arg(long, requires = "fix", conflicts_with_all = ["write_baseline", "format", "output"])]
    dry_run: bool,
    /// Say why each file was taken for what, and name each unit that was skipped or passed over
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    /// With `trial`, the operators are run too.
    pub fn run(self, trial: Option<trial::Options>) -> Result<Exit> {
        if self.verbose {
            logging::turn_on();
        }
        let mut options = self.options()?;
        options.rules.is_for_trial = trial.is_some();
        options.trial = trial;
        self.ensure_baselines_are_safe(&options)?;
        let finished = options.run()?;
        let mut report = finished.report;
        // With nothing to compare with, the run only records what is there.
        if self.write_baseline.is_some() && options.baseline.is_none() {
            report.known.append(&mut report.findings);
        }
        let view = self.reports.view(self.scan.asks_for_notes(), self.verbose);
        if self.dry_run {
            print_patch(&finished.rewrites)?;
        } else {
            for rewrite in &finished.rewrites {
                say(&format!(
                    "Fixed {} in {}.",
                    counted(rewrite.mended, "finding"),
                    rewrite.path
                ));
            }
            self.reports.write(&report, view)?;
        }
        // Last, so that no finding gets into a baseline without having been shown.
        if let Some(path) = &self.write_baseline {
            match report.write_baseline(path) {
                Ok(count) => say(&format!(
                    "Wrote {} to {}.",
                    counted(count, "finding"),
                    path.display()
                )),
                Err(failure) => report.failures.push(failure),
            }
        }
        let cache_trouble = options
            .network
            .cache
            .as_ref()
            .and_then(|cache| cache.trouble.get());
        for notice in report.notices.iter().chain(cache_trouble) {
            say(&format!("warning: {notice}"));
        }
        for failure in &report.failures {
            say(&format!("error: {}: {}", failure.source, failure.message));
        }
        Ok(if !report.failures.is_empty() {
            Exit::Failed
        } else if view.passes(&report) {
            Exit::Clean
        } else {
            Exit::Found
        })
    }

    fn options(&self) -> Result<Options> {
        let mut config = self.input.config(&self.scan.targets)?;
        // To write a baseline is to start afresh, unless a flag names one to compare with.
        if self.write_baseline.is_some() {
            config.baseline = None;
        }
        let mut options = self.scan.options(
            self.input.network(&config),
            self.input.values(),
            self.input.platform()?,
        )?;
        for destination in self.reports.destinations()? {
            match destination.format {
                Format::Html => options.keeps_outlines = true,
                // These stand in for the reports of validators, which know nothing of sweeps.
                Format::JsonAlpha1 | Format::OperatorPipelines => options.submits_all = true,
                _ => {}
            }
        }
        options.baseline.clone_from(&self.baseline);
        if self.fix {
            options.fix = Some(FixOptions {
                allows_unsafe: self.unsafe_fixes,
                is_dry_run: self.dry_run,
            });
        }
        options.apply_config(config);
        if options.targets.is_empty() && options.selection.since.is_some() {
            options.targets.push(".".to_owned());
        }
        ensure!(
            !options.targets.is_empty(),
            "name a TARGET, or list `targets` in olmscan.toml"
        );
        Ok(options)
    }

    fn ensure_baselines_are_safe(&self, options: &Options) -> Result<()> {
        let baselines: Vec<_> = options
            .baseline
            .iter()
            .chain(&self.write_baseline)
            .map(|path| disk::real_path(path))
            .collect();
        for file in self
            .reports
            .destinations()?
            .into_iter()
            .filter_map(|destination| destination.file)
        {
            ensure!(
                atomic::is_stream(&file) || !baselines.contains(&disk::real_path(&file)),
                "a report would overwrite the baseline {}; give it another file",
                file.display()
            );
        }
        Ok(())
    }
}

fn print_patch(rewrites: &[Rewrite]) -> Result<()> {
    let patch = Patch::of(rewrites);
    if let Some(folder) = &patch.elsewhere {
        say(&format!(
            "The files lie outside the working folder; apply this patch in {}.",
            folder.display()
        ));
    }
    // A patch must keep its bytes to apply. On a terminal it is only read.
    if !std::io::stdout().is_terminal() {
        return output::print(&patch.text);
    }
    let shown: String = patch
        .text
        .lines()
        .map(|line| inert(&line.replace('\t', " ")) + "\n")
        .collect();
    output::print(&shown)
}
