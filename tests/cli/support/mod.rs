//! A scratch folder to build bundles in and run the binary from.

pub mod cases;
pub mod catalog;
pub mod operators;
pub mod proxy;
pub mod registry;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

/// The clean bundle.
pub const BASE: &str = "base";
/// The bundle of the operator in tests/operators/widgets.
pub const TRIAL: &str = "trial";
pub const CSV: &str = "manifests/demo.clusterserviceversion.yaml";
pub const BUNDLE_FILES: [&str; 3] = [CSV, "manifests/widgets.yaml", "metadata/annotations.yaml"];
pub const WATCH_ENV: &str = "                - name: WATCH_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['olm.targetNamespaces']\n";

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file of the clean bundle, at a version.
pub fn base(file: &str, version: &str) -> String {
    fixture_file(BASE, file, version)
}

/// A file of one of the bundles in tests/fixtures, at a version.
pub fn fixture_file(fixture: &str, file: &str, version: &str) -> String {
    fs::read_to_string(project("tests/fixtures").join(fixture).join(file))
        .unwrap()
        .replace("VERSION", version)
}

/// The CSV of a bundle that runs 1.0.0's image.
pub fn stale_csv(version: &str) -> String {
    let image = " image: registry.example/demo/operator:v";
    base(CSV, version).replace(&format!("{image}{version}"), &format!("{image}1.0.0"))
}

/// Versions 1.0.0 to 1.2.0 in `demo/`, all with the first one's image.
pub fn stale_package() -> Sandbox {
    let sandbox = Sandbox::new();
    ["1.0.0", "1.1.0", "1.2.0"]
        .iter()
        .for_each(|version| sandbox.stale_bundle("demo", version));
    sandbox
}

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    pub fn remove(&self, path: &str) {
        let path = self.path(path);
        if path.is_dir() {
            fs::remove_dir_all(path).unwrap();
        } else {
            fs::remove_file(path).unwrap();
        }
    }

    pub fn link(&self, path: &str, destination: impl AsRef<Path>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(destination, self.path(path)).unwrap();
    }

    /// Commits all that is there to `main`, in a new repository if there is none.
    pub fn commit(&self) {
        for step in ["init -qb main", "add -A", "commit -qm change"] {
            self.git(step);
        }
    }

    /// A chart whose one fault is a moving tag.
    pub fn chart(&self, folder: &str) {
        self.write(
            &format!("{folder}/Chart.yaml"),
            "{apiVersion: v2, name: charted, version: 1.0.0}",
        );
        let deployment = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: charted}
spec: {template: {spec: {containers: [{name: a, image: 'a/b:latest'}]}}}
";
        self.write(&format!("{folder}/templates/deployment.yaml"), deployment);
    }

    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} does not hold {from:?}");
        self.write(path, text.replacen(from, to, 1));
    }

    /// Writes a clean bundle into `folder`.
    pub fn bundle(&self, folder: &str, version: &str) {
        self.bundle_of(BASE, folder, version);
    }

    pub fn bundle_of(&self, fixture: &str, folder: &str, version: &str) {
        for file in BUNDLE_FILES {
            let text = fixture_file(fixture, file, version);
            self.write(&format!("{folder}/{file}"), text);
        }
    }

    pub fn stale_bundle(&self, package: &str, version: &str) {
        self.bundle(&format!("{package}/{version}"), version);
        self.write(&format!("{package}/{version}/{CSV}"), stale_csv(version));
    }

    pub fn git(&self, arguments: &str) {
        let mut command = Command::new("git");
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .current_dir(self.0.path());
        let output = Output::of(
            command
                .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
                .args(arguments.split(' ')),
            "",
        );
        assert_eq!(output.code, 0, "{output:?}");
    }

    /// Sends every request for `registry.example` to a host on loopback, and allows no other.
    pub fn mirror_to(&self, host: &str) {
        let mirrors = format!("mirrors = {{ \"registry.example\" = {host:?} }}");
        self.write(
            "olmscan.toml",
            format!("[registries]\nallow = [{host:?}]\nplain-http = [{host:?}]\n{mirrors}\n"),
        );
    }

    /// The binary, cut off from the user's logins, cache and proxies.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_olmscan"));
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.path(".home"));
        command
            .current_dir(self.0.path())
            .args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        let _turn = arguments.starts_with("trial").then(operators::turn);
        Output::of(&mut self.command(arguments), "")
    }

    /// `olmscan check` with a JSON report.
    pub fn check(&self, arguments: &str) -> Output {
        self.run(&format!("check {arguments} --format json"))
    }
}

#[derive(Clone, Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command, stdin: &str) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(stdin.as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Self {
            code: output.status.code().unwrap(),
            stdout,
            stderr,
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    pub fn findings(&self) -> Vec<Value> {
        self.json()["findings"].as_array().unwrap().clone()
    }

    /// One field of every finding.
    pub fn each(&self, field: &str) -> Vec<String> {
        self.findings()
            .iter()
            .map(|finding| finding[field].as_str().unwrap().to_owned())
            .collect()
    }

    /// One field of every item in one of the report's lists, such as `checked`.
    pub fn column(&self, list: &str, field: &str) -> Vec<String> {
        let report = self.json();
        let items = report[list]
            .as_array()
            .unwrap_or_else(|| panic!("no `{list}` in {self:?}"));
        items
            .iter()
            .map(|item| item[field].as_str().unwrap().to_owned())
            .collect()
    }

    /// Why a rule was skipped, for each reason.
    pub fn skips_of(&self, rule: &str) -> Vec<String> {
        let pairs = self
            .column("skipped", "rule")
            .into_iter()
            .zip(self.column("skipped", "reason"));
        pairs
            .filter(|(skipped, _)| skipped == rule)
            .map(|(_, reason)| reason)
            .collect()
    }

    #[track_caller]
    pub fn assert_found(&self, rule: &str) {
        assert!(
            self.code != 0 && self.rules().iter().any(|found| found == rule),
            "expected {rule} in {self:?}"
        );
    }

    pub fn rules(&self) -> Vec<String> {
        self.each("rule")
    }

    #[track_caller]
    pub fn assert_failed_with(&self, cause: &str) {
        assert!(
            self.code == 2 && self.stderr.contains(cause),
            "expected {cause:?} in {self:?}"
        );
    }
}

/// A stale bundle whose names try to be markup, workflow commands and terminal escapes.
pub fn hostile_package() -> Sandbox {
    let sandbox = Sandbox::new();
    let folder = "a,b\n::error::\x1b[2J<img>";
    let name = concat!(
        r#""</script><script>alert(1)</script><img src=x> ``` ]]> @everyone "#,
        r#"\e[2J\uffff\n::error::x\n\n::error::y""#
    );
    sandbox.stale_bundle(folder, "1.1.0");
    for (file, from) in [
        (CSV, "demo.v1.1.0"),
        (CSV, "demo-operator"),
        (CSV, "configmaps"),
        (CSV, "demo\n        rules"),
        ("metadata/annotations.yaml", "demo\n"),
        ("metadata/annotations.yaml", "stable"),
    ] {
        sandbox.edit(
            &format!("{folder}/1.1.0/{file}"),
            from,
            &format!("{name}{}", from.find('\n').map_or("", |at| &from[at..])),
        );
    }
    sandbox
}
