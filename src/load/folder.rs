//! A bundle on disk, and the folder of its package.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::discover::{BundleFolder, layout};
use crate::olm::{BundleFiles, Form, PackageFolder};
use crate::operator::Input;
use crate::system::disk::{self, Entries, real_name};
use crate::yaml::{File, FilePool};

pub fn bundle(bundle: &BundleFolder, pool: &FilePool) -> Result<Input> {
    let mut files = BundleFiles::new(bundle.form);
    if bundle.form == Form::LoneCsv {
        return Ok(editable(
            bundle,
            vec![pool.read(&bundle.path, &bundle.root)],
            files,
        ));
    }
    files.folder_name = Some(real_name(&bundle.version_folder()));
    files.package_folder = Some(real_name(&bundle.package_folder()));
    files.release_config = pool.read_optional(&bundle.path, "release-config");
    let manifests = if bundle.form == Form::Flat {
        entries(bundle, &bundle.path)?
    } else {
        entries(bundle, &bundle.path.join("manifests"))?
    };
    let strays = manifests
        .folders
        .iter()
        .chain(&manifests.folder_links)
        .chain(&manifests.hidden);
    files.strays = strays
        .map(|path| disk::name_of(path).into_owned())
        .collect();
    let metadata = bundle.path.join("metadata");
    if metadata.is_dir() {
        files.metadata = read_files(bundle, &entries(bundle, &metadata)?, pool);
    }
    Ok(editable(
        bundle,
        read_files(bundle, &manifests, pool),
        files,
    ))
}

fn editable(bundle: &BundleFolder, manifests: Vec<File>, files: BundleFiles) -> Input {
    Input {
        is_editable: true,
        ..Input::bundle(bundle.source(), manifests, files)
    }
}

fn entries(bundle: &BundleFolder, folder: &Path) -> Result<Entries> {
    disk::check_link(folder, &bundle.root)
        .and_then(|()| Entries::of(folder))
        .with_context(|| folder.display().to_string())
}

fn read_files(bundle: &BundleFolder, entries: &Entries, pool: &FilePool) -> Vec<File> {
    let own = entries
        .files
        .iter()
        .filter(|path| !bundle.other_csvs.contains(path));
    own.map(|path| pool.read(path, &bundle.root)).collect()
}

/// What a repository says of the package in `path`. `removed` are its versions that are gone.
pub fn package(path: &Path, removed: &[PathBuf], pool: &FilePool) -> PackageFolder {
    PackageFolder {
        source: path.display().to_string(),
        name: real_name(path),
        ci: layout::package_config(path, pool),
        config: layout::repository_config(path, pool),
        removed: removed
            .iter()
            .map(|path| File::new(path.display().to_string(), b""))
            .collect(),
    }
}
