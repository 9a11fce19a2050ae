//! What the changed files of a catalog held in the base commit.

use std::collections::HashSet;

use crate::olm::catalog::{self, Catalog, CatalogInput, Listing};
use crate::yaml::FilePool;

#[derive(Default)]
pub struct BaseCatalog {
    /// As reports name them.
    pub changed_files: HashSet<String>,
    pub packages: HashSet<String>,
    /// The images of the bundles, or where there is none, their names.
    bundles: HashSet<String>,
    /// A hash of what each bundle's entry says, however it is laid out.
    entries: HashSet<u64>,
}

impl BaseCatalog {
    pub fn add_file(&mut self, bytes: &[u8]) {
        let file = FilePool::default().file(String::new(), bytes);
        self.packages.extend(
            file.documents()
                .map(|root| catalog::package_of(root).to_owned())
                .filter(|name| !name.is_empty()),
        );
        let input = CatalogInput {
            providers: None,
            source: String::new(),
            label: String::new(),
            other_labels: Vec::new(),
            package: String::new(),
            files: vec![file],
        };
        for catalog in Catalog::read_all(&input) {
            self.bundles.extend(
                catalog
                    .listings
                    .iter()
                    .map(|listing| identity(listing).to_owned()),
            );
            self.entries.extend(catalog.listings.iter().map(hash));
        }
    }

    /// Whether the catalog did not list this bundle before.
    pub fn is_new(&self, listing: &Listing) -> bool {
        self.is_in_changed_file(listing) && !self.bundles.contains(identity(listing))
    }

    /// Whether the entry is new, or says anything else than it did.
    pub fn is_edited(&self, listing: &Listing) -> bool {
        self.is_in_changed_file(listing) && !self.entries.contains(&hash(listing))
    }

    fn is_in_changed_file(&self, listing: &Listing) -> bool {
        self.changed_files.contains(&listing.node.file.path)
    }
}

fn identity<'a>(listing: &Listing<'a>) -> &'a str {
    listing.image.non_empty().unwrap_or(listing.name())
}

fn hash(listing: &Listing) -> u64 {
    xxhash_rust::xxh3::xxh3_64(listing.node.to_json().to_string().as_bytes())
}
