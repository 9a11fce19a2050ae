//! One fault, in the shape of the JSON report.

use itertools::Itertools;
use serde::Serialize;

use super::{Class, Evidence, Kinship, Location, Severity};
use crate::olm::Mode;
use crate::rbac::Request;
use crate::text::inert;
use crate::yaml::{Change, File};

/// One fault in one bundle, catalog, chart or set of manifests.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's id, such as `stale-image`.
    pub rule: &'static str,
    /// How sure the finding is.
    pub severity: Severity,
    pub(crate) class: Class,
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
    pub(crate) fix: Option<Box<Fix>>,
    /// What a pipeline or a validator gives for it, where that is more than its harm deserves.
    #[serde(skip)]
    pub(crate) if_submitted: Option<Severity>,
    #[serde(skip)]
    pub(crate) kinship: Option<Kinship>,
    /// The other findings of its cause, which it speaks for.
    #[serde(skip)]
    pub(crate) folded: Vec<Finding>,
    /// The bundle's author has said that it is intended.
    #[serde(skip)]
    pub(crate) is_intended: bool,
    /// A few words beside the marked text.
    #[serde(skip)]
    pub(crate) label: String,
    /// Tells one fault of a rule from another, and stays the same from version to version.
    #[serde(skip)]
    pub(crate) key: String,
    /// How many findings before it are alike in all that goes into a fingerprint.
    #[serde(skip)]
    pub(crate) repeat: u32,
    /// The things that it stands for, beside its modes and missing permissions.
    #[serde(skip)]
    pub(crate) parts: Vec<String>,
    /// What the rule looked at, of the evidence that another run may lack.
    #[serde(skip)]
    pub(crate) rests_on: Vec<Evidence>,
    #[serde(skip)]
    pub(crate) version: String,
    /// Tells one of a package's catalogs from the others.
    #[serde(skip)]
    pub(crate) catalog: String,
    /// What `catalog` is, or was, when the catalog is reached through another target.
    #[serde(skip)]
    pub(crate) other_catalog_labels: Vec<String>,
}

/// The other side of a disagreement.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Related {
    #[serde(flatten)]
    pub location: Location,
    pub message: String,
}

/// A permission that is needed and not granted.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Missing {
    pub verb: String,
    pub group: String,
    pub resource: String,
    pub name: String,
}

impl From<&Request<'_>> for Missing {
    fn from(request: &Request) -> Self {
        Self {
            verb: request.verb.into(),
            group: request.group.into(),
            resource: request.resource.into(),
            name: request.name.into(),
        }
    }
}

/// A change to one file that mends a finding. The JSON report has only its safety.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub(crate) struct Fix {
    pub safety: Safety,
    #[serde(skip)]
    pub path: String,
    /// Of the text that the finding was made from.
    #[serde(skip)]
    checksum: u64,
    #[serde(skip)]
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Safety {
    Safe,
    /// It widens RBAC, drops a digest, or moves an image to another repository.
    Unsafe,
}

impl Fix {
    pub fn new(file: &File, change: Change, safety: Safety) -> Box<Self> {
        Box::new(Self {
            safety,
            path: file.path.clone(),
            checksum: checksum(file),
            change,
        })
    }

    /// Whether `file` still has the text that the finding was made from.
    pub fn is_for(&self, file: &File) -> bool {
        self.checksum == checksum(file)
    }
}

fn checksum(file: &File) -> u64 {
    xxhash_rust::xxh3::xxh3_64(file.text().as_bytes())
}

impl Finding {
    /// With all else empty, for the rule and its runner to fill in.
    pub(crate) fn new(location: Location, message: String, help: String) -> Self {
        Self {
            rule: "",
            severity: Severity::Note,
            class: Class::Fault,
            message,
            help,
            package: String::new(),
            bundle: String::new(),
            source: String::new(),
            location,
            related: Vec::new(),
            modes: Vec::new(),
            fingerprint: String::new(),
            head: false,
            effect: String::new(),
            missing: Vec::new(),
            fix: None,
            if_submitted: None,
            kinship: None,
            folded: Vec::new(),
            is_intended: false,
            label: String::new(),
            key: String::new(),
            repeat: 0,
            parts: Vec::new(),
            rests_on: Vec::new(),
            version: String::new(),
            catalog: String::new(),
            other_catalog_labels: Vec::new(),
        }
    }

    /// Judges it as a pipeline judges what is submitted.
    pub(crate) fn submit(&mut self) {
        if let Some(severity) = self.if_submitted {
            self.severity = severity;
            self.class = Class::Policy;
        }
    }

    /// Itself, and the findings that it speaks for.
    pub(crate) fn unfolded(&self) -> impl Iterator<Item = &Finding> {
        std::iter::once(self).chain(&self.folded)
    }

    /// The fix that `--fix` would make. It leaves notes alone, since they are often intended.
    pub(crate) fn applicable_fix(&self) -> Option<&Fix> {
        if self.severity == Severity::Note {
            return None;
        }
        self.fix.as_deref()
    }

    pub(crate) fn inert_effect(&self) -> String {
        self.effect.lines().map(inert).join("\n")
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
