family!("Images": stale_image, annotation_mismatch, stale_related_image, floating_tag, image_reference_invalid, retired_image);

use super::Context;
use crate::model::{Bundle, Image, numbers};

/// The earlier release whose operator ran the same digest or commit. Variants and previews of one release don't count.
fn earlier_release_running<'a>(cx: &Context<'a>, image: &Image) -> Option<&'a Bundle<'a>> {
    let release = |bundle: &Bundle| bundle.version.as_ref().map(numbers);
    let pin = image.pin()?;
    let named = cx.predecessor.filter(|previous| previous.own_image().and_then(|image| image.pin()) == Some(pin));
    cx.lineage.first_to_run(pin, cx.bundle).or(named).filter(|earlier| release(earlier) < release(cx.bundle))
}
