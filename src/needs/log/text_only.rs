//! Refuses a log that is not text. No denial can be found in one, so it would pass for clean.

use std::io::{self, Cursor, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytes;

/// A compressed format, known by the bytes that its files start with.
struct Compression {
    name: &'static str,
    signature: &'static [u8],
    /// A command that writes a file's content to standard output.
    command: &'static str,
}

/// These only make the message more helpful. Other formats are refused as binary.
const COMPRESSIONS: &[Compression] = &[
    Compression {
        name: "gzip",
        signature: b"\x1f\x8b",
        command: "gzip -dc",
    },
    Compression {
        name: "zstd",
        signature: b"\x28\xb5\x2f\xfd",
        command: "zstd -dc",
    },
    Compression {
        name: "xz",
        signature: b"\xfd7zXZ\0",
        command: "xz -dc",
    },
    Compression {
        name: "bzip2",
        // The digit is the default block size. `BZh` alone could start a line of text.
        signature: b"BZh9",
        command: "bzip2 -dc",
    },
    Compression {
        name: "zip",
        signature: b"PK\x03\x04",
        command: "unzip -p",
    },
];

const LONGEST_SIGNATURE: u64 = 6;

/// A log is judged in windows of this size, so that a long text cannot hide binary data after it.
const WINDOW_BYTES: usize = 64 * 1024;

/// A window is binary when it has fewer bytes of text than this for each stray byte. Compressed
/// data is close to random, so it has about 9. UTF-16 without a byte order mark has 1.
const TEXT_PER_STRAY_BYTE: usize = 20;

/// The stray bytes that a window may have however short it is.
const FREE_STRAY_BYTES: usize = 2;

/// The log's text, decoded from UTF-16 if a byte order mark says so. This call, or a later read,
/// fails if the log is compressed or binary.
pub fn text_only(mut log: impl Read) -> io::Result<impl Read> {
    let mut start = Vec::new();
    let mut limited = log.by_ref().take(LONGEST_SIGNATURE);
    limited.read_to_end(&mut start)?;
    for compression in COMPRESSIONS {
        if start.starts_with(compression.signature) {
            return Err(compressed_error(compression));
        }
    }
    Ok(TextOnly {
        decoded: DecodeReaderBytes::new(Cursor::new(start).chain(log)),
        window: Tally::default(),
        is_empty: true,
        has_text: false,
    })
}

/// Passes bytes on, and judges each window of them as it ends.
struct TextOnly<R> {
    decoded: R,
    window: Tally,
    is_empty: bool,
    has_text: bool,
}

impl<R: Read> Read for TextOnly<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = buffer.len().min(WINDOW_BYTES - self.window.all_bytes);
        let count = self.decoded.read(&mut buffer[..wanted])?;
        self.window.add(&buffer[..count]);
        self.is_empty &= count == 0;
        self.has_text |= self.window.text_bytes > 0;

        let is_at_end = count == 0 && wanted > 0;
        if is_at_end && !self.is_empty && !self.has_text {
            return Err(binary_error());
        }
        if is_at_end || self.window.all_bytes == WINDOW_BYTES {
            let window = std::mem::take(&mut self.window);
            if window.is_binary() {
                return Err(binary_error());
            }
        }
        Ok(count)
    }
}

/// What one window of a log is made of.
#[derive(Default)]
struct Tally {
    all_bytes: usize,
    text_bytes: usize,
    /// A run of NULs counts as one: a log that was truncated while it was open starts with a long
    /// run, and is text all the same.
    stray_bytes: usize,
    ends_in_nul: bool,
}

impl Tally {
    fn add(&mut self, bytes: &[u8]) {
        let Some(&last) = bytes.last() else {
            return;
        };
        let mut stray_bytes = bytes.iter().filter(|&&byte| is_stray(byte)).count();
        self.all_bytes += bytes.len();
        self.text_bytes += bytes.len() - stray_bytes;
        if stray_bytes > 0 {
            stray_bytes -= self.repeated_nuls(bytes);
        }
        self.stray_bytes += stray_bytes;
        self.ends_in_nul = last == 0;
    }

    /// How many NULs in the next bytes directly follow another.
    fn repeated_nuls(&self, bytes: &[u8]) -> usize {
        let within = bytes.windows(2).filter(|pair| pair == b"\0\0").count();
        let continues_run = self.ends_in_nul && bytes.starts_with(b"\0");
        within + usize::from(continues_run)
    }

    fn is_binary(&self) -> bool {
        self.stray_bytes > FREE_STRAY_BYTES + self.text_bytes / TEXT_PER_STRAY_BYTE
    }
}

/// Whether text has no use for a byte. Most high bytes are letters in some encoding, so are text.
fn is_stray(byte: u8) -> bool {
    const BELL: u8 = 0x07;
    const ESCAPE: u8 = 0x1b;
    // From bell to carriage return are backspace, tabs and line breaks, which terminals use.
    let is_for_terminal = matches!(byte, BELL..=b'\r' | ESCAPE);
    (byte.is_ascii_control() && !is_for_terminal) || byte == u8::MAX
}

fn compressed_error(compression: &Compression) -> io::Error {
    let Compression { name, command, .. } = compression;
    let message = format!(
        "the log is compressed with {name}; unpack it first, as in \
         `{command} FILE | olmscan explain`"
    );
    io::Error::new(ErrorKind::InvalidData, message)
}

fn binary_error() -> io::Error {
    let message = "the log holds binary data, not text; unpack it or convert it to UTF-8 first, \
                   or keep only its text with `strings FILE | olmscan explain`";
    io::Error::new(ErrorKind::InvalidData, message)
}
