//! The size of a bundle as OLM stores it: each manifest gzipped, then base64-encoded.
//!
//! gzip is slow, and few bundles come near the limit. So quicker upper bounds are tried first, and
//! a file is measured exactly only when those cannot show that the bundle is small.
//!
//! The margins of the two bounds that compress were fitted by measurement, and are not proven. The
//! history does not record on which files. The test below holds them against the exact size on
//! generated text. A margin that is too small could hide a large bundle. It could not cause a false
//! finding, since a size that is reported is exact.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::{Arc, OnceLock};

use flate2::Compression;
use flate2::write::GzEncoder;
use itertools::Itertools;
use parking_lot::Mutex;
use zstd::zstd_safe::CParameter;

use crate::yaml::File;

/// The most that a ConfigMap holds: 1 MiB. OLM unpacks a bundle into one.
pub const LIMIT: usize = 1 << 20;
/// The size from which the bundle validator of operator-framework/api warns.
const NEAR_LIMIT: usize = LIMIT * 85 / 100;

/// gzip's header and trailer take 18 bytes. This leaves room for the first block's header too.
const GZIP_FRAME_BYTES: usize = 32;

/// Remembers what has been measured, since a package's versions share most of their files.
#[derive(Default)]
pub struct Sizes {
    /// By the address of the text, which files with the same content share.
    measurements: Mutex<HashMap<usize, Arc<Measurements>>>,
}

impl Sizes {
    /// The size of the files together, if it is over 85% of the limit.
    pub fn near_limit(&self, files: &[File]) -> Option<usize> {
        let mut estimates = files.iter().map(|file| self.estimate(file)).collect_vec();
        let mut total: usize = estimates.iter().map(|estimate| estimate.size).sum();
        for method in Method::QUICKEST_FIRST {
            // The largest files have the most to lose, so they settle it soonest.
            estimates.sort_by_key(|estimate| Reverse(estimate.size));
            for estimate in &mut estimates {
                if total <= NEAR_LIMIT {
                    return None;
                }
                total -= estimate.size;
                estimate.refine(method);
                total += estimate.size;
            }
        }
        (total > NEAR_LIMIT).then_some(total)
    }

    /// The best that is known of a file's size without more work.
    fn estimate<'a>(&self, file: &'a File) -> Estimate<'a> {
        let text = file.text();
        let address = text.as_ptr().addr();
        let measurements = self.measurements.lock().entry(address).or_default().clone();
        let size = measurements.tightest();
        Estimate {
            text,
            size: size.unwrap_or_else(|| uncompressed_bound(text)),
            measurements,
        }
    }
}

/// An upper bound on one file's size.
struct Estimate<'a> {
    text: &'a str,
    size: usize,
    measurements: Arc<Measurements>,
}

impl Estimate<'_> {
    fn refine(&mut self, method: Method) {
        let result = self.measurements.by(method);
        self.size = *result.get_or_init(|| method.measure(self.text));
    }
}

/// What each method has found for one text, if it has been tried.
#[derive(Default)]
struct Measurements {
    zstd: OnceLock<usize>,
    quick_gzip: OnceLock<usize>,
    exact: OnceLock<usize>,
}

impl Measurements {
    fn by(&self, method: Method) -> &OnceLock<usize> {
        match method {
            Method::Zstd => &self.zstd,
            Method::QuickGzip => &self.quick_gzip,
            Method::Exact => &self.exact,
        }
    }

    fn tightest(&self) -> Option<usize> {
        let mut slowest_first = Method::QUICKEST_FIRST.into_iter().rev();
        slowest_first.find_map(|method| self.by(method).get().copied())
    }
}

/// A way to bound a file's size. The slower it is, the tighter the bound.
#[derive(Clone, Copy)]
enum Method {
    Zstd,
    QuickGzip,
    Exact,
}

impl Method {
    const QUICKEST_FIRST: [Self; 3] = [Self::Zstd, Self::QuickGzip, Self::Exact];

    fn measure(self, text: &str) -> usize {
        match self {
            Self::Zstd => zstd_bound(text),
            Self::QuickGzip => quick_gzip_bound(text),
            Self::Exact => exact_size(text),
        }
    }
}

/// gzip stores what it cannot compress, at a cost of a few bytes for each block.
fn uncompressed_bound(text: &str) -> usize {
    let block_headers = text.len() / 1000;
    base64_length(text.len() + block_headers + GZIP_FRAME_BYTES)
}

/// zstd at a fast level, held to gzip's window, packs worse than gzip in a tenth of the time.
fn zstd_bound(text: &str) -> usize {
    let Ok(packed) = zstd_length(text) else {
        return uncompressed_bound(text);
    };
    // Fitted: a sixteenth of the result, and 1% of the text. The margin is for long repeats, which
    // gzip must write in pieces.
    let margin = packed / 16 + text.len() / 100;
    base64_length(packed + margin + GZIP_FRAME_BYTES).min(uncompressed_bound(text))
}

/// gzip with a third of the search of [`exact_size`].
fn quick_gzip_bound(text: &str) -> usize {
    const QUICK_LEVEL: u32 = 4;
    let size = gzip_size(text, QUICK_LEVEL);
    // Fitted: 2% and 16 bytes, since less search can by chance pack a little better.
    let margin = size / 50 + 16;
    (size + margin).min(uncompressed_bound(text))
}

fn exact_size(text: &str) -> usize {
    /// At this level zlib-rs searches as Go's default level does, which OLM uses.
    const LEVEL_LIKE_GO: u32 = 7;
    gzip_size(text, LEVEL_LIKE_GO)
}

fn gzip_size(text: &str, level: u32) -> usize {
    match gzip_length(text, level) {
        Ok(packed) => base64_length(packed),
        Err(_) => uncompressed_bound(text),
    }
}

fn gzip_length(text: &str, level: u32) -> io::Result<usize> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(level));
    encoder.write_all(text.as_bytes())?;
    Ok(encoder.finish()?.len())
}

fn zstd_length(text: &str) -> io::Result<usize> {
    const FAST_LEVEL: i32 = 1;
    /// gzip looks back 32 KiB, which is 2 to this power.
    const GZIP_WINDOW_LOG: u32 = 15;
    let mut compressor = zstd::bulk::Compressor::new(FAST_LEVEL)?;
    compressor.set_parameter(CParameter::WindowLog(GZIP_WINDOW_LOG))?;
    Ok(compressor.compress(text.as_bytes())?.len())
}

/// base64 writes four characters for every three bytes.
fn base64_length(bytes: usize) -> usize {
    bytes.div_ceil(3) * 4
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        /// The text has repeats at short and at long range, as a CRD does.
        #[test]
        fn no_bound_is_below_the_exact_size(
            words in prop::collection::vec("[ -~]{1,40}\n?", 1..60),
            picks in prop::collection::vec(any::<u8>(), 0..200),
            repeats in 1..20usize,
        ) {
            let mut picked = picks.iter().map(|&pick| &words[usize::from(pick) % words.len()]);
            let text = picked.join("").repeat(repeats);
            let exact = exact_size(&text);
            prop_assert!(exact <= uncompressed_bound(&text));
            prop_assert!(exact <= zstd_bound(&text));
            prop_assert!(exact <= quick_gzip_bound(&text));
        }
    }
}
