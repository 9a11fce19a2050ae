family!(
    "Files and objects":
    manifest_invalid,
    document_ignored,
    duplicate_key,
    bundle_layout_invalid,
    bundle_annotations_invalid,
    annotation_empty,
    image_label_mismatch,
    dependency_invalid,
    unsupported_kind,
    object_metadata_invalid,
    service_account_duplicates_csv,
    object_disruptive,
    removed_api,
    bundle_too_large,
    bundle_size_near_limit,
);

use super::{Context, Draft};
use crate::model::size;

fn describe_size(cx: &Context, size: usize) -> Draft {
    let input = cx.bundle.input;
    let largest = input.manifests.iter().max_by_key(|file| file.text().len()).unwrap_or(&input.whole);
    let message = format!("packed, the manifests take {}% of the 1 MiB that OLM can unpack", size * 100 / size::LIMIT);
    Draft::new(largest.start(), message, "shrink the CRDs, as with controller-gen's `crd:maxDescLen=0`")
        .label("the largest file")
}
