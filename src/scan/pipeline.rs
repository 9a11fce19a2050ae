//! What is done with the findings of a run: severities, waivers, the baseline and fixes.

use anyhow::{Result, ensure};

use super::fix::{FixPlan, Rewrite};
use super::{Options, run};
use crate::outcome::Report;
use crate::outcome::baseline::Baseline;

pub struct Finished {
    pub report: Report,
    /// The files that were fixed, or in a dry run, that would be.
    pub rewrites: Vec<Rewrite>,
}

impl Options {
    /// An error means that nothing was checked. What fails in a target is in the report.
    pub fn run(&self) -> Result<Finished> {
        ensure!(
            self.fix.is_none() || !self.targets.iter().any(|target| target == "-"),
            "--fix edits files, so it cannot take standard input"
        );
        let baseline = self.baseline.as_deref().map(Baseline::read).transpose()?;
        let mut report = self.judge(baseline.as_ref())?;
        let Some(fixing) = self.fix else {
            return Ok(Finished {
                report,
                rewrites: Vec::new(),
            });
        };
        let mut plan = FixPlan::of(&report.findings, fixing.allows_unsafe);
        if !fixing.is_dry_run {
            plan.save();
            // What the edits bring to light in a later version is reported, and not fixed in turn.
            if !plan.rewrites.is_empty() {
                report = self.judge(baseline.as_ref())?;
            }
        }
        report.failures.extend(plan.failures);
        report.notices.extend(plan.refusals);
        Ok(Finished {
            report,
            rewrites: plan.rewrites,
        })
    }

    fn judge(&self, baseline: Option<&Baseline>) -> Result<Report> {
        let mut report = run::scan(self)?;
        self.config.apply(&mut report);
        if let Some(baseline) = baseline {
            baseline.apply(&mut report);
        }
        report.conclude_trials();
        report.fold();
        Ok(report)
    }
}
