//! `olmscan trial`, with a real API server and the operators in tests/operators.

mod findings;
mod inputs;
mod oracle;
mod sandbox;

use itertools::Itertools;
use serde_json::Value;

use crate::support::operators::publish_program;
use crate::support::registry::Registry;
use crate::support::{CSV, Output, Sandbox, TRIAL};

/// One mode, and no variations.
const QUICK: &str = "--mode own --budget 0";

/// The bundle `demo`, with a registry that holds its image.
struct Demo {
    files: Sandbox,
    registry: Registry,
}

impl Demo {
    fn widgets() -> Self {
        Self::running("widgets")
    }

    fn running(program: &str) -> Self {
        let files = Sandbox::new();
        files.bundle_of(TRIAL, "demo", "1.0.0");
        let registry = publish_program(&files, program);
        Self { files, registry }
    }

    fn with_quirk(quirk: &str) -> Self {
        let demo = Self::widgets();
        demo.edit("value: none", &format!("value: {quirk}"));
        demo
    }

    /// The intruder, told to make these tries.
    fn intruder(tries: &[String]) -> Self {
        let demo = Self::running("intruder");
        let words = tries.iter().flat_map(|one| one.split(' ')).collect_vec();
        demo.edit("[--leader-elect]", &Value::from(words).to_string());
        demo
    }

    fn edit(&self, from: &str, to: &str) {
        self.files.edit(&format!("demo/{CSV}"), from, to);
    }

    /// Takes away the rule about a resource.
    fn cut(&self, resource: &str) {
        self.edit(&format!("resources: [{resource}]"), "resources: [others]");
    }

    fn grant_across_cluster(&self, rule: &str) {
        let entry = format!("[{{serviceAccountName: demo, rules: [{rule}]}}]");
        let both = format!("      clusterPermissions: {entry}\n      permissions:");
        self.edit("      permissions:", &both);
    }

    fn trial(&self, arguments: &str) -> Output {
        let command = format!("trial demo {arguments} --format json");
        self.files.run(&command)
    }

    /// What the operator printed in a run with `--keep kept`.
    fn log(&self, mode: &str) -> String {
        let path = format!("kept/1-demo.v1.0.0/{mode}/demo-operator.log");
        self.files.read(&path)
    }
}

/// Each finding as `SEVERITY RULE: MESSAGE`.
fn said(output: &Output) -> Vec<String> {
    let [severities, rules, messages] = ["severity", "rule", "message"].map(|key| output.each(key));
    let findings = itertools::izip!(severities, rules, messages);
    findings
        .map(|(severity, rule, message)| format!("{severity} {rule}: {message}"))
        .collect()
}

/// How the intruder's first try of something went: `yes`, or `no` and why.
#[track_caller]
fn result<'l>(log: &'l str, attempt: &str) -> &'l str {
    let lead = format!("] {attempt}: ");
    let found = log.lines().find_map(|line| line.split_once(&lead));
    found.unwrap_or_else(|| panic!("no `{attempt}` in {log}")).1
}
