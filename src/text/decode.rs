//! Bytes to text, and back from base64.

use base64::prelude::*;

/// UTF-8 or, after a byte order mark, UTF-16. A malformed sequence becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    let (text, _encoding, _is_malformed) = encoding_rs::UTF_8.decode(bytes);
    text.into_owned()
}

/// White space is ignored, since folded YAML leaves some in it.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    if let Ok(bytes) = BASE64_STANDARD.decode(text) {
        return Some(bytes);
    }
    let joined: String = text.split_ascii_whitespace().collect();
    BASE64_STANDARD.decode(joined).ok()
}
