//! The identity of a finding, which baselines store. What goes into it never changes.

use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;

use super::Finding;
use crate::kube::Cause;
use crate::text::table_rows;

/// 80 bits: no two findings of a catalog collide, and a baseline's lines stay short.
const HEX_DIGITS: usize = 20;

/// Gives each finding its fingerprint. Those that are alike in all else are numbered in order.
pub fn stamp(findings: &mut [Finding]) {
    let mut seen: HashMap<String, u32> = HashMap::new();
    for finding in findings {
        let count = seen.entry(identity(finding, &finding.catalog)).or_default();
        finding.repeat = *count;
        *count += 1;
        finding.fingerprint = in_catalog(finding, &finding.catalog);
    }
}

/// The fingerprint that a finding has when its catalog goes by `label`.
pub fn in_catalog(finding: &Finding, label: &str) -> String {
    let text = format!("{}\0{}", identity(finding, label), finding.repeat);
    blake3::hash(text.as_bytes()).to_hex()[..HEX_DIGITS].to_owned()
}

fn identity(finding: &Finding, catalog: &str) -> String {
    [
        finding.rule,
        &finding.package,
        &finding.bundle,
        &finding.version,
        catalog,
        &finding.key,
    ]
    .join("\0")
}

/// The text that stands for a cause in a finding's key.
pub fn cause_key(cause: &Cause) -> String {
    static RELEASED: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let rows = table_rows(include_str!("../data/released-keys.tsv"));
        rows.map(|row| (row[0], row[1])).collect()
    });
    let values = cause.values.iter().map(String::as_str);
    match RELEASED.get(cause.name) {
        Some(template) => template.split("{}").interleave(values).collect(),
        None => std::iter::once(cause.name).chain(values).join(" "),
    }
}

/// The text that stands for a list of names in a finding's key.
pub fn list_key(names: impl IntoIterator<Item = String>) -> String {
    const MOST_NAMES: usize = 5;
    let mut names = names.into_iter().unique().collect_vec();
    if names.len() > MOST_NAMES {
        let rest = names.split_off(MOST_NAMES - 1);
        names.push(format!("{} more", rest.len()));
    }
    let last = names.pop().unwrap_or_default();
    if names.is_empty() {
        last
    } else {
        format!("{} and {last}", names.join(", "))
    }
}
