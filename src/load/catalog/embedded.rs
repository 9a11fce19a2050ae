//! Bundles as far as a catalog's entry holds them.

use crate::olm::catalog::Listing;
use crate::olm::{BundleFiles, CatalogEntry, Form};
use crate::operator::Input;
use crate::text::decode_base64;
use crate::yaml::{File, FilePool, Node};

/// From its `olm.bundle.object` properties, if it has any.
pub fn objects(listing: &Listing, pool: &FilePool) -> Option<Input> {
    let manifests: Vec<_> = listing
        .properties("olm.bundle.object")
        .map(|value| embedded_file(value.get("data"), pool))
        .collect();
    if manifests.is_empty() {
        return None;
    }
    Some(input(listing, manifests, Form::Embedded))
}

/// From its `olm.csv.metadata`, if it has that.
pub fn metadata(listing: &Listing) -> Option<Input> {
    listing.properties("olm.csv.metadata").next()?;
    Some(input(listing, Vec::new(), Form::Listing))
}

/// A finding in it points at the property's line.
fn embedded_file(data: Node, pool: &FilePool) -> File {
    let path = data.file.path.clone();
    let mut file = match decode_base64(data.text()) {
        Some(bytes) => pool.file(path, &bytes),
        None => File::unreadable(path, "an embedded object is not base64".into()),
    };
    file.source.set_embedded_at(data.span().position().line);
    file
}

fn input(listing: &Listing, manifests: Vec<File>, form: Form) -> Input {
    let file = listing.node.file;
    let start = listing.node.extent().start;
    let document = file
        .documents()
        .position(|root| root.extent().start == start);
    let mut files = BundleFiles::new(form);
    files.catalog_entry = document.map(|document| CatalogEntry {
        file: file.clone(),
        document,
    });
    Input::bundle(listing.source(), manifests, files)
}
