//! Tells a catalog's files by their content or their place, and works out which make one catalog.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::limits;
use crate::olm::catalog::is_template;
use crate::system::disk::{self, real_name};
use crate::yaml::File;

/// Where a package in an operator repository keeps its templates.
pub const TEMPLATES: &str = "catalog-templates";
/// What marks a folder as a project's, with more in it than a catalog.
const PROJECT_FILES: &[&str] = &["go.mod", "Makefile", "PROJECT", "operators", TEMPLATES];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Objects,
    Template,
}

/// Keys are sorted, so a `schema` may follow megabytes of embedded objects.
pub fn content_of(path: &Path, root: &Path) -> Option<Content> {
    static SCHEMA: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)(?:^|["{]|, )[sS]chema"?\s*:\s*["']?(olm\.[a-z.]+)"#)
            .expect("the pattern is valid")
    });
    if release_around(path).is_some() {
        return Some(Content::Objects);
    }
    disk::check_link(path, root).ok()?;
    let mut start = Vec::new();
    std::fs::File::open(path)
        .ok()?
        .take(16 * limits::MIB)
        .read_to_end(&mut start)
        .ok()?;
    let file = File::new(String::new(), &start);
    let schemas = SCHEMA
        .captures_iter(file.text())
        .map(|found| is_template(&found[1]))
        .collect_vec();
    // A ConfigMap may hold a catalog as text.
    if file
        .text()
        .lines()
        .any(|line| line.starts_with("apiVersion:"))
    {
        None
    } else if schemas.is_empty() {
        (real_name(&disk::above(path)) == TEMPLATES && file.problem().is_some())
            .then_some(Content::Template)
    } else {
        Some(if schemas.contains(&true) {
            Content::Template
        } else {
            Content::Objects
        })
    }
}

/// The `catalogs/v4.N` of an operator repository that `path` is or lies in. All that it holds is catalog.
pub fn release_around(path: &Path) -> Option<PathBuf> {
    let above =
        std::iter::successors(Some(path.to_owned()), |path| Some(disk::above(path))).take(5);
    let is_release = |(release, catalogs, top): &(PathBuf, PathBuf, PathBuf)| {
        real_name(catalogs) == "catalogs"
            && is_named_for_release(release)
            && top.join("operators").is_dir()
    };
    above
        .tuple_windows()
        .find(is_release)
        .map(|(release, ..)| release)
}

fn is_named_for_release(folder: &Path) -> bool {
    let name = real_name(folder);
    ["v4.", "v5."].iter().any(|start| {
        name.strip_prefix(start)
            .is_some_and(|minor| minor.parse::<u8>().is_ok())
    })
}

/// The catalog that a file of objects belongs to: the widest folder around it that holds nothing else, within its
/// OpenShift release or the target. `is_by_package` asks for just the package's folder within a release.
pub fn of(
    file: &Path,
    target: &Path,
    is_by_package: bool,
    holds_more: impl Fn(&Path) -> bool,
) -> PathBuf {
    let is_release = |folder: &&Path| {
        is_named_for_release(folder)
            && folder
                .parent()
                .is_some_and(|above| above == target || disk::name_of(above).starts_with("catalog"))
    };
    let mut folders = file
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(target))
        .collect_vec();
    let release = folders
        .iter()
        .position(is_release)
        .map(|at| folders.drain(at..).next().unwrap_or(target));
    folders.extend(release);
    let is_mixed = |folder: &&Path| {
        is_by_package && Some(*folder) == release
            || holds_more(folder)
            || PROJECT_FILES.iter().any(|name| folder.join(name).exists())
    };
    let declared = folders
        .last()
        .copied()
        .filter(|folder| folder.join(".indexignore").exists());
    let widest = || {
        folders
            .iter()
            .copied()
            .take_while(|folder| !is_mixed(folder) || folder.join(".indexignore").exists())
            .last()
    };
    declared.or_else(widest).unwrap_or(file).to_owned()
}
