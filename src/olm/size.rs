//! The size of a bundle as OLM stores it: each manifest gzipped, then base64-encoded.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use parking_lot::Mutex;
use zstd::zstd_safe::CParameter;

use crate::yaml::File;

pub const LIMIT: usize = 1 << 20;
const NEAR_LIMIT: usize = LIMIT * 85 / 100;

fn encoded(bytes: usize) -> usize {
    bytes.div_ceil(3) * 4
}

/// What does not compress is stored, with a few bytes to each block.
fn stored(text: &str) -> usize {
    encoded(text.len() + text.len() / 1000 + 32)
}

/// zstd at a fast level, held to gzip's window, packs worse than gzip in a tenth of the time. The margin is for
/// long repeats, which gzip must write in pieces.
fn bound(text: &str) -> usize {
    let packed = || -> io::Result<usize> {
        let mut compressor = zstd::bulk::Compressor::new(1)?;
        compressor.set_parameter(CParameter::WindowLog(15))?;
        Ok(compressor.compress(text.as_bytes())?.len())
    };
    packed()
        .map_or(usize::MAX, |size| {
            encoded(size + size / 16 + text.len() / 100 + 32)
        })
        .min(stored(text))
}

fn gzipped(text: &str, level: u32) -> usize {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(level));
    encoder
        .write_all(text.as_bytes())
        .and_then(|()| encoder.finish())
        .map_or(stored(text), |bytes| encoded(bytes.len()))
}

/// The same method, with a third of the search.
fn close_bound(text: &str) -> usize {
    (gzipped(text, 4) * 51 / 50 + 16).min(stored(text))
}

/// This library's level 7 searches as Go's default level does.
fn exact(text: &str) -> usize {
    gzipped(text, 7)
}

/// Upper bounds on a file's size, each tighter and costlier than the one before.
const MEASURES: [fn(&str) -> usize; 3] = [bound, close_bound, exact];

/// Remembers what has been measured, since a package's versions share most of their files.
#[derive(Default)]
pub struct Sizes {
    /// By the address of the text, which files with the same content share.
    taken: Mutex<HashMap<usize, Arc<[OnceLock<usize>; MEASURES.len()]>>>,
}

impl Sizes {
    /// The size, if it is over 85% of the limit. Upper bounds are tightened file by file, only
    /// until they settle it.
    pub fn near_limit(&self, files: &[File]) -> Option<usize> {
        let mut sizes = files
            .iter()
            .map(|file| (file, self.best_known(file)))
            .collect_vec();
        let mut total: usize = sizes.iter().map(|(_, size)| size).sum();
        for (step, measure) in MEASURES.into_iter().enumerate() {
            sizes.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
            for (file, size) in &mut sizes {
                if total <= NEAR_LIMIT {
                    return None;
                }
                let tighter = *self.taken_of(file)[step].get_or_init(|| measure(file.text()));
                total = total - *size + tighter;
                *size = tighter;
            }
        }
        (total > NEAR_LIMIT).then_some(total)
    }

    fn best_known(&self, file: &File) -> usize {
        let tightest = self
            .taken_of(file)
            .iter()
            .rev()
            .find_map(OnceLock::get)
            .copied();
        tightest.unwrap_or_else(|| stored(file.text()))
    }

    fn taken_of(&self, file: &File) -> Arc<[OnceLock<usize>; MEASURES.len()]> {
        let address = file.text().as_ptr().addr();
        self.taken.lock().entry(address).or_default().clone()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_bound_is_below_the_exact_size(words in prop::collection::vec("[ -~]{1,40}\n?", 1..60), picks in prop::collection::vec(any::<u8>(), 0..200), repeats in 1..20usize) {
            let text = picks.iter().map(|&pick| &words[usize::from(pick) % words.len()]).join("").repeat(repeats);
            prop_assert!([stored, bound, close_bound].iter().all(|bound| exact(&text) <= bound(&text)));
        }
    }
}
