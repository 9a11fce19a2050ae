//! Content digests.

use std::io::{self, Read, Seek};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256, Sha512};

/// The algorithm and the hex digits. Only a digest that passes this may become part of a path or a URL.
pub fn split(digest: &str) -> Result<(&str, &str)> {
    let is_hex = |text: &str| {
        text.bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    };
    let parts = digest.split_once(':').filter(|(name, hex)| {
        matches!((*name, hex.len()), ("sha256", 64) | ("sha512", 128)) && is_hex(hex)
    });
    parts.with_context(|| format!("`{digest}` is not a sha256 or sha512 digest"))
}

fn hex_of<D: Digest>(mut content: impl Read) -> io::Result<String> {
    let (mut hasher, mut block) = (D::new(), vec![0; 1 << 16]);
    while let count @ 1.. = content.read(&mut block)? {
        hasher.update(&block[..count]);
    }
    Ok(hasher
        .finalize()
        .iter()
        .fold(String::new(), |hex, byte| format!("{hex}{byte:02x}")))
}

pub fn of(content: &[u8]) -> io::Result<String> {
    Ok(format!("sha256:{}", hex_of::<Sha256>(content)?))
}

/// Reads all of `content`, and leaves it at its start.
pub fn verify(content: &mut (impl Read + Seek), digest: &str) -> Result<()> {
    let (algorithm, expected) = split(digest)?;
    content.rewind()?;
    let found = if algorithm == "sha256" {
        hex_of::<Sha256>(&mut *content)
    } else {
        hex_of::<Sha512>(&mut *content)
    }?;
    ensure!(
        found == expected,
        "the content does not have the digest {digest}"
    );
    Ok(content.rewind()?)
}
