//! How far each trial got, for people and for programs.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use super::View;
use crate::observed::{Asked, Unready};
use crate::olm::Mode;
use crate::outcome::{Report, TrialOutcome, TrialRecord};
use crate::rbac::{Request, suggest};
use crate::text::{and_list, counted};

/// An entry of the JSON report's `trials`.
#[derive(Serialize)]
pub struct Json<'a> {
    source: &'a str,
    mode: Option<Mode>,
    outcome: TrialOutcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    seconds: f64,
    namespace: &'a str,
    reconciled: &'a [String],
    untouched: &'a [String],
    unready: &'a [Unready],
    variations_tried: usize,
    variations_refused: usize,
    variations_possible: usize,
    left_out: &'a BTreeSet<String>,
    unused: Vec<Value>,
    requests: &'a BTreeSet<Asked>,
}

impl<'a> Json<'a> {
    pub fn of(record: &'a TrialRecord) -> Self {
        let trial = &record.trial;
        let unused = trial.unused.iter();
        Self {
            source: &record.source,
            mode: trial.mode,
            outcome: record.outcome,
            reason: trial.doubt.as_deref(),
            seconds: (trial.seconds * 10.0).round() / 10.0,
            namespace: &trial.namespace,
            reconciled: &trial.reconciled,
            untouched: &trial.untouched,
            unready: &trial.unready,
            variations_tried: trial.variations_tried,
            variations_refused: trial.variations_refused,
            variations_possible: trial.variations_possible,
            left_out: &trial.left_out,
            unused: unused
                .map(|rule| suggest::rule_json(&rule.view()))
                .collect(),
            requests: &trial.requests,
        }
    }
}

/// The trials of one operator, in words.
pub struct Account<'a> {
    pub source: &'a str,
    pub lines: Vec<String>,
}

pub fn accounts(report: &Report, view: View) -> Vec<Account<'_>> {
    let by_operator = report
        .trials
        .chunk_by(|left, right| left.source == right.source);
    let accounts = by_operator.map(|records| Account {
        source: &records[0].source,
        lines: lines(records, view),
    });
    accounts.collect()
}

fn lines(records: &[TrialRecord], view: View) -> Vec<String> {
    let mut lines = records.iter().map(mode_line).collect_vec();
    let trials = || records.iter().map(|record| &record.trial);
    let mut add = |title: &str, items: Vec<String>| {
        if !items.is_empty() && view.names_units {
            lines.push(format!("{title}: {}", items.iter().unique().join(", ")));
        } else if !items.is_empty() {
            lines.push(format!("{title}: {}", and_list(items)));
        }
    };
    add(
        "reconciled",
        trials().flat_map(|one| one.reconciled.clone()).collect(),
    );
    add(
        "not touched",
        trials().flat_map(|one| one.untouched.clone()).collect(),
    );
    if trials().any(|trial| !trial.requests.is_empty()) {
        add("granted and never used", never_used(records));
    }
    let unready = trials().flat_map(|trial| &trial.unready);
    for Unready { resource, message } in unready.unique_by(|one| &one.resource) {
        let message = message.split_whitespace().join(" ");
        lines.push(format!("the status of {resource} says that {message}"));
    }
    let left_out = trials().flat_map(|trial| &trial.left_out).unique();
    lines.extend(left_out.map(|what| format!("left out {what}")));
    lines
}

fn mode_line(record: &TrialRecord) -> String {
    let trial = &record.trial;
    let mut line = format!(
        "{}{} in {:.1} s: {}, {} of {} reconciled, {} of {} tried",
        trial
            .mode
            .map(|mode| format!("{mode} "))
            .unwrap_or_default(),
        record.outcome,
        trial.seconds,
        counted(trial.requests.len(), "distinct request"),
        trial.reconciled.len(),
        counted(trial.reconciled.len() + trial.untouched.len(), "resource"),
        trial.variations_tried,
        counted(trial.variations_possible, "variation"),
    );
    if trial.variations_refused > 0 {
        line += &format!(" and {} refused", trial.variations_refused);
    }
    // An inconclusive one has its reason among the failures.
    if let (TrialOutcome::Failed, Some(doubt)) = (record.outcome, &trial.doubt) {
        line += &format!("; it stopped short, since {doubt}");
    }
    line
}

/// What no mode used, such as `secrets (list, watch)`.
fn never_used(records: &[TrialRecord]) -> Vec<String> {
    let rules = records.iter().flat_map(|record| &record.trial.unused);
    let rules = rules.map(|rule| rule.view()).collect_vec();
    let counts = rules.iter().flat_map(|rule| rule.requests()).counts();
    let in_all = counts
        .into_iter()
        .filter(|&(_, count)| count >= records.len());
    let requests: Vec<Request> = in_all.map(|(request, _)| request).sorted().collect();
    let by_resource = requests.chunk_by(|a, b| (a.group, a.resource) == (b.group, b.resource));
    let entries = by_resource.map(|alike| {
        let verbs = alike.iter().map(|request| request.verb).unique().join(", ");
        format!("{} ({verbs})", alike[0].qualified_resource())
    });
    entries.collect()
}
