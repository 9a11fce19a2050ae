//! Reads the paths given to `--needs` and `--creates`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::manifests;
use crate::kube::{Binding, Object, Role};
use crate::needs::{GoFile, Sources, roles};
use crate::system::disk::{self, name_of};
use crate::text::{Source, decode};
use crate::yaml::{File, FilePool, is_manifest_name};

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

pub fn read(path: &Path, purpose: Purpose, into: &mut Sources) -> Result<()> {
    ensure!(path.exists(), "no such path");
    let files = disk::files_under(path, |name| {
        !NOT_THE_OPERATOR.contains(&name) && !name.starts_with('_')
    })?;
    let go: Vec<_> = files.iter().filter(|file| is_go(file)).collect();
    // In a source tree most roles are for the operator's users. Its own is the one that controller-gen writes.
    let is_wanted = |file: &&PathBuf| match purpose {
        _ if *file == path => go.is_empty(),
        _ if go.is_empty() => is_manifest_name(name_of(file)),
        Purpose::Needs => file.ends_with("config/rbac/role.yaml"),
        Purpose::Creates => false,
    };
    let pool = FilePool::default();
    let mut found: Vec<_> = files
        .iter()
        .filter(is_wanted)
        .map(|file| manifests::with_defaults(pool.read(file, path)))
        .collect();
    found.iter().try_for_each(File::ensure_readable)?;
    let bindings: Vec<_> = Object::all_in(&found)
        .into_iter()
        .filter_map(Binding::read)
        .map(|binding| binding.role_name.text().to_owned())
        .collect();
    if purpose == Purpose::Needs && !bindings.is_empty() {
        found.retain(|file| {
            roles_in(file).any(|role| bindings.iter().any(|name| name == role.object.name))
        });
    }
    match purpose {
        Purpose::Needs => roles::ensure_well_formed(&found)?,
        Purpose::Creates => {}
    }
    let has_rbac = !bindings.is_empty() || found.iter().any(|file| roles_in(file).next().is_some());
    ensure!(!go.is_empty() || has_rbac, "found no Go source and no role");
    into.manifests.append(&mut found);
    if !go.is_empty() {
        into.go.extend(with_module(path, &go)?);
    }
    Ok(())
}

fn roles_in(file: &File) -> impl Iterator<Item = Role<'_>> {
    Object::all_in(std::slice::from_ref(file))
        .into_iter()
        .filter_map(Role::read)
}

fn is_go(path: &Path) -> bool {
    name_of(path).ends_with(".go") && !name_of(path).ends_with("_test.go")
}

/// The given files, and the rest of their module, which declares the types that they use.
fn with_module(root: &Path, given: &[&PathBuf]) -> Result<Vec<GoFile>> {
    let real_root = root.canonicalize()?;
    let module = real_root
        .ancestors()
        .find(|folder| folder.join("go.mod").is_file())
        .unwrap_or(&real_root);
    let mut library = disk::files_under(module, |name| !NOT_THE_OPERATOR.contains(&name))?;
    library.retain(|file| is_go(file) && !file.starts_with(&real_root));
    let given = given.iter().map(|file| (file.as_path(), root, false));
    let files = given.chain(library.iter().map(|file| (file.as_path(), module, true)));
    files
        .map(|(path, root, is_library)| {
            let bytes = disk::read(path, root).with_context(|| path.display().to_string())?;
            let package = import_path(&disk::above(path).canonicalize()?);
            Ok(GoFile {
                file: Source::new(path.display().to_string(), &bytes),
                package,
                is_library,
            })
        })
        .collect()
}

fn import_path(folder: &Path) -> String {
    let in_module = folder.ancestors().find_map(|root| {
        let manifest = decode(&std::fs::read(root.join("go.mod")).ok()?);
        let module = manifest
            .lines()
            .find_map(|line| line.strip_prefix("module"))?
            .split_whitespace()
            .next()?
            .trim_matches('"');
        let below = folder
            .strip_prefix(root)
            .ok()?
            .iter()
            .map(|part| format!("/{}", part.display()));
        Some(module.to_owned() + &below.collect::<String>())
    });
    in_module.unwrap_or_else(|| folder.display().to_string())
}
