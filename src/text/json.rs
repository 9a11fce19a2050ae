//! JSON that is safe to print: a reader gets every string back as it was, and a terminal or a CI
//! log finds nothing in the text to act on.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use super::escape::acts_on_display;

pub fn to_string(value: &impl Serialize) -> String {
    disarmed(&serde_json::to_string(value).expect("the value is JSON")).into_owned()
}

pub fn to_string_pretty(value: &impl Serialize) -> String {
    disarmed(&serde_json::to_string_pretty(value).expect("the value is JSON")).into_owned()
}

/// For a document that is too large to hold as text.
pub fn write_pretty(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    Ok(serde_json::to_writer_pretty(Disarming(out), value)?)
}

/// serde_json writes each run of a string's plain characters in one call, so no command is split.
struct Disarming<'a>(&'a mut dyn Write);

impl Write for Disarming<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if is_harmless(bytes) {
            self.0.write_all(bytes)?;
        } else {
            self.0
                .write_all(disarmed(&String::from_utf8_lossy(bytes)).as_bytes())?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn is_harmless(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte < 0x7f && byte != b'#')
}

/// Outside its strings JSON has none of these characters, so they can be escaped wherever they are.
fn disarmed(json: &str) -> Cow<'_, str> {
    if is_harmless(json.as_bytes()) {
        return json.into();
    }
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        // `##[` and `##vso[` start a command to a CI runner anywhere in a line.
        if (c != '\n' && acts_on_display(c)) || (c == '#' && text.ends_with('#')) {
            text += &format!("\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
    }
    text.into()
}
