//! The cases in tests/cases, a file for each rule. docs/development.md has their format.

mod parse;
mod step;

use std::collections::BTreeMap;
use std::fs;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::registry::{OCI, Registry, bundle_layer, config};
use super::{BASE, CSV, Output, Sandbox, TRIAL, operators, project};

pub use step::{Step, bundle_folder};

/// What a case with a `label` pushes its bundle as.
pub const BUNDLE_IMAGE: &str = "demo:1.0.0";
/// The version of the bundle in that image.
pub const BUNDLE_IMAGE_VERSION: &str = "1.0.0";

/// Files to build, and what one rule must say of them.
#[derive(Clone)]
pub struct Case {
    pub title: String,
    /// The severities of the rule's findings, in order. A case that must stay quiet has none.
    pub expected: Vec<String>,
    /// It is picked as the rule's bad example in the documentation, or if quiet, as its good one.
    pub is_example: bool,
    pub target: Target,
    pub steps: Vec<Step>,
    /// Texts that the rule's findings must hold, as JSON.
    says: Vec<String>,
    /// No other rule may give a warning or an error.
    is_alone: bool,
}

/// What a case checks.
#[derive(Clone)]
pub enum Target {
    /// Whatever these arguments of `olmscan check` name.
    Files { arguments: String },
    /// The bundle 1.0.0, as an image with this label.
    BundleImage { key: String, value: String },
    /// The package, against a registry that holds only this image.
    Inspected { image: String },
    /// Whatever these arguments of `olmscan trial` name, with the test operator in a registry.
    Trial { arguments: String },
}

/// A case's files on disk, with the registry that it needs.
pub struct Prepared {
    pub sandbox: Sandbox,
    /// `check` or `trial`.
    pub command: &'static str,
    pub arguments: String,
    pub registry: Option<Registry>,
}

impl Prepared {
    pub fn check(&self) -> Output {
        if self.command == "check" {
            return self.sandbox.check(&self.arguments);
        }
        // Several tests run each case, and a trial takes seconds. These cases change only the CSV.
        static TRIALS: Mutex<BTreeMap<String, Arc<OnceLock<Output>>>> = Mutex::new(BTreeMap::new());
        let command = format!("trial {} --format json", self.arguments);
        let csv = self
            .sandbox
            .read(&format!("{}/{CSV}", bundle_folder("1.0.0")));
        let slot = Arc::clone(TRIALS.lock().entry(csv + &command).or_default());
        slot.get_or_init(|| self.sandbox.run(&command)).clone()
    }
}

/// In the order of `olmscan rules`.
pub fn rule_ids() -> Vec<String> {
    let listing = Sandbox::new().run("rules").stdout;
    // A rule's line is indented under the title of its family.
    let rule_lines = listing.lines().filter(|line| line.starts_with(' '));
    rule_lines
        .filter_map(|line| line.split_whitespace().next())
        .map(String::from)
        .collect()
}

pub fn cases(rule: &str) -> Vec<Case> {
    let path = format!("tests/cases/{rule}.txt");
    let text = fs::read_to_string(project(&path)).unwrap_or_else(|error| panic!("{path}: {error}"));
    parse::file(&text).unwrap_or_else(|problem| panic!("{path}: {problem}"))
}

impl Case {
    pub fn is_quiet(&self) -> bool {
        self.expected.is_empty()
    }

    /// The bundle that its versions start from.
    pub fn fixture(&self) -> &'static str {
        match self.target {
            Target::Trial { .. } => TRIAL,
            _ => BASE,
        }
    }

    /// A case that checks the same target, built by other steps, and must stay quiet.
    pub fn quiet_with(&self, steps: Vec<Step>) -> Self {
        Self {
            title: self.title.clone(),
            expected: Vec::new(),
            is_example: false,
            target: self.target.clone(),
            steps,
            says: Vec::new(),
            is_alone: false,
        }
    }

    pub fn prepare(&self) -> Prepared {
        self.try_prepare()
            .unwrap_or_else(|problem| panic!("{}: {problem}", self.title))
    }

    /// Fails when a step does not find the file or the text that it changes.
    pub fn try_prepare(&self) -> Result<Prepared, String> {
        let sandbox = Sandbox::new();
        for step in &self.steps {
            step.apply(&sandbox)?;
        }
        Ok(match &self.target {
            Target::Files { arguments } => Prepared {
                sandbox,
                command: "check",
                arguments: arguments.clone(),
                registry: None,
            },
            Target::Trial { arguments } => Prepared {
                registry: Some(operators::publish_widgets(&sandbox)),
                sandbox,
                command: "trial",
                arguments: arguments.clone(),
            },
            Target::BundleImage { key, value } => with_bundle_image(sandbox, json!({key: value})),
            Target::Inspected { image } => with_operator_image(sandbox, image),
        })
    }

    /// Those of the rule's findings, joined by spaces.
    pub fn fingerprints(&self, rule: &str) -> String {
        let findings = self.prepare().check().findings();
        findings
            .iter()
            .filter(|finding| finding["rule"] == rule)
            .map(|finding| finding["fingerprint"].as_str().unwrap())
            .join(" ")
    }

    /// Whether a baseline of just these fingerprints hides one finding each, and leaves none.
    pub fn is_hidden_by(&self, rule: &str, fingerprints: &str) -> bool {
        let entry = |fingerprint| {
            json!({
                "package": "",
                "bundle": "",
                "rule": rule,
                "severity": "error",
                "message": "",
                "fingerprint": fingerprint,
            })
        };
        let entries = fingerprints.split(' ').map(entry).collect_vec();
        let baseline = json!({"version": 1, "findings": entries});

        let mut prepared = self.prepare();
        prepared.sandbox.write("pinned.json", baseline.to_string());
        prepared.arguments += " --baseline pinned.json";
        let output = prepared.check();
        output.json()["summary"]["suppressed"] == entries.len()
            && !output.rules().iter().any(|found| found == rule)
    }

    /// Runs the case. If it does not go as written, this says what happened.
    pub fn problem(&self, rule: &str) -> Option<String> {
        let output = self.prepare().check();
        let mismatch = self.mismatch(rule, &output)?;
        let mut problem = format!("{rule}: {}: {mismatch}", self.title);
        for finding in output.findings() {
            problem += &format!(
                "\n    {} {} {} {}",
                finding["severity"], finding["rule"], finding["message"], finding["help"]
            );
        }
        Some(problem)
    }

    /// How the output of the case departs from what it expects.
    pub fn mismatch(&self, rule: &str, output: &Output) -> Option<String> {
        if output.code == 2 {
            return Some(format!("the run failed: {}", output.stderr));
        }
        let (ours, others): (Vec<Value>, Vec<Value>) = output
            .findings()
            .into_iter()
            .partition(|finding| finding["rule"] == rule);

        let severities = ours
            .iter()
            .map(|finding| finding["severity"].as_str().unwrap())
            .collect_vec();
        if severities != self.expected {
            return Some(format!("expected {:?}, got {severities:?}", self.expected));
        }
        let said = serde_json::to_string(&ours).unwrap();
        if let Some(text) = self.says.iter().find(|&text| !said.contains(text)) {
            return Some(format!("no finding says {text:?}"));
        }
        if self.is_alone && others.iter().any(|other| other["severity"] != "note") {
            return Some("another rule warns too".into());
        }
        let is_broken = others
            .iter()
            .any(|other| other["rule"] == "manifest-invalid");
        if self.is_quiet() && is_broken {
            return Some("a file is broken, which would keep any rule quiet".into());
        }
        None
    }
}

fn with_bundle_image(sandbox: Sandbox, labels: Value) -> Prepared {
    let registry = Registry::start();
    let csv = sandbox.read(&format!("{}/{CSV}", bundle_folder(BUNDLE_IMAGE_VERSION)));
    registry.push_as(BUNDLE_IMAGE, OCI, &config(labels), &[bundle_layer(&csv)]);
    Prepared {
        sandbox,
        command: "check",
        arguments: format!("{}/{BUNDLE_IMAGE} --plain-http", registry.host),
        registry: Some(registry),
    }
}

fn with_operator_image(sandbox: Sandbox, image: &str) -> Prepared {
    let registry = Registry::start();
    registry.push(image, &[b"a layer".to_vec()]);
    sandbox.mirror_to(&registry.host);
    Prepared {
        sandbox,
        command: "check",
        arguments: "demo --inspect-images".into(),
        registry: Some(registry),
    }
}
