//! Finds the bundles in or around a path, by content.

pub mod changes;
pub mod roots;
pub mod target;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::Regex;

use crate::discover::changes::Changes;
use crate::discover::roots::Content;
use crate::limits;
use crate::load::folder::BundleFolder;
use crate::olm::{CSV_KIND, Form, folder_version};
use crate::outcome::Failure;
use crate::system::disk::{self, Listing};
use crate::yaml::{FilePool, is_manifest_name};

pub struct Discovery<'a> {
    root: Arc<Path>,
    /// If given, only what has changed is looked at.
    changes: Option<&'a Changes>,
    pub bundles: Vec<BundleFolder>,
    pub charts: Vec<PathBuf>,
    /// Each catalog's folder, and each template.
    pub catalogs: Vec<PathBuf>,
    catalog_files: Vec<(PathBuf, Content)>,
    pub failures: Vec<Failure>,
}

impl<'a> Discovery<'a> {
    fn new(root: &Path) -> Self {
        Self {
            root: root.into(),
            changes: None,
            bundles: Vec::new(),
            charts: Vec::new(),
            catalogs: Vec::new(),
            catalog_files: Vec::new(),
            failures: Vec::new(),
        }
    }

    pub fn of_target(typed: &Path, changes: Option<&'a Changes>) -> Self {
        let path: PathBuf = typed.components().collect();
        // A bundle's `manifests/` or `metadata/`, or a file in either, stands for the bundle.
        let part = if path.is_dir() {
            path.clone()
        } else {
            disk::above(&path)
        };
        let (bundle, parts) = (disk::above(&part), ["manifests", "metadata"]);
        if parts.contains(&crate::system::disk::real_name(&part).as_str())
            && parts.iter().all(|name| bundle.join(name).is_dir())
        {
            let mut found = Self::new(&bundle);
            let named_csv = (path.is_file() && is_csv(&path, &bundle)).then_some(path);
            found.bundles.push(BundleFolder {
                named_csv,
                ..BundleFolder::new(&bundle, Form::Bundle, &found.root)
            });
            return found;
        }
        let mut found = Self {
            changes,
            ..Self::new(&path)
        };
        if path.is_dir() {
            found.walk(&path, 0);
        } else if path.is_file() && !found.note_catalog_file(&path) && is_csv(&path, &path) {
            found
                .bundles
                .push(BundleFolder::new(&path, Form::LoneCsv, &found.root));
        }
        found.catalogs = found.catalog_roots();
        found
    }

    fn catalog_roots(&self) -> Vec<PathBuf> {
        let (templates, objects): (Vec<_>, Vec<_>) = self
            .catalog_files
            .iter()
            .partition(|(_, content)| *content == Content::Template);
        let templates = templates.into_iter().map(|(path, _)| path).collect_vec();
        let others = self
            .bundles
            .iter()
            .map(|bundle| &bundle.path)
            .chain(templates.iter().copied());
        let mixed: HashSet<_> = others.flat_map(|path| path.ancestors()).collect();
        let Some(changes) = self.changes else {
            let root_of = |(file, _): &(PathBuf, _)| {
                roots::of(file, &self.root, false, |folder| mixed.contains(folder))
            };
            return objects
                .into_iter()
                .map(root_of)
                .chain(templates.into_iter().cloned())
                .unique()
                .collect();
        };
        // A file that is gone or spoilt, or is no catalog's own, can break the catalog around it.
        let is_loose = |file: &&PathBuf| {
            file.starts_with(&self.root)
                && !templates.contains(file)
                && !self
                    .bundles
                    .iter()
                    .any(|bundle| file.starts_with(&bundle.path))
        };
        let holds_more =
            |folder: &Path| mixed.contains(folder) || !Self::siblings(folder).is_empty();
        let around = changes
            .files
            .keys()
            .filter(is_loose)
            .map(|file| roots::of(file, &self.root, true, holds_more));
        let is_catalog = |root: &PathBuf| {
            root.exists()
                && (roots::release_around(root).is_some()
                    || Self::of_target(root, None).catalogs.contains(root))
        };
        around
            .unique()
            .filter(is_catalog)
            .chain(templates.iter().copied().cloned())
            .collect()
    }

    /// The other bundles in a package folder. The folder may be anything, so only likely places are looked into.
    pub fn siblings(package: &Path) -> Vec<BundleFolder> {
        let mut found = Self::new(package);
        for folder in &Listing::of(package).unwrap_or_default().folders {
            if folder_version(disk::name_of(folder)).is_some()
                || folder.join("metadata").is_dir() && folder.join("manifests").is_dir()
            {
                found.walk(folder, limits::FOLDER_DEPTH - 1);
            }
        }
        found.bundles
    }

    fn walk(&mut self, folder: &Path, depth: usize) {
        let listing = match Listing::of(folder) {
            Ok(_) if depth > limits::FOLDER_DEPTH => {
                let cause = format!(
                    "folders are nested past the limit of {} levels",
                    limits::FOLDER_DEPTH
                );
                return self.failures.push(Failure::new(folder.display(), cause));
            }
            Ok(listing) => listing,
            Err(error) => return self.failures.push(Failure::new(folder.display(), error)),
        };
        if listing.has_folder("manifests")
            && (listing.has_folder("metadata") || self.holds_csv(&folder.join("manifests")))
        {
            return self
                .bundles
                .push(BundleFolder::new(folder, Form::Bundle, &self.root));
        }
        if listing
            .files
            .iter()
            .any(|file| disk::name_of(file) == "Chart.yaml")
        {
            return self.charts.push(folder.into());
        }
        // The CSV under a kustomization is a template, which lacks its deployments and RBAC.
        if depth > 0
            && listing
                .files
                .iter()
                .any(|file| disk::name_of(file).starts_with("kustomization."))
        {
            return;
        }
        let known = self.bundles.len();
        let csvs: Vec<_> = listing
            .files
            .iter()
            .filter(|file| {
                is_manifest_name(disk::name_of(file))
                    && !self.note_catalog_file(file)
                    && is_csv(file, &self.root)
            })
            .collect();
        for &csv in &csvs {
            let other_csvs: Vec<_> = csvs
                .iter()
                .filter(|&&other| other != csv)
                .map(|&other| other.clone())
                .collect();
            let named_csv = (csvs.len() > 1).then(|| csv.clone());
            self.bundles.push(BundleFolder {
                other_csvs,
                named_csv,
                ..BundleFolder::new(folder, Form::Flat, &self.root)
            });
        }
        self.refuse_links_out(&listing);
        let changes = self.changes;
        for child in listing.folders.iter().filter(|child| {
            !disk::is_vendored(child) && changes.is_none_or(|changes| changes.touches(child))
        }) {
            self.walk(child, depth + 1);
        }
        if self.bundles.len() == known
            && listing.has_folder("metadata")
            && folder.join("metadata/annotations.yaml").is_file()
        {
            self.bundles
                .push(BundleFolder::new(folder, Form::Flat, &self.root));
        }
    }

    /// A link within the target leads to what is walked anyway. One that leads out may hide bundles.
    fn refuse_links_out(&mut self, listing: &Listing) {
        let may_hold_bundles = |link: &&PathBuf| {
            folder_version(disk::name_of(link)).is_some()
                || crate::system::disk::real_name(&disk::above(link)) == "operators"
                || link.join("manifests").is_dir()
        };
        for link in listing.folder_links.iter().filter(may_hold_bundles) {
            let is_judged = self.changes.is_none_or(|changes| changes.touches(link));
            let refusal = disk::check_link(link, &self.root)
                .err()
                .filter(|_| is_judged);
            self.failures
                .extend(refusal.map(|error| Failure::new(link.display(), error)));
        }
    }

    fn note_catalog_file(&mut self, path: &Path) -> bool {
        let content = roots::content_of(path, &self.root);
        self.catalog_files.extend(
            content
                .filter(|_| self.changes.is_none_or(|changes| changes.touches(path)))
                .map(|content| (path.to_owned(), content)),
        );
        content.is_some()
    }

    fn holds_csv(&self, folder: &Path) -> bool {
        Listing::of(folder)
            .unwrap_or_default()
            .files
            .iter()
            .any(|file| is_csv(file, &self.root))
    }
}

/// A file that cannot be read counts when it looks like a CSV, so that it is reported and not passed over.
fn is_csv(path: &Path, root: &Path) -> bool {
    static KIND: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"kind["']?\s*:\s*["']?ClusterServiceVersion"#).expect("the pattern is valid")
    });
    let file = FilePool::default().read(path, root);
    let is_likely = KIND.is_match(file.text())
        || file
            .name()
            .to_ascii_lowercase()
            .contains(".clusterserviceversion.");
    is_likely
        && (file.problem().is_some()
            || file
                .documents()
                .any(|root| root.get("kind").text() == CSV_KIND))
}
