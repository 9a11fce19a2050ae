//! How each trial ended.

use itertools::Itertools;
use serde::Serialize;

use super::{Failure, Report, Severity};
use crate::observed::Trial;
use crate::text::and_list;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TrialOutcome {
    Passed,
    Failed,
    Inconclusive,
}

pub struct TrialRecord {
    pub source: String,
    pub trial: Trial,
    pub outcome: TrialOutcome,
}

impl TrialRecord {
    pub fn new(source: &str, trial: &Trial) -> Self {
        Self {
            source: source.to_owned(),
            trial: trial.clone(),
            outcome: TrialOutcome::Inconclusive,
        }
    }
}

impl Report {
    /// It comes after the waivers and the baseline. To hide the error that cut a trial short must
    /// not turn that trial into a pass.
    pub(crate) fn conclude_trials(&mut self) {
        for record in &mut self.trials {
            let mode = record.trial.mode;
            let has_error = self.findings.iter().any(|finding| {
                finding.source == record.source
                    && finding.severity == Severity::Error
                    && mode.is_none_or(|mode| finding.modes.contains(&mode))
            });
            if has_error {
                record.outcome = TrialOutcome::Failed;
            } else if record.trial.is_whole() {
                record.outcome = TrialOutcome::Passed;
            }
        }
        let records = self.trials.iter();
        let doubted = records.filter(|record| record.outcome == TrialOutcome::Inconclusive);
        for ((source, doubt), alike) in &doubted.chunk_by(|one| (&one.source, &one.trial.doubt)) {
            let modes = and_list(alike.filter_map(|record| record.trial.mode));
            let within = if modes.is_empty() { "" } else { " in " };
            let doubt = doubt.as_deref().unwrap_or_default();
            let message = format!("the trial{within}{modes} is inconclusive: {doubt}");
            self.failures.push(Failure::new(source, message));
        }
    }
}

impl std::fmt::Display for TrialOutcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Inconclusive => "inconclusive",
        })
    }
}
