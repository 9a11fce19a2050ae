//! What a scan found, in the shape of the JSON report.

use serde::Serialize;

use crate::olm::Mode;
use crate::rbac::Request;
use crate::text::{Position, Span, inert};
use crate::yaml::edit::Edit;

/// How sure a finding is.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// True, but often intended.
    Note,
    /// Very likely a fault.
    Warning,
    /// Provably broken in a mode that the bundle claims to support.
    Error,
}

impl std::fmt::Display for Severity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// A place in a file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The file, spelt from the target as it was given.
    pub path: String,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    #[serde(skip)]
    pub(crate) excerpt: Excerpt,
}

/// The source line, cut down around the marked part.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub text: Box<str>,
    pub marked: std::ops::Range<usize>,
}

impl From<Span<'_>> for Location {
    fn from(span: Span) -> Self {
        const MARGIN: usize = 160;
        let text = span.source.text();
        let Position { line, column } = span.position();
        let line_start = span.line_start();
        let from = text.ceil_char_boundary(span.start.saturating_sub(MARGIN).max(line_start));
        let ahead = &text[span.start..text.floor_char_boundary(span.start + 2 * MARGIN)];
        let to = span.start + ahead.find(['\r', '\n']).unwrap_or(ahead.len());
        Self {
            path: span.source.path.clone(),
            line,
            column,
            excerpt: Excerpt {
                text: text[from..to].into(),
                marked: span.start - from..span.end.min(to) - from,
            },
        }
    }
}

/// The other side of a disagreement.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Related {
    #[serde(flatten)]
    pub location: Location,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Missing {
    pub verb: String,
    pub group: String,
    pub resource: String,
    pub name: String,
}

impl From<Request<'_>> for Missing {
    fn from(
        Request {
            verb,
            group,
            resource,
            name,
            ..
        }: Request,
    ) -> Self {
        Self {
            verb: verb.into(),
            group: group.into(),
            resource: resource.into(),
            name: name.into(),
        }
    }
}

/// Edits to one file that mend a finding.
#[derive(Clone, Debug)]
pub(crate) struct Fix {
    pub edits: Vec<Edit>,
    /// It widens permissions.
    pub is_unsafe: bool,
}

impl Serialize for Fix {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(if self.is_unsafe { "unsafe" } else { "safe" })
    }
}

/// One fault in one bundle.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's id, such as `stale-image`.
    pub rule: &'static str,
    /// How sure the finding is.
    pub severity: Severity,
    /// What disagrees.
    pub message: String,
    /// What to change. YAML may follow after a blank line.
    pub help: String,
    /// The package's name.
    pub package: String,
    /// The CSV's name.
    pub bundle: String,
    /// The bundle's folder or image reference.
    pub source: String,
    /// Where to make the change.
    pub location: Location,
    pub(crate) related: Vec<Related>,
    pub(crate) modes: Vec<Mode>,
    /// Identifies the finding across moved lines and a moved checkout.
    pub fingerprint: String,
    /// The bundle is the head of a channel, or the finding is about a whole package.
    pub(crate) head: bool,
    /// What the user would meet.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) effect: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) missing: Vec<Missing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fix: Option<Fix>,
    /// The bundle's author has said that it is intended.
    #[serde(skip)]
    pub(crate) is_intended: bool,
    #[serde(skip)]
    pub(crate) label: String,
    /// Tells one fault of a rule from another, and stays the same from version to version.
    #[serde(skip)]
    pub(crate) key: String,
    #[serde(skip)]
    pub(crate) version: String,
    /// Tells one of a package's catalogs from the others.
    #[serde(skip)]
    pub(crate) catalog: String,
}

impl Finding {
    /// The server's escalation message has a line for each rule. Any other line break is the bundle's own.
    pub(crate) fn inert_effect(&self) -> String {
        self.effect
            .split("\n{")
            .map(inert)
            .collect::<Vec<_>>()
            .join("\n{")
    }

    /// The message, the effect and the help, for formats that have one text to a finding.
    pub(crate) fn in_full(&self) -> String {
        let effect = if self.effect.is_empty() {
            String::new()
        } else {
            format!("Effect: {}\n", self.inert_effect())
        };
        format!("{}\n{effect}Fix: {}", inert(&self.message), self.help)
    }

    /// What tells it from the same fault elsewhere in the package: a version, a catalog or both.
    pub(crate) fn edition(&self) -> String {
        match (self.version.as_str(), self.catalog.as_str()) {
            ("", "") => self.source.clone(),
            (one, "") | ("", one) => one.to_owned(),
            (version, catalog) => format!("{version} ({catalog})"),
        }
    }
}
