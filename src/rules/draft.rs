//! How a rule states a finding.

use super::Rule;
use crate::kube::Cause;
use crate::olm::catalog::{CatalogInput, Listing};
use crate::olm::graph::{Channel, Entry, Graph};
use crate::olm::{Bundle, Mode};
use crate::outcome::fingerprint::cause_key;
use crate::outcome::{Finding, Fix, Related, Severity};
use crate::rbac::{Request, suggest};
use crate::text::Span;
use crate::yaml::Node;
use crate::yaml::edit::{self, Edit};

/// A finding before it is tied to its rule and bundle.
#[must_use]
pub struct Draft {
    finding: Finding,
    severity: Option<Severity>,
    has_name: bool,
    pub(super) yields_to: Vec<&'static str>,
}

impl Draft {
    /// `help` says what to change.
    pub fn new<'a>(
        at: impl Into<Span<'a>>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        let finding = Finding {
            rule: "",
            severity: Severity::Note,
            message: message.into(),
            // A blank line marks where the YAML starts, so the sentence has none of its own.
            help: help.into().replace('\n', "\\n"),
            package: String::new(),
            bundle: String::new(),
            source: String::new(),
            location: at.into().into(),
            related: Vec::new(),
            modes: Vec::new(),
            fingerprint: String::new(),
            head: false,
            effect: String::new(),
            missing: Vec::new(),
            fix: None,
            is_intended: false,
            label: String::new(),
            key: String::new(),
            version: String::new(),
            catalog: String::new(),
        };
        Self {
            finding,
            severity: None,
            has_name: false,
            yields_to: Vec::new(),
        }
    }

    pub fn severity(mut self, severity: Severity) -> Self {
        self.severity = Some(severity);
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

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.finding.label = label.into();
        self
    }

    pub fn related<'a>(self, at: impl Into<Span<'a>>, message: impl Into<String>) -> Self {
        self.maybe_related(Some(at), message)
    }

    pub fn maybe_related<'a>(
        mut self,
        at: Option<impl Into<Span<'a>>>,
        message: impl Into<String>,
    ) -> Self {
        self.finding.related.extend(at.map(|at| Related {
            location: at.into().into(),
            message: message.into(),
        }));
        self
    }

    /// What the user would meet.
    pub fn effect(mut self, effect: impl Into<String>) -> Self {
        self.finding.effect = effect.into();
        self
    }

    /// The YAML that the help asks for.
    pub fn yaml(mut self, yaml: impl AsRef<str>) -> Self {
        self.finding.help = format!("{}\n\n{}", self.finding.help, yaml.as_ref());
        self
    }

    /// The edits that `--fix` makes, if the text allows them.
    pub fn fix(mut self, edits: Option<impl IntoIterator<Item = Edit>>) -> Self {
        self.finding.fix = edits
            .map(Vec::from_iter)
            .filter(|edits| !edits.is_empty())
            .map(|edits| Fix {
                edits,
                is_unsafe: false,
            });
        self
    }

    /// Mends it by putting `text` in the place of the string at `node`.
    pub fn fix_to(self, node: Node, text: &str) -> Self {
        self.fix(edit::replace_string(node, text).map(|edit| [edit]))
    }

    /// The help's YAML and the unsafe fix that grant an account more.
    pub fn granting<'a>(
        self,
        bundle: &Bundle,
        account: &str,
        is_cluster: bool,
        requests: impl IntoIterator<Item = Request<'a>>,
    ) -> Self {
        let requests = Vec::from_iter(requests);
        let mut draft = self.yaml(suggest::addition(
            bundle,
            account,
            is_cluster,
            requests.iter().copied(),
        ));
        draft.finding.fix =
            suggest::insertion(bundle, account, is_cluster, requests).map(|edit| Fix {
                edits: vec![edit],
                is_unsafe: true,
            });
        draft
    }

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

    pub fn missing<'a>(mut self, requests: impl IntoIterator<Item = Request<'a>>) -> Self {
        self.finding
            .missing
            .extend(requests.into_iter().map(Into::into));
        self
    }

    /// One cause gives one finding: this one is dropped when that rule has a warning or an error in the same bundle.
    pub fn yields_to(mut self, rule: &Rule) -> Self {
        self.yields_to.push(rule.id);
        self
    }

    pub(super) fn severity_under(&self, rule: &Rule) -> Severity {
        self.severity.unwrap_or(rule.severity)
    }

    /// Says which bundle a package's finding is about.
    pub fn in_bundle(self, bundle: &Bundle) -> Self {
        let finding = Finding {
            bundle: bundle.name.to_owned(),
            version: bundle.release(),
            fix: self.finding.fix.filter(|_| bundle.input.is_editable),
            ..self.finding
        };
        Self { finding, ..self }.in_source(&bundle.input.source)
    }

    /// Says which entry of a graph a package's finding is about.
    pub fn in_entry(mut self, graph: &Graph, channel: &Channel, entry: &Entry) -> Self {
        let Some(catalog) = graph.catalog else {
            return entry.bundle.into_iter().fold(self, Self::in_bundle);
        };
        self.finding.bundle = entry.name.text().to_owned();
        self.finding.version = entry
            .version
            .as_ref()
            .map(ToString::to_string)
            .unwrap_or_default();
        self.finding.key = format!("{} {}", channel.name, self.finding.key);
        self.in_catalog(catalog)
    }

    pub fn in_listing(mut self, listing: &Listing) -> Self {
        self.finding.bundle = listing.name().to_owned();
        self.finding.version = listing
            .version()
            .as_ref()
            .map(ToString::to_string)
            .unwrap_or_default();
        self
    }

    pub fn in_catalog(mut self, catalog: &CatalogInput) -> Self {
        self.finding.catalog.clone_from(&catalog.label);
        self.in_source(&catalog.source)
    }

    /// Says which folder or catalog a package's finding is about.
    pub fn in_source(mut self, source: &str) -> Self {
        self.finding.source = source.to_owned();
        self
    }

    pub(super) fn finish(self, rule: &Rule, package: &str) -> Finding {
        Finding {
            rule: rule.id,
            severity: self.severity_under(rule),
            package: package.to_owned(),
            ..self.finding
        }
    }
}

/// What one rule has to say of one bundle.
#[derive(Default)]
pub struct Verdict {
    pub(super) drafts: Vec<Draft>,
    pub(super) skips: Vec<&'static str>,
}

impl Verdict {
    pub fn report(&mut self, draft: Draft) {
        self.drafts.push(draft);
    }

    /// Records something that could not be judged for lack of evidence.
    pub fn skip(&mut self, reason: &'static str) {
        self.skips.push(reason);
    }
}

impl Extend<Draft> for Verdict {
    fn extend<T: IntoIterator<Item = Draft>>(&mut self, drafts: T) {
        self.drafts.extend(drafts);
    }
}
