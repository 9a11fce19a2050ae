//! How a rule states a finding.

use itertools::Itertools;
use semver::Version;

use super::{Gate, Profile, Rule};
use crate::kube::Cause;
use crate::olm::catalog::{CatalogInput, Listing};
use crate::olm::graph::{Channel, Entry, Graph};
use crate::olm::{Bundle, Mode};
use crate::operator::Operator;
use crate::outcome::fingerprint::cause_key;
use crate::outcome::{Class, Evidence, Finding, Fix, Kinship, Related, Safety, Severity};
use crate::rbac::Request;
use crate::rbac::suggest::{self, Home};
use crate::text::Span;
use crate::yaml::{Change, File};

/// A finding before it is tied to its rule and its package.
#[must_use]
pub struct Draft {
    finding: Finding,
    /// `None` for the rule's own.
    severity: Option<Severity>,
    /// `None` for the rule's own.
    class: Option<Class>,
    gate: Option<Gate>,
    has_name: bool,
    /// The file that the fix is for.
    fixed_file: Option<File>,
    pub(super) yields_to: Vec<&'static str>,
}

impl Draft {
    /// `help` says what to change.
    pub fn new<'a>(
        at: impl Into<Span<'a>>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            finding: Finding::new(at.into().into(), message.into(), one_line(help.into())),
            severity: None,
            class: None,
            gate: None,
            has_name: false,
            fixed_file: None,
            yields_to: Vec::new(),
        }
    }

    pub fn severity(mut self, severity: Severity) -> Self {
        self.severity = Some(severity);
        self
    }

    /// For a kind of finding that is not of its rule's class.
    pub fn class(mut self, class: Class) -> Self {
        self.class = Some(class);
        self
    }

    /// Makes it an error in a submission that has to pass this gate.
    pub fn refused_by(mut self, gate: Gate) -> Self {
        self.gate = Some(gate);
        self
    }

    /// The findings of this rule that share `cause` are shown as one, which lists their subjects.
    pub fn kin(mut self, cause: impl Into<String>, subject: impl Into<String>) -> Self {
        self.finding.kinship = Some(Kinship {
            cause: cause.into(),
            subject: subject.into(),
            shared_part: None,
        });
        self
    }

    /// As `kin`, for findings that may each tell of more than `shared_part`, which is their cause.
    pub fn kin_in_part(mut self, shared_part: String, subject: impl Into<String>) -> Self {
        self.finding.kinship = Some(Kinship {
            cause: shared_part.clone(),
            subject: subject.into(),
            shared_part: Some(shared_part),
        });
        self
    }

    /// What the finding is about, where a rule can fire more than once: a name from the document,
    /// never words of the message. It is the key that goes into the fingerprint.
    pub fn about(mut self, name: impl Into<String>) -> Self {
        self.finding.key = name.into();
        self.has_name = true;
        self
    }

    /// Which of a rule's faults this is. It follows the name from [`Self::about`] in the key.
    pub fn cause(mut self, cause: &Cause) -> Self {
        if self.has_name {
            self.finding.key.push(' ');
        }
        self.finding.key += &cause_key(cause);
        self
    }

    /// The things that the finding stands for, where it may come to stand for more. A baseline
    /// hides it only until it does. Like a key, a part is never words of the message. The modes and
    /// the missing permissions count as parts already.
    pub fn parts(mut self, parts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.finding.parts.extend(parts.into_iter().map(Into::into));
        self
    }

    /// A few words beside the marked text.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.finding.label = label.into();
        self
    }

    pub fn related<'a>(mut self, at: impl Into<Span<'a>>, message: impl Into<String>) -> Self {
        self.finding.related.push(Related {
            location: at.into().into(),
            message: message.into(),
        });
        self
    }

    pub fn maybe_related<'a>(
        self,
        at: Option<impl Into<Span<'a>>>,
        message: impl Into<String>,
    ) -> Self {
        match at {
            Some(at) => self.related(at, message),
            None => self,
        }
    }

    /// What the user would meet.
    pub fn effect(self, effect: impl Into<String>) -> Self {
        self.effect_lines([effect.into()])
    }

    /// As [`Self::effect`], for a message of the API server's that has several lines.
    pub fn effect_lines(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.finding.effect = lines.into_iter().map(one_line).join("\n");
        self
    }

    /// The YAML that the help asks for.
    pub fn yaml(mut self, yaml: impl AsRef<str>) -> Self {
        self.finding.help = format!("{}\n\n{}", self.finding.help, yaml.as_ref());
        self
    }

    /// What `--fix` changes in `file`.
    pub fn fix(mut self, file: &File, change: Option<Change>, safety: Safety) -> Self {
        self.finding.fix = change.map(|change| Fix::new(file, change, safety));
        self.fixed_file = Some(file.as_written().clone());
        self
    }

    /// The help's YAML, and the unsafe fix, that grant an account what it is missing.
    pub fn granting(self, operator: &Operator, home: &Home, missing: &[Request]) -> Self {
        let yaml = suggest::addition(
            operator,
            home.account,
            home.is_cluster,
            missing.iter().copied(),
        );
        let draft = self.yaml(yaml).missing(missing);
        match home.file() {
            Some(file) => draft.fix(file, home.insertion(missing), Safety::Unsafe),
            None => draft,
        }
    }

    /// The operator's author has said that it is meant, so it counts as waived.
    pub fn intended_if(mut self, is_intended: bool) -> Self {
        self.finding.is_intended = is_intended;
        self
    }

    pub fn modes(mut self, modes: impl IntoIterator<Item = Mode>) -> Self {
        self.finding.modes.extend(modes);
        self.finding.modes.sort();
        self.finding.modes.dedup();
        self
    }

    pub fn missing(mut self, requests: &[Request]) -> Self {
        self.finding.missing.extend(requests.iter().map(Into::into));
        self
    }

    /// One cause gives one finding: this one is dropped when that rule has a warning or an error in
    /// the same bundle.
    pub fn yields_to(mut self, rule: &Rule) -> Self {
        self.yields_to.push(rule.id);
        self
    }

    /// Says which bundle a package's finding is about.
    pub fn in_bundle(mut self, bundle: &Bundle) -> Self {
        self.finding.bundle = bundle.name.to_owned();
        self.finding.version = bundle.release().to_owned();
        self.in_source(bundle.source)
    }

    /// Says which entry of a graph a package's finding is about.
    pub fn in_entry(mut self, graph: &Graph, channel: &Channel, entry: &Entry) -> Self {
        if let Some(catalog) = graph.catalog {
            self.finding.bundle = entry.name.text().to_owned();
            self.finding.version = spelt(entry.version.as_ref());
            self.finding.key = format!("{} {}", channel.name, self.finding.key);
            return self.in_catalog(catalog);
        }
        match entry.bundle {
            Some(bundle) => self.in_bundle(bundle),
            None => self,
        }
    }

    /// Says which of a catalog's bundles a finding is about.
    pub fn in_listing(mut self, listing: &Listing) -> Self {
        self.finding.bundle = listing.name().to_owned();
        self.finding.version = spelt(listing.version().as_ref());
        self
    }

    pub fn in_catalog(mut self, catalog: &CatalogInput) -> Self {
        self.finding.catalog.clone_from(&catalog.label);
        self.finding
            .other_catalog_labels
            .clone_from(&catalog.other_labels);
        self.in_source(&catalog.source)
    }

    /// Says which folder or catalog a package's finding is about.
    pub fn in_source(mut self, source: &str) -> Self {
        self.finding.source = source.to_owned();
        self
    }

    pub(super) fn in_operator(mut self, operator: &Operator) -> Self {
        self.finding.bundle = operator.name.to_owned();
        self.finding.version = operator.release().to_owned();
        if !operator.input.is_editable {
            self.finding.fix = None;
        }
        // Each version has causes of its own.
        if let Some(kinship) = &mut self.finding.kinship {
            kinship.cause = format!("{} {}", operator.input.source, kinship.cause);
        }
        self.in_source(&operator.input.source)
    }

    pub(super) fn resting_on(mut self, evidence: &[Evidence]) -> Self {
        self.finding.rests_on = evidence.to_vec();
        self
    }

    pub(super) fn severity_under(&self, rule: &Rule) -> Severity {
        self.severity.unwrap_or(rule.severity)
    }

    pub(super) fn class_under(&self, rule: &Rule) -> Class {
        self.class.unwrap_or(rule.class)
    }

    /// The finding as a sweep has it.
    pub(super) fn finish(self, rule: &Rule, package: &str, profiles: &[Profile]) -> Finding {
        let severity = self.severity_under(rule);
        let mut finding = Finding {
            rule: rule.id,
            severity,
            class: self.class_under(rule),
            package: package.to_owned(),
            ..self.finding
        };
        if finding.class == Class::Policy {
            finding.if_submitted = Some(severity);
        }
        if finding.class != Class::Fault {
            finding.severity = Severity::Note;
        }
        let is_refused = self.gate.is_some_and(|gate| gate.applies_under(profiles));
        if is_refused && finding.severity < Severity::Error {
            finding.if_submitted = Some(Severity::Error);
        }
        // A fix is offered only if it can be made. Trying costs a parse, so it is spared for notes,
        // which `--fix` leaves alone.
        if let (Some(fix), Some(file)) = (&finding.fix, &self.fixed_file)
            && severity > Severity::Note
            && let Err(error) = fix.change.apply(file)
        {
            log::info!("{}: --fix cannot mend {}: {error}", file.path, rule.id);
            finding.fix = None;
        }
        finding
    }
}

/// A line break marks where the YAML starts, or the server's next line. Text from a bundle has
/// none.
fn one_line(text: String) -> String {
    if text.contains('\n') {
        text.replace('\n', "\\n")
    } else {
        text
    }
}

fn spelt(version: Option<&Version>) -> String {
    version.map(Version::to_string).unwrap_or_default()
}
