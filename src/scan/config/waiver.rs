//! Findings that the config accepts.

use std::path::Path;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use super::policy::RuleId;
use crate::discover::layout;
use crate::olm::{VersionRange, folder_version};
use crate::outcome::{Finding, LeftOut, Report, UnitKind, UnitRecord};

/// Findings that are accepted.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    rule: RuleId,
    /// Absent: every package.
    package: Option<String>,
    /// A range in OLM's syntax, such as ">=1.0.0 <1.2.0". Absent: every version.
    #[serde(default, deserialize_with = "range")]
    #[schemars(with = "Option<String>")]
    versions: Option<VersionRange>,
    /// Why the findings are accepted.
    #[serde(deserialize_with = "reason")]
    reason: String,
    /// The last day on which it holds, in UTC, as YYYY-MM-DD.
    #[serde(default, deserialize_with = "date")]
    #[schemars(with = "Option<String>")]
    expires: Option<Date>,
}

fn range<'de, D: Deserializer<'de>>(source: D) -> Result<Option<VersionRange>, D::Error> {
    VersionRange::parse(&String::deserialize(source)?)
        .map(Some)
        .map_err(de::Error::custom)
}

/// TOML has dates of its own, and people quote them too.
fn date<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Date>, D::Error> {
    let value = toml::Value::deserialize(source)?;
    let text = value
        .as_str()
        .map_or_else(|| value.to_string(), String::from);
    text.parse()
        .map(Some)
        .map_err(|_| de::Error::custom("write the date as YYYY-MM-DD"))
}

fn reason<'de, D: Deserializer<'de>>(source: D) -> Result<String, D::Error> {
    let reason = String::deserialize(source)?;
    if reason.trim().is_empty() {
        return Err(de::Error::custom("a waiver needs a reason"));
    }
    Ok(reason)
}

impl Waiver {
    pub fn hides(&self, finding: &Finding, today: Date) -> bool {
        self.expires.is_none_or(|last| today <= last) && self.matches(finding)
    }

    fn matches(&self, finding: &Finding) -> bool {
        let is_in_range = match &self.versions {
            Some(range) => {
                folder_version(&finding.version).is_some_and(|version| range.contains(&version))
            }
            None => true,
        };
        finding.rule == self.rule.0
            && self
                .package
                .as_ref()
                .is_none_or(|name| *name == finding.package)
            && is_in_range
    }

    /// What is amiss with it, if anything. `folder` is the config's.
    pub fn notice(&self, report: &Report, today: Date, folder: &Path) -> Option<String> {
        let problem = if let Some(last) = self.expires
            && last < today
        {
            format!("expired on {last}")
        } else if !report.findings.iter().any(|finding| self.matches(finding))
            && self.was_tested(report, folder)
        {
            "matches nothing".to_owned()
        } else {
            return None;
        };
        let package = self.package.as_deref().unwrap_or("every package");
        Some(format!(
            "the waiver of {} for {package} {problem} (\"{}\")",
            self.rule.0, self.reason
        ))
    }

    /// Whether the scan would have seen whatever the waiver is for.
    fn was_tested(&self, report: &Report, folder: &Path) -> bool {
        if !report.failures.is_empty() {
            return false;
        }
        let account = &report.account;
        let Some(name) = &self.package else {
            return account.is_whole() && self.ran_on_all(account.units.iter().collect());
        };
        let units: Vec<_> = account
            .units
            .iter()
            .filter(|unit| unit.package == *name)
            .collect();
        if !units.is_empty() {
            return self.ran_on_all(units);
        }
        // The package may be one of the repository's that the targets leave out.
        account.is_whole() && !folder.join(name).is_dir() && !layout::has_package(folder, name)
    }

    fn ran_on_all(&self, mut units: Vec<&UnitRecord>) -> bool {
        units.retain(|unit| {
            !matches!(
                unit.left_out(),
                Some(LeftOut::Unsupported(_) | LeftOut::NoPackage)
            )
        });
        // A lone bundle says nothing of its package's other versions.
        let has_all_versions = units.iter().any(|unit| unit.kind != UnitKind::Bundle);
        let rule = self.rule.0;
        has_all_versions
            && units
                .iter()
                .all(|unit| unit.run.is_some() && !unit.record.idle.contains(&rule))
            && units.iter().any(|unit| unit.has_rule(rule))
    }
}
