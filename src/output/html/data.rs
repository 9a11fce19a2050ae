//! What the page's script is given.
//!
//! A finding and a place are lists, and not objects, since a catalog has tens of thousands and the
//! keys would be most of the file. `load` in page.js gives their items names again.

use std::collections::HashSet;

use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::olm::folder_version;
use crate::outcome::{Finding, Location, Report, Severity};
use crate::output::{Fault, View, faults_of};
use crate::rules;

/// Made one at a time, so that a whole catalog's are never in memory together.
pub fn packages(report: &Report) -> impl Iterator<Item = Value> {
    let mut findings = report.known.iter().chain(&report.findings).collect_vec();
    findings.sort_by_cached_key(|finding| {
        let version = folder_version(&finding.version);
        (&finding.package, version, &finding.source)
    });
    let mut faults_by_package = faults_of(findings.into_iter(), Severity::Note)
        .into_iter()
        .into_group_map_by(|fault| fault.newest().package.as_str());
    let new = NewFindings::of(report);

    let packages = report.account.packages().into_iter();
    packages.map(move |(name, units)| {
        let operators = units.iter().filter(|unit| unit.is_operator());
        let faults = faults_by_package.remove(name).unwrap_or_default();
        json!({
            "name": name,
            "size": operators.map(|unit| &unit.name).unique().count(),
            "outline": report.outlines.get(name),
            "faults": faults.iter().map(|one| fault(one, &new)).collect_vec(),
        })
    })
}

pub fn summary(report: &Report, view: View) -> Value {
    let skipped = report
        .unjudged()
        .into_iter()
        .map(|omission| format!("{}: {}", omission.count, omission.reason));
    let rules: Map<String, Value> = rules::all()
        .map(|rule| (rule.id.into(), rule.summary.into()))
        .collect();
    json!({
        "headline": report.long_headline(),
        "passed": view.passes(report),
        "fixed": report.comparison.as_ref().map(|comparison| &comparison.fixed),
        "problems": report.problems(),
        "skipped": skipped.collect_vec(),
        "rules": rules,
    })
}

/// The findings that a baseline does not hide. Without a baseline, none is called new.
struct NewFindings<'a> {
    sources_and_fingerprints: HashSet<(&'a str, &'a str)>,
}

impl<'a> NewFindings<'a> {
    fn of(report: &'a Report) -> Self {
        let mut sources_and_fingerprints = HashSet::new();
        if report.comparison.is_some() {
            sources_and_fingerprints.extend(report.findings.iter().map(Self::key));
        }
        Self {
            sources_and_fingerprints,
        }
    }

    fn key(finding: &Finding) -> (&str, &str) {
        (&finding.source, &finding.fingerprint)
    }

    fn contains(&self, finding: &Finding) -> bool {
        self.sources_and_fingerprints.contains(&Self::key(finding))
    }
}

fn fault(fault: &Fault, new: &NewFindings) -> Value {
    let findings = fault.findings.iter();
    json!({
        "rule": fault.newest().rule,
        "severity": fault.newest().severity,
        "findings": findings.map(|one| finding(one, new.contains(one))).collect_vec(),
    })
}

fn finding(finding: &Finding, is_new: bool) -> Value {
    let mut places = vec![place(&finding.location, &finding.label)];
    for related in &finding.related {
        places.push(place(&related.location, &related.message));
    }
    json!([
        finding.bundle,
        finding.edition(),
        finding.head,
        is_new,
        finding.message,
        finding.help,
        finding.effect,
        finding.modes.iter().join(", "),
        places
    ])
}

fn place(at: &Location, label: &str) -> Value {
    let excerpt = &at.excerpt;
    json!([
        at.path,
        at.line,
        excerpt.before().trim_start(),
        excerpt.inside(),
        excerpt.after(),
        label
    ])
}
