//! A bundle in a container image.

use anyhow::{Result, ensure};

use crate::discover::Head;
use crate::olm::{BundleFiles, Form, bundle_annotation_key};
use crate::operator::Input;
use crate::registry::{Layers, Store, normalize};
use crate::yaml::{File, FilePool};

/// What one of a bundle's folders holds.
#[derive(Default)]
struct Folder {
    files: Vec<File>,
    /// The names of its folders and dot files.
    strays: Vec<String>,
}

pub fn bundle(head: &Head, store: &dyn Store, source: &str, pool: &FilePool) -> Result<Input> {
    let manifest_paths = paths_of("manifests", head);
    let metadata_paths = paths_of("metadata", head);
    let mut layers = Layers::new([&manifest_paths[..], &metadata_paths].concat());
    head.manifest.unpack(store, &mut layers)?;
    let manifests = read_folder(&manifest_paths, &layers, source, pool);
    // The labels were spared, and may name another folder.
    if manifests.files.is_empty() && head.labels.is_none() {
        return bundle(&Head::read(store)?, store, source, pool);
    }
    ensure!(
        !manifests.files.is_empty(),
        "the image is not an operator bundle: it has no files in /manifests"
    );
    let files = BundleFiles {
        strays: manifests.strays,
        metadata: read_folder(&metadata_paths, &layers, source, pool).files,
        labels: head.labels.clone(),
        ..BundleFiles::new(Form::Bundle)
    };
    Ok(Input::bundle(source.to_owned(), manifests.files, files))
}

/// Where a folder may be: under its usual name, or where a label says.
fn paths_of(name: &str, head: &Head) -> Vec<String> {
    let labelled = head
        .label(&bundle_annotation_key(&format!("{name}.v1")))
        .and_then(normalize);
    std::iter::once(name.to_owned()).chain(labelled).collect()
}

/// The first of `paths` that holds anything.
fn read_folder(paths: &[String], layers: &Layers, source: &str, pool: &FilePool) -> Folder {
    let mut folder = Folder::default();
    let Some(found) = paths
        .iter()
        .find(|path| layers.paths_under(path).next().is_some())
    else {
        return folder;
    };
    for (path, below) in layers.paths_under(found) {
        let name = below.split('/').next().unwrap_or(below);
        if name != below || name.starts_with('.') {
            folder.strays.push(name.to_owned());
            continue;
        }
        let shown = format!("{source}/{path}");
        folder.files.push(match layers.content(path) {
            Ok(bytes) => pool.file(shown, &bytes),
            Err(cause) => File::unreadable(shown, cause),
        });
    }
    folder.strays.dedup();
    folder
}
