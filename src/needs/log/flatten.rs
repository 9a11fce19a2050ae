//! Undoes the wrappings that logs put around a message, however many and of whatever kind.
//!
//! Every layer of quoting only adds backslashes or doubles quotes, and every layer of folding only adds white space.
//! So one pass drops the backslashes and colour codes, decodes character codes, and joins all lines.

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Text,
    Backslash,
    /// The indentation after a backslash that ends a line.
    Continuation,
    Colour,
    /// Hex digits: how many are still to come, and their value so far.
    Code(u8, u32),
}

#[derive(Default)]
pub struct Flattener {
    pub text: Vec<u8>,
    state: State,
}

/// What a web page leaves in text that is copied from it.
const ENTITIES: &[(&[u8], u8)] = &[
    (b"&quot;", b'"'),
    (b"&#34;", b'"'),
    (b"&#39;", b'\''),
    (b"&#x27;", b'\''),
    (b"&amp;", b'&'),
    (b"&nbsp;", b' '),
    ("\u{a0}".as_bytes(), b' '),
];

impl Flattener {
    pub fn push(&mut self, block: &[u8]) {
        for &byte in block {
            self.state = match (self.state, byte) {
                (State::Text, _) if byte.is_ascii_alphanumeric() => {
                    self.text.push(byte);
                    continue;
                }
                (State::Colour, b'[' | b'0'..=b'?') => State::Colour,
                (State::Colour, _) => State::Text,
                (State::Code(left, value), _) if byte.is_ascii_hexdigit() => {
                    let value = value * 16 + char::from(byte).to_digit(16).unwrap_or(0);
                    if left > 1 {
                        State::Code(left - 1, value)
                    } else {
                        self.put_code(value)
                    }
                }
                (State::Code(4, 0), b'{') => State::Code(7, 0),
                (State::Code(_, value), b'}') => self.put_code(value),
                (State::Backslash, b'u') => State::Code(4, 0),
                (State::Backslash, b'x') => State::Code(2, 0),
                (State::Backslash, b'e') => State::Colour,
                (State::Backslash, b'n' | b'r' | b't') => self.put(b' '),
                (State::Backslash | State::Continuation, b'\n' | b'\r')
                | (State::Continuation, b' ' | b'\t') => State::Continuation,
                _ => self.put(byte),
            };
        }
    }

    fn put_code(&mut self, code: u32) -> State {
        self.put(if code == 0xa0 {
            b' '
        } else {
            u8::try_from(code).unwrap_or(b'?')
        })
    }

    fn put(&mut self, byte: u8) -> State {
        match byte {
            b'\\' => return State::Backslash,
            b'%' => return State::Code(2, 0),
            0x1b => return State::Colour,
            ..=b' ' if self.text.last() == Some(&b' ') => {}
            ..=b' ' => self.text.push(b' '),
            _ => self.text.push(byte),
        }
        if matches!(byte, b';' | 0xa0)
            && let Some((entity, plain)) = ENTITIES
                .iter()
                .find(|(entity, _)| self.text.ends_with(entity))
        {
            self.text.truncate(self.text.len() - entity.len());
            return self.put(*plain);
        }
        State::Text
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::needs::log::Explanation;

    const MESSAGE: &str = r#"pods "web-0" is forbidden: User "tester" cannot get resource "pods/log" in API group "" in the namespace "team""#;

    fn wrap(text: String, how: u8) -> String {
        match how {
            0 => serde_json::json!({"log": text}).to_string(),
            1 => format!("level=error msg={text:?}"),
            2 => format!("\x1b[31m{text}\x1b[0m"),
            3 => text.replace(" cannot ", "\r\n    cannot\n    "),
            4 => format!("1,\"{}\"", text.replace('"', "\"\"")),
            5 => text.replace('"', "&quot;"),
            6 => text.replace(' ', "\u{a0}"),
            _ => text.replace('"', "\\u0022"),
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_stack_of_wrappings_reads_the_same(layers in prop::collection::vec(0..8u8, 0..4), noise in prop::collection::vec(any::<u8>(), 0..40)) {
            let log = layers.into_iter().fold(MESSAGE.to_owned(), wrap);
            let log = [b"> ", &noise[..], b"\n\n", log.as_bytes()].concat();
            prop_assert_eq!(Explanation::read(&log[..]).unwrap().denials, Explanation::read(MESSAGE.as_bytes()).unwrap().denials);
        }
    }

    #[test]
    fn a_message_is_read_across_blocks() {
        for padding in [(1 << 20) - 10, (1 << 20) - 60, (1 << 20) - (1 << 16) - 25] {
            let log = format!("{} {MESSAGE} {}", "x".repeat(padding), "y".repeat(1 << 20));
            let denials = Explanation::read(log.as_bytes()).unwrap().denials;
            assert_eq!(
                denials
                    .iter()
                    .map(|denial| (&*denial.name, &*denial.namespace))
                    .collect::<Vec<_>>(),
                [("web-0", "team")]
            );
        }
    }
}
