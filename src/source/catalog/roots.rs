//! Tells a catalog's files by their content, and works out which make one catalog.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::limits;
use crate::model::catalog::is_template;
use crate::source::disk;
use crate::yaml::File;

/// What marks a folder as a project's, with more in it than a catalog.
const PROJECT_FILES: &[&str] = &["go.mod", "Makefile", "PROJECT", "operators"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Objects,
    Template,
}

/// Keys are sorted, so a `schema` may follow megabytes of embedded objects.
pub fn content_of(path: &Path, root: &Path) -> Option<Content> {
    static SCHEMA: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)(?:^|["{]|, )[sS]chema"?\s*:\s*["']?(olm\.[a-z.]+)"#).expect("the pattern is valid")
    });
    disk::check_link(path, root).ok()?;
    let mut start = Vec::new();
    std::fs::File::open(path).ok()?.take(16 * limits::MIB).read_to_end(&mut start).ok()?;
    let file = File::new(String::new(), &start);
    let schemas = SCHEMA.captures_iter(file.text()).map(|found| is_template(&found[1])).collect_vec();
    // A ConfigMap may hold a catalog as text.
    let is_object = file.text().lines().any(|line| line.starts_with("apiVersion:"));
    (!schemas.is_empty() && !is_object)
        .then(|| if schemas.contains(&true) { Content::Template } else { Content::Objects })
}

/// A template stands alone. Other files belong to the nearest folder that is named for an OpenShift release, or to the target.
/// `is_by_package` asks for just the package's folder within a release.
pub fn of(target: &Path, files: &[(PathBuf, Content)], has_bundles: bool, is_by_package: bool) -> Vec<PathBuf> {
    let is_release = |folder: &&Path| {
        let is_named = ["v4.", "v5."]
            .iter()
            .any(|start| disk::name_of(folder).strip_prefix(start).is_some_and(|minor| minor.parse::<u8>().is_ok()));
        is_named && folder.parent().is_some_and(|above| above == target || disk::name_of(above).starts_with("catalog"))
    };
    let root_of = |(file, content): &(PathBuf, Content)| {
        let folders = file.ancestors().take_while(|folder| folder.starts_with(target)).collect_vec();
        let at = folders.iter().position(is_release).unwrap_or(folders.len() - 1);
        let holds_template =
            files.iter().any(|(other, content)| *content == Content::Template && other.starts_with(folders[at]));
        let is_project = has_bundles && folders[at] == target
            || holds_template
            || PROJECT_FILES.iter().any(|name| folders[at].join(name).exists());
        let is_release = folders.iter().any(is_release);
        let is_whole = !(is_project || is_by_package && is_release) || folders[at].join(".indexignore").exists();
        if *content == Content::Template {
            file.clone()
        } else {
            folders[at.saturating_sub(usize::from(!is_whole))].to_owned()
        }
    };
    files.iter().map(root_of).unique().collect()
}
