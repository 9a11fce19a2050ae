//! Content digests, such as `sha256:` followed by 64 hex digits.

use std::io::{self, Read, Seek};

use anyhow::{Result, bail, ensure};
use sha2::{Digest as Hasher, Sha256, Sha512};

pub const SHA256: &str = "sha256";
pub const SHA512: &str = "sha512";
pub const SHA256_HEX_DIGITS: usize = 64;
const SHA512_HEX_DIGITS: usize = 128;

const READ_BUFFER_BYTES: usize = 64 * 1024;

/// A well-formed digest. Digests come from untrusted manifests, so only these parts may go into a
/// path or a URL.
pub struct Digest<'a> {
    pub algorithm: &'a str,
    pub hex: &'a str,
}

pub fn parse(text: &str) -> Result<Digest<'_>> {
    if let Some((algorithm, hex)) = text.split_once(':')
        && hex_digits_of(algorithm) == Some(hex.len())
        && hex.bytes().all(is_lower_case_hex)
    {
        return Ok(Digest { algorithm, hex });
    }
    bail!("`{text}` is not a sha256 or sha512 digest")
}

/// The SHA-256 digest of `content`.
pub fn of(content: &[u8]) -> String {
    format!("{SHA256}:{}", to_hex(&Sha256::digest(content)))
}

/// Reads all of `content`, and leaves it at its start.
pub fn verify(content: &mut (impl Read + Seek), digest: &str) -> Result<()> {
    let expected = parse(digest)?;
    content.rewind()?;
    let found = if expected.algorithm == SHA256 {
        hash::<Sha256>(content)?
    } else {
        hash::<Sha512>(content)?
    };
    ensure!(
        found == expected.hex,
        "the content does not have the digest {digest}"
    );
    content.rewind()?;
    Ok(())
}

fn hex_digits_of(algorithm: &str) -> Option<usize> {
    match algorithm {
        SHA256 => Some(SHA256_HEX_DIGITS),
        SHA512 => Some(SHA512_HEX_DIGITS),
        _ => None,
    }
}

fn is_lower_case_hex(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'a'..=b'f')
}

fn hash<H: Hasher>(content: &mut impl Read) -> io::Result<String> {
    let mut hasher = H::new();
    let mut buffer = vec![0; READ_BUFFER_BYTES];
    loop {
        let count = content.read(&mut buffer)?;
        if count == 0 {
            return Ok(to_hex(&hasher.finalize()));
        }
        hasher.update(&buffer[..count]);
    }
}

fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
