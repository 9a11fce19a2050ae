//! Plain manifests, from a file, a folder or standard input.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::{Captures, Regex};

use crate::kube::Object;
use crate::limits;
use crate::olm::{Form, Input};
use crate::system::disk;
use crate::yaml::{File, FilePool};

pub fn from_path(path: &Path, pool: &FilePool) -> Result<Input> {
    let mut files = disk::files_under(path, |_| true)?;
    files.retain(|file| file == path || Input::is_manifest_name(disk::name_of(file)));
    let read = input(
        path.display().to_string(),
        files.iter().map(|file| pool.read(file, path)).collect(),
    )?;
    Ok(Input {
        is_editable: true,
        ..read
    })
}

pub fn from_stdin() -> Result<Input> {
    let bytes = disk::read_limited(std::io::stdin(), 0, limits::FILE_BYTES, "standard input")?;
    input("-".into(), vec![File::new("-".into(), &bytes)])
}

fn input(source: String, files: Vec<File>) -> Result<Input> {
    let input = Input {
        manifests: files.into_iter().map(with_defaults).collect(),
        ..Input::new(source, Form::Manifests)
    };
    let has_object = Object::all_in(&input.manifests)
        .iter()
        .any(|object| !object.name.is_empty());
    if !has_object {
        input.manifests.iter().try_for_each(File::ensure_readable)?;
    }
    ensure!(
        has_object,
        "found no bundle, chart or Kubernetes object to check"
    );
    Ok(input)
}

/// Fills in the parameters of an OpenShift Template that have a default. The others stay as `${NAME}`.
pub fn with_defaults(file: File) -> File {
    static PARAMETER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\{\{(\w+)\}\}|\$\{(\w+)\}").expect("the pattern is valid"));
    let templates = file
        .documents()
        .filter(|root| root.get("kind").text() == "Template");
    let parameters = templates.flat_map(|template| template.get("parameters").items());
    let defaults: HashMap<_, _> = parameters
        .filter_map(|entry| {
            Some((
                entry.get("name").text(),
                entry.get("value").existing()?.text(),
            ))
        })
        .collect();
    if defaults.is_empty() {
        return file.clone();
    }
    let value_of = |found: &Captures| {
        defaults
            .get(found[0].trim_matches(['$', '{', '}']))
            .map_or(found[0].to_owned(), |value| value.to_string())
    };
    file.with_scalars(|text| {
        text.contains("${")
            .then(|| PARAMETER.replace_all(text, value_of).into_owned())
    })
}
