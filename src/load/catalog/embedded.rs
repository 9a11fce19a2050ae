//! Bundles as far as a catalog's entry holds them.

use crate::olm::catalog::Listing;
use crate::olm::{Form, Input};
use crate::text::decode_base64;
use crate::yaml::{File, FilePool};

fn input(listing: &Listing, form: Form) -> Input {
    let file = listing.node.file;
    let entry = file
        .documents()
        .position(|root| root.extent().start == listing.node.extent().start);
    Input {
        catalog_entry: entry.map(|at| (file.clone(), at)),
        ..Input::new(listing.source(), form)
    }
}

/// From its `olm.bundle.object` properties. A finding in one of them points at the property's line.
pub fn objects(listing: &Listing, pool: &FilePool) -> Option<Input> {
    let files = listing.properties("olm.bundle.object").map(|value| {
        let (data, path) = (value.get("data").span(), listing.node.file.path.clone());
        let mut file = match decode_base64(value.get("data").text()) {
            Some(bytes) => pool.file(path, &bytes),
            None => File::unreadable(path, "an embedded object is not base64".into()),
        };
        file.source.set_embedded_at(data.position().line);
        file
    });
    let manifests: Vec<_> = files.collect();
    (!manifests.is_empty()).then(|| Input {
        manifests,
        ..input(listing, Form::Embedded)
    })
}

/// From its `olm.csv.metadata`.
pub fn metadata(listing: &Listing) -> Option<Input> {
    listing
        .properties("olm.csv.metadata")
        .next()
        .map(|_| input(listing, Form::Listing))
}
