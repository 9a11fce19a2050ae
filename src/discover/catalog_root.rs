//! Works out which files make one catalog.

use std::path::{Path, PathBuf};

use super::layout;
use crate::system::disk;

/// A catalog's folder or only file, or a template.
#[derive(Clone)]
pub struct CatalogRoot {
    pub path: PathBuf,
}

impl CatalogRoot {
    /// The package folder that it is a template of.
    pub fn template_of(&self) -> Option<PathBuf> {
        layout::package_of_template(&self.path)
    }

    /// Whether it is a template, or one package's folder in the catalog for an OpenShift release.
    pub fn is_part_of_catalog(&self) -> bool {
        let release = layout::release_folder(&self.path);
        self.template_of().is_some()
            || release.is_some_and(|folder| disk::real_path(&folder) != disk::real_path(&self.path))
    }

    /// Whether it is, or is a file in, a folder of a package's name, as the parts of a catalog are.
    pub fn is_folder_of(&self, package: &str) -> bool {
        let real = disk::real_path(&self.path);
        let folder = if real.is_file() {
            disk::above(&real)
        } else {
            real
        };
        disk::name_of(&folder) == package
    }

    /// What tells it from a package's other catalogs by convention: `v4.20`, or a template's file
    /// name. The name of any other folder is an accident of the checkout.
    pub fn conventional_label(&self) -> Option<String> {
        if self.template_of().is_some() {
            return Some(disk::real_name(&self.path));
        }
        layout::release_folder(&self.path).map(|release| disk::real_name(&release))
    }
}

/// The catalog that a file of objects belongs to: the widest folder around it that holds nothing
/// else, within its OpenShift release or the target. `holds_more` says whether a folder has units.
pub(super) fn around(file: &Path, target: &Path, holds_more: impl Fn(&Path) -> bool) -> PathBuf {
    let mut folders = Vec::new();
    for folder in file
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(target))
    {
        folders.push(folder);
        if is_release(folder, target) {
            break;
        }
    }
    if let Some(outermost) = folders.last()
        && is_declared(outermost)
    {
        return outermost.to_path_buf();
    }
    let pure = folders.into_iter().take_while(|folder| {
        is_declared(folder) || !(holds_more(folder) || layout::is_project(folder))
    });
    pure.last().unwrap_or(file).to_owned()
}

fn is_release(folder: &Path, target: &Path) -> bool {
    layout::is_named_for_release(folder)
        && folder
            .parent()
            .is_some_and(|above| above == target || disk::name_of(above).starts_with("catalog"))
}

/// An `.indexignore` says that a folder is a catalog, whatever else it holds.
fn is_declared(folder: &Path) -> bool {
    folder.join(".indexignore").exists()
}
