//! Finds the units in a path. No unit hides another: the walk goes on beside and below each.

mod settle;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::content::{self, Content};
use super::{BundleFolder, Found, Place, Unit, layout};
use crate::limits;
use crate::olm::Form;
use crate::system::disk::{self, Entries};
use crate::yaml::{FilePool, is_manifest_name};

/// A bundle's own folders. `tests` holds the scorecard's config.
const BUNDLE_PARTS: [&str; 3] = ["manifests", "metadata", "tests"];
/// What Helm reads of a chart.
const CHART_PARTS: [&str; 3] = ["templates", "crds", "charts"];

const KUSTOMIZATION: &str =
    "olmscan does not build kustomizations; pipe `kustomize build` into `olmscan check -`";
const CSV_TEMPLATE: &str = "a CSV within a kustomization, a chart or another bundle is a \
    template, with no deployments or RBAC of its own";
const NESTED_BUNDLE: &str = "it lies inside another bundle, so no catalog will have it";
const LOOSE_MANIFESTS: &str = "manifests that lie beside a bundle, a catalog or a chart are \
    checked only when they are the target";

pub struct Walked {
    /// The target, or the bundle that it is a part of.
    pub root: PathBuf,
    pub units: Vec<Unit>,
}

/// What lies around a folder, which changes what its files mean.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    /// In a kustomization or a chart, files are templates and patches.
    is_template: bool,
    is_in_published_bundle: bool,
}

struct Walk {
    root: Arc<Path>,
    real_root: PathBuf,
    bundles: Vec<BundleFolder>,
    /// Charts, and what is left or cannot be read.
    others: Vec<Unit>,
    catalogs: Vec<PathBuf>,
    catalog_files: Vec<PathBuf>,
    templates: Vec<PathBuf>,
    /// Files that could not be opened. They may turn out to be another unit's, which reports them.
    unopened: Vec<Unit>,
    /// Folders and links that are named for a version, and hold no bundle.
    vacant_versions: Vec<PathBuf>,
}

pub fn target(typed: &Path) -> Walked {
    let path: PathBuf = typed.components().collect();
    if let Some(folder) = bundle_around(&path) {
        let mut walk = Walk::new(&folder);
        let mut bundle = BundleFolder::new(&folder, Form::Bundle, &walk.root);
        if path.is_file() && matches!(content::of(&path, &folder), Content::Csv) {
            bundle.named_csv = Some(path);
        }
        walk.add_bundle(bundle, "the target is a part of it");
        return Walked {
            root: folder,
            units: walk.into_units(typed),
        };
    }
    let mut walk = Walk::new(&path);
    if path.is_dir() {
        walk.folder(&path, 0, Surroundings::default());
    } else if path.is_file() {
        walk.lone_file(&path);
    }
    Walked {
        units: walk.into_units(typed),
        root: path,
    }
}

/// A bundle's `manifests/` or `metadata/`, or a file in either, stands for the bundle.
fn bundle_around(path: &Path) -> Option<PathBuf> {
    let part = if path.is_dir() {
        path.to_owned()
    } else {
        disk::above(path)
    };
    let bundle = disk::above(&part);
    let is_part = ["manifests", "metadata"].contains(&disk::real_name(&part).as_str());
    (is_part && has_bundle_folders(&bundle)).then_some(bundle)
}

fn has_bundle_folders(folder: &Path) -> bool {
    folder.join("manifests").is_dir() && folder.join("metadata").is_dir()
}

/// The bundles in a package folder. The folder may be anything, so only likely places are looked
/// into.
pub fn bundles_beside(package: &Path) -> Vec<Unit> {
    let mut walk = Walk::new(package);
    for folder in &Entries::of(package).unwrap_or_default().folders {
        if layout::is_named_for_version(folder) || has_bundle_folders(folder) {
            // That leaves room for `1.0.0/bundle/`, and no more.
            walk.folder(folder, limits::FOLDER_DEPTH - 1, Surroundings::default());
        }
    }
    if !walk.bundles.is_empty() {
        for version in std::mem::take(&mut walk.vacant_versions) {
            walk.add_vacant_version(&version);
        }
    }
    walk.bundle_units()
}

impl Walk {
    fn new(root: &Path) -> Self {
        Self {
            root: root.into(),
            real_root: disk::real_path(root),
            bundles: Vec::new(),
            others: Vec::new(),
            catalogs: Vec::new(),
            catalog_files: Vec::new(),
            templates: Vec::new(),
            unopened: Vec::new(),
            vacant_versions: Vec::new(),
        }
    }

    fn lone_file(&mut self, path: &Path) {
        if layout::operators_for_catalog(path).is_some() {
            return self.catalogs.push(path.into());
        }
        match content::of(path, path) {
            Content::Csv => self.add_bundle(
                BundleFolder::new(path, Form::LoneCsv, &self.root),
                "it holds a CSV",
            ),
            Content::CatalogObjects => self.catalog_files.push(path.into()),
            Content::Template => self.templates.push(path.into()),
            Content::Manifests | Content::Other | Content::Unreadable(_) => {}
        }
    }

    fn folder(&mut self, folder: &Path, depth: usize, mut around: Surroundings) {
        if depth > limits::FOLDER_DEPTH {
            return self.add(folder, Found::Unreadable(disk::too_deep()));
        }
        let entries = match Entries::of(folder) {
            Ok(entries) => entries,
            Err(error) => return self.add(folder, Found::Unreadable(error.to_string())),
        };
        let may_be_release = depth == 0 || layout::is_named_for_release(folder);
        if may_be_release && layout::operators_for_catalog(folder).is_some() {
            return self.release_folder(folder, &entries);
        }
        let bundles_before = self.bundles.len();
        let is_version = layout::is_named_for_version(folder);
        let is_bundle = entries.has_folder("manifests")
            && (entries.has_folder("metadata") || self.holds_csv(&folder.join("manifests")));
        if is_bundle && around.is_in_published_bundle {
            self.add(folder, Found::Unsupported(NESTED_BUNDLE));
        } else if is_bundle {
            self.add_bundle(
                BundleFolder::new(folder, Form::Bundle, &self.root),
                "it has `manifests/`, and `metadata/` or a CSV",
            );
        }
        around.is_in_published_bundle |= is_bundle && is_version;

        let is_chart = entries.has_file("Chart.yaml");
        if is_chart {
            self.chart(folder, &entries);
        }
        let is_kustomization = depth > 0
            && entries
                .files
                .iter()
                .any(|file| disk::name_of(file).starts_with("kustomization."));
        if is_kustomization && !around.is_template {
            self.add(folder, Found::Unsupported(KUSTOMIZATION));
        }
        around.is_template = (around.is_template || is_chart || is_kustomization) && !is_version;

        // What lies beside a published bundle's folders is its Dockerfile and its release config.
        if !(is_bundle && is_version) {
            let may_be_flat = !is_bundle && !around.is_template && !around.is_in_published_bundle;
            self.loose_files(folder, &entries, may_be_flat);
        }
        self.links(&entries);
        for child in &entries.folders {
            let is_own_part = (is_bundle && BUNDLE_PARTS.iter().any(|part| child.ends_with(part)))
                || (is_chart && CHART_PARTS.iter().any(|part| child.ends_with(part)));
            if !is_own_part && !disk::is_vendored(child) {
                self.folder(child, depth + 1, around);
            }
        }
        if self.bundles.len() == bundles_before && !around.is_in_published_bundle {
            self.without_bundle(folder, &entries, is_version);
        }
    }

    /// A folder that has no CSV in or below it may still be meant as a bundle.
    fn without_bundle(&mut self, folder: &Path, entries: &Entries, is_version: bool) {
        if entries.has_folder("metadata") && folder.join("metadata/annotations.yaml").is_file() {
            self.add_bundle(
                BundleFolder::new(folder, Form::Flat, &self.root),
                "it has `metadata/annotations.yaml`",
            );
        } else if is_version && !entries.is_empty() {
            self.vacant_versions.push(folder.into());
        }
    }

    fn release_folder(&mut self, folder: &Path, entries: &Entries) {
        // A release that is only being prepared holds a placeholder, such as `.gitkeep`.
        if !entries.folders.is_empty()
            || !entries.folder_links.is_empty()
            || entries
                .files
                .iter()
                .any(|file| is_manifest_name(&disk::name_of(file)))
        {
            log::info!(
                "{}: a catalog, since it lies in `catalogs/v4.N`",
                folder.display()
            );
            self.catalogs.push(folder.into());
        }
    }

    fn chart(&mut self, folder: &Path, entries: &Entries) {
        let chart = FilePool::default().read(&folder.join("Chart.yaml"), &self.root);
        let has_parts = CHART_PARTS.iter().any(|part| entries.has_folder(part));
        let found = if chart.root().get("type").text() == "library" {
            Found::Unsupported("a library chart installs nothing")
        } else if !has_parts
            && entries
                .folders
                .iter()
                .any(|child| layout::is_named_for_version(child))
        {
            Found::Unsupported(
                "this Chart.yaml has no templates, and lies among a package's versions",
            )
        } else {
            log::info!("{}: a chart, since it has a Chart.yaml", folder.display());
            Found::Chart(folder.into())
        };
        self.add(folder, found);
    }

    fn loose_files(&mut self, folder: &Path, entries: &Entries, may_be_flat: bool) {
        let mut csvs = Vec::new();
        let mut has_manifests = false;
        for file in &entries.files {
            if layout::is_named_for_version(file) && file.is_symlink() {
                self.vacant_versions.push(file.clone());
            }
            // A rule reads a package's config, and says what is wrong with it.
            if !is_manifest_name(&disk::name_of(file)) || layout::is_package_config(file) {
                continue;
            }
            if layout::is_repository_config(file) {
                self.repository_config(file);
                continue;
            }
            match content::of(file, &self.root) {
                Content::Csv if may_be_flat => csvs.push(file.clone()),
                Content::Csv => self.add(file, Found::Unsupported(CSV_TEMPLATE)),
                Content::CatalogObjects => self.catalog_files.push(file.clone()),
                Content::Template => self.templates.push(file.clone()),
                Content::Manifests => has_manifests = true,
                Content::Other => log::info!(
                    "{}: nothing to check, since it holds no Kubernetes or catalog object",
                    file.display()
                ),
                Content::Unreadable(cause) => {
                    let unit = self.unit(file, Found::Unreadable(cause));
                    self.unopened.push(unit);
                }
            }
        }
        for csv in &csvs {
            let mut bundle = BundleFolder::new(folder, Form::Flat, &self.root);
            bundle.other_csvs = csvs.iter().filter(|other| *other != csv).cloned().collect();
            if csvs.len() > 1 {
                bundle.named_csv = Some(csv.clone());
            }
            self.add_bundle(bundle, "its folder holds a CSV");
        }
        if has_manifests && may_be_flat && csvs.is_empty() {
            self.add(folder, Found::Unsupported(LOOSE_MANIFESTS));
        }
    }

    /// Without it, the repository's policy would go unchecked in silence.
    fn repository_config(&mut self, file: &Path) {
        if let Err(error) = FilePool::default().read(file, &self.root).ensure_readable() {
            self.add(file, Found::Unreadable(error.to_string()));
        }
    }

    /// Links to folders are not followed. One that may stand for a bundle must lead to what is
    /// walked.
    fn links(&mut self, entries: &Entries) {
        for link in &entries.folder_links {
            let name = disk::name_of(link);
            let may_hold_units = layout::is_named_for_version(link)
                || layout::is_repository_package(link)
                || layout::is_named_for_release(link)
                || ["operators", "catalogs", "catalog"].contains(&&*name)
                || link.join("manifests").is_dir()
                || link.join("Chart.yaml").is_file();
            if !may_hold_units {
                log::info!("{}: not followed, since it is a link", link.display());
                continue;
            }
            let found = match disk::check_link(link, &self.root) {
                Err(error) => Found::Unreadable(error.to_string()),
                Ok(()) if self.is_walked(&disk::real_path(link)) => {
                    Found::Unsupported("it is a link to a folder that goes by its own name")
                }
                Ok(()) => {
                    Found::Unreadable("it is a link into a hidden or vendored folder".to_owned())
                }
            };
            self.add(link, found);
        }
    }

    fn is_walked(&self, real: &Path) -> bool {
        let mut below_root = real
            .ancestors()
            .take_while(|folder| *folder != self.real_root);
        !below_root.any(|folder| disk::is_hidden(folder) || disk::is_vendored(folder))
    }

    fn holds_csv(&self, folder: &Path) -> bool {
        Entries::of(folder)
            .unwrap_or_default()
            .files
            .iter()
            .any(|file| matches!(content::of(file, &self.root), Content::Csv))
    }

    fn add_bundle(&mut self, bundle: BundleFolder, why: &str) {
        log::info!("{}: a bundle, since {why}", bundle.source());
        self.bundles.push(bundle);
    }

    fn add(&mut self, path: &Path, found: Found) {
        let unit = self.unit(path, found);
        self.others.push(unit);
    }

    fn unit(&self, path: &Path, found: Found) -> Unit {
        Unit::new(path.display().to_string(), self.place(path), found)
    }

    /// The walk follows no link, so only the root needs resolving.
    fn place(&self, path: &Path) -> Place {
        match path.strip_prefix(&self.root) {
            Ok(below) => Place::Path(self.real_root.iter().chain(below).collect()),
            Err(_) => Place::of_path(path),
        }
    }
}
