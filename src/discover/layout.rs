//! The layout of an operator repository, as the community's pipelines keep one:
//!
//! ```text
//! config.yaml
//! operators/PACKAGE/ci.yaml
//! operators/PACKAGE/VERSION/{manifests,metadata}/
//! operators/PACKAGE/catalog-templates/
//! catalogs/v4.N/PACKAGE/
//! ```

use std::path::{Path, PathBuf};

use crate::kube::names;
use crate::olm::folder_version;
use crate::system::disk::{self, Entries, real_name};
use crate::yaml::{File, FilePool, is_manifest_name};

const OPERATORS: &str = "operators";
const TEMPLATES: &str = "catalog-templates";
/// `catalogs/v4.N/PACKAGE/catalog.yaml` is two levels below its release.
const LEVELS_BELOW_RELEASE: usize = 2;
/// What marks a folder as a project's, with more in it than a catalog.
const PROJECT_FILES: &[&str] = &[
    "go.mod",
    "Makefile",
    "PROJECT",
    "Chart.yaml",
    "kustomization.yaml",
    OPERATORS,
    TEMPLATES,
];

/// Whether a folder is `operators/PACKAGE`.
pub fn is_repository_package(folder: &Path) -> bool {
    real_name(&disk::above(folder)) == OPERATORS
}

pub fn is_named_for_version(path: &Path) -> bool {
    folder_version(&real_name(path)).is_some()
}

pub fn is_package_config(file: &Path) -> bool {
    file.ends_with("ci.yaml") || file.ends_with("ci.yml")
}

pub fn package_config(package: &Path, pool: &FilePool) -> Option<File> {
    pool.read_optional(package, "ci")
}

/// The `config.yaml` of the repository that a package lies in.
pub fn repository_config(package: &Path, pool: &FilePool) -> Option<File> {
    if !is_repository_package(package) {
        return None;
    }
    pool.read_optional(&disk::above(&disk::above(package)), "config")
}

/// Whether a file is the `config.yaml` at the top of a repository.
pub fn is_repository_config(file: &Path) -> bool {
    (file.ends_with("config.yaml") || file.ends_with("config.yml"))
        && disk::above(file).join(OPERATORS).is_dir()
}

pub fn is_project(folder: &Path) -> bool {
    PROJECT_FILES.iter().any(|name| folder.join(name).exists())
}

/// The package folder that a template lies in.
pub fn package_of_template(file: &Path) -> Option<PathBuf> {
    let folder = disk::above(file);
    (real_name(&folder) == TEMPLATES).then(|| disk::above(&folder))
}

pub fn templates_of(package: &Path) -> Vec<PathBuf> {
    let mut files = Entries::of(&package.join(TEMPLATES))
        .unwrap_or_default()
        .files;
    files.retain(|file| is_manifest_name(&disk::name_of(file)));
    files
}

/// Such as `v4.20`, for OpenShift 4.20.
pub fn is_named_for_release(folder: &Path) -> bool {
    let name = real_name(folder);
    let minor = name
        .strip_prefix("v4.")
        .or_else(|| name.strip_prefix("v5."));
    minor.is_some_and(|minor| minor.parse::<u8>().is_ok())
}

/// The folder that is named for an OpenShift release, and that `path` is or lies just below.
pub fn release_folder(path: &Path) -> Option<PathBuf> {
    let upwards = std::iter::successors(Some(path.to_owned()), |path| Some(disk::above(path)));
    upwards
        .take(LEVELS_BELOW_RELEASE + 1)
        .find(|folder| is_named_for_release(folder))
}

/// The `operators` folder of the repository in whose `catalogs/v4.N` a path lies. All that such a
/// folder holds is catalog.
pub fn operators_for_catalog(path: &Path) -> Option<PathBuf> {
    let catalogs = disk::above(&release_folder(path)?);
    let operators = disk::beneath(&disk::above(&catalogs), OPERATORS);
    (real_name(&catalogs) == "catalogs" && operators.is_dir()).then_some(operators)
}

/// The folder of a catalog's package. The name comes from the catalog, so it must not be a path.
pub fn package_folder(operators: &Path, name: &str) -> Option<PathBuf> {
    let folder = operators.join(name);
    (names::is_dns_label(name) && folder.is_dir()).then_some(folder)
}

/// Whether the repository at `top` has a package of this name.
pub fn has_package(top: &Path, name: &str) -> bool {
    top.join(OPERATORS).join(name).is_dir()
}
