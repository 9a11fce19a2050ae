pub(super) mod annotation_empty;
pub(super) mod bundle_annotations_invalid;
pub(super) mod bundle_layout_invalid;
pub(super) mod bundle_size_near_limit;
pub(super) mod bundle_too_large;
pub(super) mod dependency_invalid;
pub(super) mod document_ignored;
pub(super) mod duplicate_key;
pub(super) mod image_label_mismatch;
pub(super) mod manifest_invalid;
mod missing_csv;
pub(super) mod object_disruptive;
pub(super) mod object_metadata_invalid;
pub(super) mod removed_api;
pub(super) mod service_account_duplicates_csv;
mod targeting;
pub(super) mod unsupported_kind;

use super::{Context, Draft, Family};
use crate::olm::size;

pub const FAMILY: Family = Family {
    title: "Files and objects",
    profiles: &[],
    rules: &[
        &manifest_invalid::RULE,
        &document_ignored::RULE,
        &duplicate_key::RULE,
        &bundle_layout_invalid::RULE,
        &bundle_annotations_invalid::RULE,
        &annotation_empty::RULE,
        &image_label_mismatch::RULE,
        &dependency_invalid::RULE,
        &unsupported_kind::RULE,
        &object_metadata_invalid::RULE,
        &service_account_duplicates_csv::RULE,
        &object_disruptive::RULE,
        &removed_api::RULE,
        &bundle_too_large::RULE,
        &bundle_size_near_limit::RULE,
    ],
};

/// The finding of both rules about a bundle's size. `size` is in bytes, as OLM stores them.
fn describe_size(cx: &Context, size: usize) -> Draft {
    let input = cx.operator.input;
    let largest = input.manifests.iter().max_by_key(|file| file.text().len());
    let percent = size * 100 / size::LIMIT;
    Draft::new(
        largest.unwrap_or(&input.whole).start(),
        format!("the compressed manifests take {percent}% of the 1 MiB that OLM can unpack"),
        "shrink the CRDs, as with controller-gen's `crd:maxDescLen=0`",
    )
    .label("the largest file")
}
