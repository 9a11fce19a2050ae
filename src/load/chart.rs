//! A Helm chart, rendered by the `helm` on PATH.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::manifests;
use crate::operator::{Input, PackagingFiles};
use crate::yaml::{File, FilePool};

/// What Helm writes above each object, followed by `CHART/templates/FILE`.
const OBJECT_HEADER: &str = "\n---\n# Source: ";

#[derive(Clone, Default)]
pub struct Values {
    /// For `--values`.
    pub files: Vec<PathBuf>,
    /// For `--set`.
    pub settings: Vec<String>,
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
    // An absolute path cannot be taken for a flag or for a chart in a repository.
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
        "helm could not render the chart: {complaint}"
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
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
