//! Reads the paths that are given to `--needs` and `--creates`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::manifests;
use crate::kube::{Binding, Object};
use crate::needs::{GoFile, Sources, roles};
use crate::system::disk::{self, name_of};
use crate::text::{Source, decode};
use crate::yaml::{File, FilePool, is_manifest_name};

/// Folders whose code, by Go's and Kubernetes's conventions, is not built into the operator.
const NOT_THE_OPERATOR: &[&str] = &[
    "test",
    "tests",
    "testdata",
    "e2e",
    "hack",
    "examples",
    "third_party",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Needs,
    Creates,
}

pub fn read(path: &Path, purpose: Purpose) -> Result<Sources> {
    ensure!(path.exists(), "no such path");
    // Go ignores a folder that starts with `_`.
    let files = disk::files_under(path, |name| {
        !NOT_THE_OPERATOR.contains(&name) && !name.starts_with('_')
    })?;
    let (go, mut others): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| is_go(file));
    if go.is_empty() {
        others.retain(|file| file == path || is_manifest_name(&name_of(file)));
    } else {
        // In a source tree most roles are for the operator's users. Its own is controller-gen's.
        others.retain(|file| purpose == Purpose::Needs && file.ends_with("config/rbac/role.yaml"));
    }
    let manifests = read_rbac(&others, path, purpose)?;
    ensure!(
        !go.is_empty() || has_rbac(&manifests),
        "found no Go source and no role"
    );
    let go = if go.is_empty() {
        Vec::new()
    } else {
        with_module(path, &go)?
    };
    Ok(Sources { manifests, go })
}

fn read_rbac(paths: &[PathBuf], root: &Path, purpose: Purpose) -> Result<Vec<File>> {
    let pool = FilePool::default();
    let mut files: Vec<_> = paths
        .iter()
        .map(|path| manifests::with_defaults(pool.read(path, root)))
        .collect();
    files.iter().try_for_each(File::ensure_readable)?;
    if purpose == Purpose::Creates {
        return Ok(files);
    }
    // Where there are bindings, the roles that nothing is bound to are for the operator's users.
    let bound = bound_roles(&files);
    if !bound.is_empty() {
        files.retain(|file| {
            roles::roles_in(std::slice::from_ref(file))
                .iter()
                .any(|role| bound.iter().any(|name| name == role.object.name))
        });
    }
    roles::ensure_well_formed(&files)?;
    Ok(files)
}

fn bound_roles(files: &[File]) -> Vec<String> {
    Object::all_in(files)
        .into_iter()
        .filter_map(Binding::read)
        .map(|binding| binding.role_name.text().to_owned())
        .collect()
}

fn has_rbac(files: &[File]) -> bool {
    !bound_roles(files).is_empty() || !roles::roles_in(files).is_empty()
}

fn is_go(path: &Path) -> bool {
    let name = name_of(path);
    name.ends_with(".go") && !name.ends_with("_test.go")
}

/// The given files, and the rest of their module, which declares the types that they use.
fn with_module(root: &Path, given: &[PathBuf]) -> Result<Vec<GoFile>> {
    let real_root = root.canonicalize()?;
    let module = real_root
        .ancestors()
        .find(|folder| folder.join("go.mod").is_file())
        .unwrap_or(&real_root);
    let mut files = Vec::new();
    for path in given {
        files.push(read_go(path, root)?);
    }
    for path in disk::files_under(module, |name| !NOT_THE_OPERATOR.contains(&name))? {
        if is_go(&path) && !path.starts_with(&real_root) {
            files.push(GoFile {
                is_library: true,
                ..read_go(&path, module)?
            });
        }
    }
    Ok(files)
}

fn read_go(path: &Path, root: &Path) -> Result<GoFile> {
    let shown = path.display().to_string();
    let bytes = disk::read(path, root).with_context(|| shown.clone())?;
    Ok(GoFile {
        file: Source::new(shown, &bytes),
        package: import_path(&disk::above(path).canonicalize()?),
        is_library: false,
    })
}

/// Without a go.mod, the folder itself tells one package from another.
fn import_path(folder: &Path) -> String {
    for root in folder.ancestors() {
        if let Some(module) = module_name(root)
            && let Ok(below) = folder.strip_prefix(root)
        {
            return std::iter::once(module.into())
                .chain(below.iter().map(|part| part.to_string_lossy()))
                .join("/");
        }
    }
    folder.display().to_string()
}

fn module_name(folder: &Path) -> Option<String> {
    let text = decode(&std::fs::read(folder.join("go.mod")).ok()?);
    let declaration = text.lines().find_map(|line| line.strip_prefix("module"))?;
    Some(
        declaration
            .split_whitespace()
            .next()?
            .trim_matches('"')
            .to_owned(),
    )
}
