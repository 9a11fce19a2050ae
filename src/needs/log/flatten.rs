//! Undoes the wrappings that logs put around a message, however many and of whatever kind.
//!
//! Every layer of quoting only adds backslashes or doubles quotes, and every layer of folding only
//! adds white space. So there is no need to know the layers: one pass drops the backslashes and
//! colour codes, decodes character codes, and joins all lines. Doubled quotes are left, and the
//! patterns that search the text allow for them.

const ESCAPE: u8 = 0x1b;
/// The code of the no-break space, which is also the last of its two bytes in UTF-8.
const NO_BREAK_SPACE: u8 = 0xa0;

/// What a web page leaves in text that is copied from it, and the byte that each stands for.
const ENTITIES: &[(&[u8], u8)] = &[
    (b"&quot;", b'"'),
    (b"&#34;", b'"'),
    (b"&#39;", b'\''),
    (b"&#x27;", b'\''),
    (b"&amp;", b'&'),
    (b"&nbsp;", b' '),
    ("\u{a0}".as_bytes(), b' '),
];

/// What the last byte was in the middle of.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Text,
    /// After one or more backslashes.
    Backslash,
    /// The indentation after a backslash that ends a line.
    Continuation,
    /// A terminal's escape sequence, such as `ESC[31m`.
    Colour,
    Code(HexCode),
}

/// The hex digits of a character code that is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
struct HexCode {
    digits_left: u8,
    value: u32,
}

impl HexCode {
    /// The start of `\x22` or `%22`.
    const BYTE: Self = Self::with_digits(2);
    /// The start of `\u0022`.
    const UNICODE: Self = Self::with_digits(4);
    /// The start of `\u{22}`. It has at most six digits, so its `}` comes before they run out.
    const BRACED: Self = Self::with_digits(7);

    const fn with_digits(digits_left: u8) -> Self {
        Self {
            digits_left,
            value: 0,
        }
    }
}

/// Flattens a log one block at a time. A block may end anywhere, even within an escape.
#[derive(Default)]
pub struct Flattener {
    /// The text so far, on one line and with single spaces. The caller may drain its start.
    pub text: Vec<u8>,
    state: State,
}

impl Flattener {
    pub fn push(&mut self, block: &[u8]) {
        for &byte in block {
            // This is most of any log, so it is settled first.
            if self.state == State::Text && byte.is_ascii_alphanumeric() {
                self.text.push(byte);
                continue;
            }
            self.state = match self.state {
                State::Text => self.in_text(byte),
                State::Backslash => self.after_backslash(byte),
                State::Continuation => self.in_continuation(byte),
                State::Colour => in_colour(byte),
                State::Code(code) => self.in_code(code, byte),
            };
        }
    }

    fn in_text(&mut self, byte: u8) -> State {
        match byte {
            b'\\' => return State::Backslash,
            b'%' => return State::Code(HexCode::BYTE),
            ESCAPE => return State::Colour,
            // White space and control characters.
            ..=b' ' => self.push_space(),
            // The bytes that an entity can end in.
            b';' | NO_BREAK_SPACE => {
                self.text.push(byte);
                return self.decode_entity();
            }
            _ => self.text.push(byte),
        }
        State::Text
    }

    fn push_space(&mut self) {
        if self.text.last() != Some(&b' ') {
            self.text.push(b' ');
        }
    }

    /// Replaces the entity that the text ends in, if it ends in one.
    fn decode_entity(&mut self) -> State {
        for &(entity, meaning) in ENTITIES {
            if self.text.ends_with(entity) {
                self.text.truncate(self.text.len() - entity.len());
                return self.in_text(meaning);
            }
        }
        State::Text
    }

    fn after_backslash(&mut self, byte: u8) -> State {
        match byte {
            b'u' => State::Code(HexCode::UNICODE),
            b'x' => State::Code(HexCode::BYTE),
            b'e' => State::Colour,
            b'n' | b'r' | b't' => self.in_text(b' '),
            b'\n' | b'\r' => State::Continuation,
            _ => self.in_text(byte),
        }
    }

    fn in_continuation(&mut self, byte: u8) -> State {
        match byte {
            b'\n' | b'\r' | b' ' | b'\t' => State::Continuation,
            _ => self.in_text(byte),
        }
    }

    fn in_code(&mut self, code: HexCode, byte: u8) -> State {
        if let Some(digit) = char::from(byte).to_digit(16) {
            let value = code.value * 16 + digit;
            return match code.digits_left - 1 {
                0 => self.end_code(value),
                digits_left => State::Code(HexCode { digits_left, value }),
            };
        }
        match byte {
            b'{' if code == HexCode::UNICODE => State::Code(HexCode::BRACED),
            b'}' => self.end_code(code.value),
            // It was no code after all, as in `100% done`.
            _ => self.in_text(byte),
        }
    }

    /// The decoded character is read like any other, since it may start an escape of its own.
    fn end_code(&mut self, value: u32) -> State {
        match u8::try_from(value) {
            Ok(NO_BREAK_SPACE) => self.in_text(b' '),
            Ok(byte) => self.in_text(byte),
            // The API server's own words are all ASCII.
            Err(_) => self.in_text(b'?'),
        }
    }
}

/// A sequence is `[`, then parameters from `0` to `?`, then one last byte. All are dropped.
fn in_colour(byte: u8) -> State {
    match byte {
        b'[' | b'0'..=b'?' => State::Colour,
        _ => State::Text,
    }
}
