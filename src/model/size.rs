//! The size of a bundle as OLM stores it: each manifest gzipped, then base64-encoded.

use std::io::Write;

use crate::yaml::File;

pub const LIMIT: usize = 1 << 20;
const NEAR_LIMIT: usize = LIMIT * 85 / 100;

fn encoded(bytes: usize) -> usize {
    bytes.div_ceil(3) * 4
}

fn packed(file: &File) -> usize {
    // This library's level 7 searches as Go's default level does.
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(7));
    let written = encoder.write_all(file.text().as_bytes()).and_then(|()| encoder.finish());
    encoded(written.map_or(file.text().len(), |bytes| bytes.len()))
}

/// The size, if it is over 85% of the limit.
pub fn near_limit(files: &[File]) -> Option<usize> {
    let stored: usize = files.iter().map(|file| encoded(file.text().len() + 64)).sum();
    (stored > NEAR_LIMIT).then(|| files.iter().map(packed).sum()).filter(|&size| size > NEAR_LIMIT)
}
