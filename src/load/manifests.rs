//! Plain manifests, from a file, a folder or standard input.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::{Captures, Regex};

use crate::kube::Object;
use crate::limits;
use crate::olm::{BundleFiles, CSV_KIND, Form};
use crate::operator::{Input, PackagingFiles};
use crate::system::disk;
use crate::yaml::{File, FilePool, is_manifest_name};

pub fn from_path(path: &Path, pool: &FilePool) -> Result<Input> {
    let mut paths = disk::files_under(path, |_| true)?;
    paths.retain(|file| file == path || is_manifest_name(&disk::name_of(file)));
    let files = paths.iter().map(|file| pool.read(file, path)).collect();
    Ok(Input {
        is_editable: true,
        ..from_files(path.display().to_string(), files)?
    })
}

pub fn from_stdin() -> Result<Input> {
    let bytes = disk::read_limited(std::io::stdin(), 0, limits::FILE_BYTES, "standard input")?;
    from_files("-".into(), vec![File::new("-".into(), &bytes)])
}

fn from_files(source: String, files: Vec<File>) -> Result<Input> {
    let files: Vec<_> = files.into_iter().map(with_defaults).collect();
    if Object::all_in(&files)
        .iter()
        .all(|object| object.name.is_empty())
    {
        files.iter().try_for_each(File::ensure_readable)?;
        bail!("found no bundle, chart or Kubernetes object to check");
    }
    Ok(input(source, files, PackagingFiles::None))
}

/// With a CSV among them, it is OLM that installs the operator, however the files came.
pub(super) fn input(source: String, files: Vec<File>, packaging: PackagingFiles) -> Input {
    if Object::all_in(&files)
        .iter()
        .any(|object| object.kind == CSV_KIND)
    {
        return Input::bundle(source, files, BundleFiles::new(Form::Loose));
    }
    Input::new(source, files, packaging)
}

/// Fills in the parameters of an OpenShift Template that have a default. The others stay as
/// `${NAME}`.
pub fn with_defaults(file: File) -> File {
    static PARAMETER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\{\{(\w+)\}\}|\$\{(\w+)\}").expect("the pattern is valid"));
    let defaults = parameter_defaults(&file);
    if defaults.is_empty() {
        return file.clone();
    }
    file.with_scalars(|text| {
        if !text.contains("${") {
            return None;
        }
        let filled = PARAMETER.replace_all(text, |found: &Captures| {
            let name = found[0].trim_matches(['$', '{', '}']);
            defaults.get(name).copied().unwrap_or(&found[0]).to_owned()
        });
        Some(filled.into_owned())
    })
}

fn parameter_defaults(file: &File) -> HashMap<&str, &str> {
    let mut defaults = HashMap::new();
    for template in file
        .documents()
        .filter(|root| root.get("kind").text() == "Template")
    {
        for parameter in template.get("parameters").items() {
            if let Some(value) = parameter.get("value").existing() {
                defaults.insert(parameter.get("name").text(), value.text());
            }
        }
    }
    defaults
}
