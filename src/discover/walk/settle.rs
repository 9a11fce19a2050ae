//! What can be settled only once the whole target has been seen.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{CSV_TEMPLATE, KUSTOMIZATION, LOOSE_MANIFESTS, Walk, bundles_beside};
use crate::discover::{BundleFolder, CatalogRoot, Found, Unit, catalog_root, layout};
use crate::olm::Form;
use crate::system::disk;
use crate::yaml::FilePool;

impl Walk {
    pub(super) fn into_units(mut self, typed: &Path) -> Vec<Unit> {
        for version in std::mem::take(&mut self.vacant_versions) {
            if self.is_among_bundles(&version) {
                self.add_vacant_version(&version);
            }
        }
        let catalogs = self.catalog_roots();
        let has_chart = self
            .others
            .iter()
            .any(|unit| matches!(unit.found, Found::Chart(_)));
        if self.bundles.is_empty() && catalogs.is_empty() && !has_chart {
            return self.into_manifests(typed);
        }
        let mut units = self.bundle_units();
        units.extend(
            catalogs
                .iter()
                .map(|path| self.unit(path, Found::Catalog(CatalogRoot { path: path.clone() }))),
        );
        // A catalog and a flat bundle take in every file of their folders.
        let flat = self
            .bundles
            .iter()
            .filter(|bundle| bundle.form == Form::Flat)
            .map(|bundle| &bundle.path);
        let owners = catalogs
            .iter()
            .chain(flat)
            .map(|path| self.place(path))
            .collect_vec();
        let is_owned = |unit: &Unit| owners.iter().any(|owner| owner.holds(&unit.place));
        self.others.retain(|unit| {
            !(matches!(unit.found, Found::Unsupported(LOOSE_MANIFESTS)) && is_owned(unit))
        });
        units.append(&mut self.others);
        units.extend(self.unopened.into_iter().filter(|unit| !is_owned(unit)));
        units
    }

    /// With nothing else in it, the whole target is one set of manifests.
    fn into_manifests(mut self, typed: &Path) -> Vec<Unit> {
        self.others.retain(|unit| {
            !matches!(
                unit.found,
                Found::Unsupported(KUSTOMIZATION | LOOSE_MANIFESTS | CSV_TEMPLATE)
            )
        });
        let is_library_chart = self.root.join("Chart.yaml").is_file();
        if !is_library_chart
            && !self.others.iter().any(|unit| {
                matches!(unit.found, Found::Unreadable(_)) && unit.place == self.place(&self.root)
            })
        {
            log::info!(
                "{}: manifests, since it holds no bundle, catalog or chart",
                typed.display()
            );
            let unit = Unit::new(
                typed.display().to_string(),
                self.place(&self.root),
                Found::Manifests(typed.into()),
            );
            self.others.push(unit);
        }
        self.others
    }

    /// Whether the package, or the repository around it, is one of bundles. Releases of plain
    /// manifests are kept in folders named for versions too.
    fn is_among_bundles(&self, version: &Path) -> bool {
        let package = disk::above(version);
        let neighbourhood = if layout::is_repository_package(&package) {
            disk::above(&package)
        } else {
            package.clone()
        };
        let has_bundles = self.bundles.iter().any(|bundle| {
            let theirs = bundle.package_folder();
            layout::is_named_for_version(&bundle.version_folder())
                && (theirs == package
                    || (neighbourhood != package && disk::above(&theirs) == neighbourhood))
        });
        has_bundles
            || layout::package_config(&package, &FilePool::default()).is_some()
            || (version == &*self.root && !bundles_beside(&package).is_empty())
    }

    pub(super) fn add_vacant_version(&mut self, version: &Path) {
        if !version.is_dir() {
            return self.add(
                version,
                Found::Unreadable(
                    "it is named for a version, and is a link that leads to no folder".into(),
                ),
            );
        }
        let form = if version.join("manifests").is_dir() {
            Form::Bundle
        } else {
            Form::Flat
        };
        self.add_bundle(
            BundleFolder::new(version, form, &self.root),
            "it is named for a version, among a package's bundles",
        );
    }

    fn catalog_roots(&self) -> Vec<PathBuf> {
        let bundles = self.bundles.iter().map(|bundle| &bundle.path);
        let mixed: HashSet<_> = bundles
            .chain(&self.templates)
            .flat_map(|path| path.ancestors())
            .collect();
        let mut roots = self.catalogs.clone();
        for file in &self.catalog_files {
            let root = catalog_root::around(file, &self.root, |folder| mixed.contains(folder));
            log::info!(
                "{}: a part of the catalog {}, since it holds objects with an `olm.` schema",
                file.display(),
                root.display()
            );
            roots.push(root);
        }
        for template in &self.templates {
            log::info!(
                "{}: a catalog template, by its schema or its folder",
                template.display()
            );
        }
        roots
            .into_iter()
            .chain(self.templates.iter().cloned())
            .unique()
            .collect()
    }

    pub(super) fn bundle_units(&self) -> Vec<Unit> {
        self.bundles
            .iter()
            .map(|bundle| {
                Unit::new(
                    bundle.source(),
                    self.place(bundle.own_path()),
                    Found::Bundle(bundle.clone()),
                )
            })
            .collect()
    }
}
