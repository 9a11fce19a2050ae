//! A Helm chart, rendered by the `helm` on PATH.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, bail, ensure};

use crate::olm::{Form, Input};
use crate::yaml::{File, FilePool};

#[derive(Clone, Default)]
pub struct Values {
    pub files: Vec<PathBuf>,
    pub settings: Vec<String>,
}

pub fn render(chart: &Path, values: &Values, pool: &FilePool) -> Result<Input> {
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
    let output = match command
        .arg(chart.canonicalize()?)
        .stdin(Stdio::null())
        .output()
    {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("a chart is rendered by `helm`, which is not on PATH; install Helm")
        }
        output => output?,
    };
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "helm could not render the chart: {}",
        complaint.split_whitespace().collect::<Vec<_>>().join(" ")
    );
    let rendered = format!("\n{}", String::from_utf8_lossy(&output.stdout));
    let manifests = rendered.split("\n---\n# Source: ").skip(1).map(|document| {
        let (name, body) = document.split_once('\n').unwrap_or((document, ""));
        let template = pool.read(
            &chart.join(name.split_once('/').map_or(name, |(_, below)| below)),
            chart,
        );
        let mut file = File::new(template.path.clone(), body.as_bytes());
        file.source.set_rendered_from(template.source);
        file
    });
    let metadata = vec![pool.read(&chart.join("Chart.yaml"), chart)];
    let input = Input {
        manifests: manifests.collect(),
        metadata,
        ..Input::new(chart.display().to_string(), Form::Chart)
    };
    ensure!(
        !input.manifests.is_empty(),
        "the chart renders no object to check"
    );
    Ok(input)
}
