//! Severities and waivers, applied to a finished scan.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use super::Config;
use crate::outcome::{Report, Severity};
use crate::rules;
use crate::system::disk;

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

impl Config {
    /// Sets the severities, and then takes out what is waived.
    pub fn apply(&self, report: &mut Report) {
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
        for waiver in &self.waivers {
            if let Some(notice) = waiver.notice(report, today, &disk::above(&self.path)) {
                report
                    .notices
                    .push(format!("{}: {notice}", self.path.display()));
            }
        }
        report.waive(|finding| {
            self.waivers
                .iter()
                .any(|waiver| waiver.hides(finding, today))
        });
    }
}
