//! A Helm chart, rendered by the `helm` on PATH.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::manifests;
use crate::operator::{Input, PackagingFiles};
use crate::platform::{Platform, monitoring, resources};
use crate::yaml::{File, FilePool};

/// What Helm writes above each object, followed by `CHART/templates/FILE`.
const OBJECT_HEADER: &str = "\n---\n# Source: ";

/// All that Helm is told beside the chart.
#[derive(Clone, Default)]
pub struct Values {
    /// For `--values`.
    pub files: Vec<PathBuf>,
    /// For `--set`.
    pub settings: Vec<String>,
    pub platform: Platform,
    /// The APIs that the cluster serves beside the platform's own.
    pub api_versions: Vec<String>,
    pub namespace: Option<String>,
    pub release_name: Option<String>,
}

pub fn render(chart: &Path, values: &Values, pool: &FilePool) -> Result<Input> {
    let rendered = format!("\n{}", run_helm(chart, values)?);
    let files = rendered
        .split(OBJECT_HEADER)
        .skip(1)
        .map(|document| rendered_file(document, chart, pool))
        .collect_vec();
    ensure!(!files.is_empty(), "the chart renders no object to check");
    let packaging = PackagingFiles::Chart(pool.read(&chart.join("Chart.yaml"), chart));
    Ok(manifests::input(
        chart.display().to_string(),
        files,
        packaging,
    ))
}

fn run_helm(chart: &Path, values: &Values) -> Result<String> {
    let mut command = Command::new("helm");
    command.args(["template", "--include-crds", "--skip-tests"]);
    command.args(
        values
            .files
            .iter()
            .map(|file| format!("--values={}", file.display())),
    );
    command.args(
        values
            .settings
            .iter()
            .map(|setting| format!("--set={setting}")),
    );
    describe_cluster(&mut command, values);
    // A release's name, or the chart's path, is then not taken for a flag.
    command.arg("--").args(&values.release_name);
    // An absolute path cannot be taken for a chart in a repository.
    command.arg(chart.canonicalize()?).stdin(Stdio::null());
    let output = match command.output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("a chart is rendered by `helm`, which is not on PATH; install Helm")
        }
        output => output?,
    };
    let complaint = String::from_utf8_lossy(&output.stderr)
        .split_whitespace()
        .join(" ");
    ensure!(
        output.status.success(),
        "helm could not render the chart: {complaint} (--help lists the flags that tell it the values and \
         the cluster)"
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Left to itself, Helm assumes the Kubernetes that it was built with, and knows of no kinds.
fn describe_cluster(command: &mut Command, values: &Values) {
    if let Some(release) = values.platform.stated_kubernetes() {
        let patch = values.platform.kubernetes_patch;
        command.arg(format!("--kube-version={release}.{patch}"));
    }
    let mut apis = BTreeSet::from_iter(values.api_versions.iter().cloned());
    for resource in resources::served_on(values.platform) {
        let api_version = resource.api_version();
        apis.insert(format!("{api_version}/{}", resource.kind));
        apis.insert(api_version);
    }
    if values.platform.is_openshift() {
        let api_version = format!("{}/{}", monitoring::GROUP, monitoring::VERSION);
        apis.extend(monitoring::KINDS.map(|kind| format!("{api_version}/{kind}")));
        apis.insert(api_version);
    }
    command.args(apis.iter().map(|api| format!("--api-versions={api}")));
    if let Some(namespace) = &values.namespace {
        command.arg(format!("--namespace={namespace}"));
    }
}

/// The object goes by its template's path, so that findings point at a file that the user has.
fn rendered_file(document: &str, chart: &Path, pool: &FilePool) -> File {
    let (name, body) = document.split_once('\n').unwrap_or((document, ""));
    let (_chart_name, within_chart) = name.split_once('/').unwrap_or(("", name));
    let template = pool.read(&chart.join(within_chart), chart);
    let mut file = File::new(template.path.clone(), body.as_bytes());
    file.source.set_rendered_from(template.source);
    file
}
