//! Severities and waivers, applied to a finished scan.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use super::Config;
use crate::olm::{VersionRange, folder_version};
use crate::outcome::{Report, Severity};
use crate::rules;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
    Note,
    Off,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, JsonSchema)]
#[schemars(inline)]
pub struct RuleId(pub &'static str);

impl<'de> Deserialize<'de> for RuleId {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        rules::find(&String::deserialize(source)?)
            .map(|rule| Self(rule.id))
            .map_err(de::Error::custom)
    }
}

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

fn reason<'de, D: Deserializer<'de>>(source: D) -> Result<String, D::Error> {
    Some(String::deserialize(source)?)
        .filter(|text| !text.trim().is_empty())
        .ok_or_else(|| de::Error::custom("a waiver needs a reason"))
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

impl Waiver {
    fn holds_for(&self, package: &str, version: &str) -> bool {
        let is_in = |range: &VersionRange| {
            folder_version(version).is_some_and(|version| range.contains(&version))
        };
        self.package.as_deref().is_none_or(|name| name == package)
            && self.versions.as_ref().is_none_or(is_in)
    }
}

impl Config {
    /// `is_partial` says that the scan leaves out packages, so that a waiver may match what it did not see.
    pub fn apply(&self, report: &mut Report, is_partial: bool) {
        for finding in &mut report.findings {
            finding.severity = match self.rules.get(&RuleId(finding.rule)) {
                Some(Level::Error) => Severity::Error,
                Some(Level::Warning) => Severity::Warning,
                Some(Level::Note) => Severity::Note,
                Some(Level::Off) | None => finding.severity,
            };
        }
        let today = jiff::tz::Offset::UTC
            .to_datetime(jiff::Timestamp::now())
            .date();
        let matches = |waiver: &Waiver, finding: &crate::Finding| {
            finding.rule == waiver.rule.0 && waiver.holds_for(&finding.package, &finding.version)
        };
        for waiver in &self.waivers {
            let problem = match waiver.expires.filter(|&last| last < today) {
                Some(last) => format!("expired on {last}"),
                None if report
                    .findings
                    .iter()
                    .any(|finding| matches(waiver, finding))
                    || !self.was_tested(waiver, report, is_partial) =>
                {
                    continue;
                }
                None => "matches nothing".into(),
            };
            let package = waiver.package.as_deref().unwrap_or("every package");
            report.notices.push(format!(
                "{}: the waiver of {} for {package} {problem} (\"{}\")",
                self.path.display(),
                waiver.rule.0,
                waiver.reason
            ));
        }
        report.suppress(|finding| {
            self.waivers.iter().any(|waiver| {
                waiver.expires.is_none_or(|last| today <= last) && matches(waiver, finding)
            })
        });
    }

    /// Whether the scan would have seen whatever the waiver is for.
    fn was_tested(&self, waiver: &Waiver, report: &Report, is_partial: bool) -> bool {
        let is_elsewhere = |name: &str| {
            [name, &format!("operators/{name}")]
                .iter()
                .any(|folder| self.path.with_file_name(folder).is_dir())
        };
        let is_whole =
            |scope: &crate::outcome::Scope| scope.is_whole && scope.rules.contains(&waiver.rule.0);
        report.failures.is_empty()
            && match waiver.package.as_deref() {
                Some(name) => report
                    .packages
                    .get(name)
                    .map_or(!is_partial && !is_elsewhere(name), is_whole),
                None => {
                    !is_partial
                        && report.packages.values().all(|scope| scope.is_whole)
                        && report.packages.values().any(is_whole)
                }
            }
    }
}
