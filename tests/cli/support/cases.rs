//! Reads the cases in tests/cases, a file for each rule. docs/development.md has their format.

use std::fs;

use itertools::Itertools;

use super::registry::{OCI, Registry, bundle_layer, config};
use super::{CSV, Sandbox, WATCH_ENV, project};

pub struct Case {
    pub sandbox: Sandbox,
    pub title: String,
    /// The severities expected of the rule, in order; none for a case that must stay quiet.
    pub expected: Vec<String>,
    pub arguments: String,
    says: Vec<String>,
    is_alone: bool,
    /// With `label` it holds the bundle 1.0.0, and with `image` an operator's image.
    _registry: Option<Registry>,
}

/// Text that does not compress below this many KiB.
fn noise(size: usize) -> String {
    let mut bytes = vec![0; size * 1024];
    blake3::Hasher::new().finalize_xof().fill(&mut bytes);
    base64::Engine::encode(&base64::prelude::BASE64_STANDARD, bytes)
}

fn expand(text: &str) -> String {
    let digests = ["a", "b", "c"].map(|digit| {
        (
            format!("DIGEST_{}", digit.to_uppercase()),
            format!("sha256:{}", digit.repeat(64)),
        )
    });
    let text = text
        .replace("WATCH_ENV", WATCH_ENV)
        .replace("IMAGE:", "registry.example/demo/operator:")
        .replace("IMAGE@", "registry.example/demo/operator@");
    let text = match text.split_once("NOISE:") {
        Some((before, size)) => format!("{before}{}", noise(size.parse().unwrap())),
        None => text,
    };
    digests
        .iter()
        .fold(text, |text, (name, digest)| text.replace(name, digest))
}

impl Case {
    fn parse(text: &str) -> Self {
        let mut sections = text.trim_end().split("\n--- ");
        let mut head = sections.next().unwrap().lines();
        let (expected, title) = head.next().unwrap().split_once(": ").unwrap();
        let settings = head
            .map(|line| line.split_once(' ').unwrap_or((line, "")))
            .collect_vec();
        let values = |name: &'static str| {
            settings
                .iter()
                .filter(move |(key, _)| *key == name)
                .map(|(_, value)| value.to_string())
        };
        let mut case = Self {
            _registry: None,
            sandbox: Sandbox::new(),
            title: title.to_owned(),
            expected: expected
                .split(' ')
                .filter(|word| *word != "quiet")
                .map(String::from)
                .collect(),
            arguments: values("check").next().unwrap_or("demo".into()),
            says: values("says").collect(),
            is_alone: values("alone").next().is_some(),
        };
        for section in sections {
            let (name, body) = section.split_once('\n').unwrap_or((section, ""));
            match name {
                "commit" => ["init -q", "add .", "commit -qm published"]
                    .iter()
                    .for_each(|step| case.sandbox.git(step)),
                _ => case.build(name, &expand(body)),
            }
        }
        if let Some(label) = values("label").next() {
            let (registry, (key, value)) = (Registry::start(), label.split_once('=').unwrap());
            let layer = bundle_layer(&case.sandbox.read(&format!("demo/1.0.0/{CSV}")));
            registry.push_as(
                "demo:1.0.0",
                OCI,
                &config(serde_json::json!({key: value})),
                &[layer],
            );
            case.arguments = format!("{}/demo:1.0.0 --plain-http", registry.host);
            case._registry = Some(registry);
        }
        if let Some(name) = values("image").next() {
            let registry = Registry::start();
            registry.push(&name, &[b"a layer".to_vec()]);
            case.sandbox.mirror_to(&registry.host);
            (case.arguments, case._registry) = ("demo --inspect-images".into(), Some(registry));
        }
        case
    }

    fn build(&self, name: &str, body: &str) {
        let version = name.split('/').next().unwrap();
        let is_bundle = version.starts_with(|c: char| c.is_ascii_digit());
        if is_bundle && !self.sandbox.path(&format!("demo/{version}")).exists() {
            self.sandbox.bundle(&format!("demo/{version}"), version);
        }
        let path = match is_bundle {
            true if name == version => format!("demo/{version}/{CSV}"),
            true => format!("demo/{name}"),
            false => name.to_owned(),
        };
        if body == "deleted" {
            fs::remove_file(self.sandbox.path(&path)).unwrap();
        } else if let Some(edits) = body.strip_prefix("~ ") {
            for edit in edits.split("\n~ ") {
                let (from, to) = edit.split_once(" =>").unwrap();
                self.sandbox
                    .edit(&path, from, to.strip_prefix(' ').unwrap_or(to));
            }
        } else if !body.is_empty() {
            self.sandbox.write(&path, format!("{body}\n"));
        }
    }

    /// Those of the rule's findings, joined by spaces.
    pub fn fingerprints(&self, rule: &str) -> String {
        let findings = self.sandbox.check(&self.arguments).findings();
        let ours = findings.iter().filter(|finding| finding["rule"] == rule);
        ours.map(|finding| finding["fingerprint"].as_str().unwrap())
            .join(" ")
    }

    /// Whether a baseline of just these fingerprints hides one finding each, and leaves none.
    pub fn is_hidden_by(&self, rule: &str, fingerprints: &str) -> bool {
        let entries: Vec<_> = fingerprints.split(' ').map(|fingerprint| serde_json::json!({
            "package": "", "bundle": "", "rule": rule, "severity": "error", "message": "", "fingerprint": fingerprint,
        })).collect();
        let baseline = serde_json::json!({"version": 1, "findings": entries});
        self.sandbox.write("pinned.json", baseline.to_string());
        let output = self
            .sandbox
            .check(&format!("{} --baseline pinned.json", self.arguments));
        output.json()["summary"]["suppressed"] == entries.len()
            && !output.rules().iter().any(|found| found == rule)
    }

    pub fn problem(&self, rule: &str) -> Option<String> {
        let output = self.sandbox.check(&self.arguments);
        let (ours, others): (Vec<_>, Vec<_>) = output
            .findings()
            .into_iter()
            .partition(|finding| finding["rule"] == rule);
        let said = serde_json::to_string(&ours).unwrap();
        // A broken fixture would keep every rule quiet.
        let is_broken = output.code == 2
            || self.expected.is_empty()
                && others
                    .iter()
                    .any(|other| other["rule"] == "manifest-invalid");
        let is_right = ours
            .iter()
            .map(|finding| finding["severity"].as_str().unwrap())
            .eq(self.expected.iter().map(String::as_str))
            && self.says.iter().all(|text| said.contains(text))
            && (!self.is_alone || others.iter().all(|other| other["severity"] == "note"));
        let seen = output
            .findings()
            .iter()
            .map(|f| {
                format!(
                    "\n    {} {} {} {}",
                    f["severity"], f["rule"], f["message"], f["help"]
                )
            })
            .join("");
        (is_broken || !is_right).then(|| format!("{rule}: {}: {}{seen}", self.title, output.stderr))
    }
}

pub fn rule_ids() -> Vec<String> {
    let listing = Sandbox::new().run("rules").stdout;
    listing
        .lines()
        .filter_map(|line| Some(line.strip_prefix("  ")?.split(' ').next()?.to_owned()))
        .collect()
}

pub fn cases(rule: &str) -> Vec<Case> {
    let text = fs::read_to_string(project(&format!("tests/cases/{rule}.txt")))
        .unwrap_or_else(|_| panic!("{rule} has no cases"));
    format!("\n{text}")
        .split("\n=== ")
        .skip(1)
        .map(Case::parse)
        .collect()
}
