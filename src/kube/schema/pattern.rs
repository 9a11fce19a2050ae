//! Regular expressions as Go reads them. Its syntax, RE2, differs from that of Rust's `regex` in
//! both directions, so that crate cannot say what Go refuses.

use std::iter::Peekable;
use std::str::Chars;

const MOST_REPEATS: u32 = 1000;

/// Why Go cannot compile a pattern. A fault that is not among those looked for passes.
pub fn problem(pattern: &str) -> Option<&'static str> {
    let mut reader = Reader(pattern.chars().peekable());
    reader.read_all().err()
}

/// Whether a value is sure not to match. It is false where the two syntaxes could part.
pub fn surely_rejects(pattern: &str, value: &str) -> bool {
    const READ_OTHERWISE: [&str; 8] = ["&&", "--", "~~", "\\<", "\\>", "[[", "[^[", "\\Q"];
    let has_nested_class = pattern.split(']').any(|part| part.matches('[').count() > 1);
    if !value.is_ascii()
        || has_nested_class
        || READ_OTHERWISE.iter().any(|text| pattern.contains(text))
    {
        return false;
    }
    // As in Go, `\w` is then only ASCII, which also compiles far quicker.
    let compiled = regex::bytes::RegexBuilder::new(pattern)
        .unicode(false)
        .build();
    compiled.is_ok_and(|regex| !regex.is_match(value.as_bytes()))
}

type Reading<T> = Result<T, &'static str>;

/// What a repetition operator would follow.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Nothing,
    Atom,
    Repetition,
}

struct Reader<'a>(Peekable<Chars<'a>>);

impl Reader<'_> {
    fn read_all(&mut self) -> Reading<()> {
        let mut depth = 0;
        let mut last = Last::Nothing;
        while let Some(next) = self.0.next() {
            let is_repetition = matches!(next, '*' | '+' | '?') || (next == '{' && self.count()?);
            last = match next {
                _ if is_repetition => self.repetition(last)?,
                '(' if self.opens_group()? => {
                    depth += 1;
                    Last::Nothing
                }
                // It only sets flags.
                '(' if last == Last::Repetition => Last::Atom,
                '(' => last,
                ')' if depth == 0 => return Err("unexpected )"),
                ')' => {
                    depth -= 1;
                    Last::Atom
                }
                '|' => Last::Nothing,
                '[' => self.class().map(|()| Last::Atom)?,
                '\\' if self.0.next_if_eq(&'Q').is_some() => self.quoted(),
                '\\' if self.0.next_if(|c| "AbBz".contains(*c)).is_some() => Last::Atom,
                '\\' => self.escape().map(|_| Last::Atom)?,
                _ => Last::Atom,
            };
        }
        if depth > 0 {
            return Err("missing closing )");
        }
        Ok(())
    }

    fn repetition(&mut self, last: Last) -> Reading<Last> {
        // A `?` here only makes it lazy.
        self.0.next_if_eq(&'?');
        match last {
            Last::Nothing => Err("missing argument to repetition operator"),
            Last::Repetition => Err("invalid nested repetition operator"),
            Last::Atom => Ok(Last::Repetition),
        }
    }

    /// Reads the rest of `{2,5}`. If no count follows the brace, that is a literal.
    fn count(&mut self) -> Reading<bool> {
        let ahead = self
            .0
            .clone()
            .take_while(|c| c.is_ascii_digit() || *c == ',');
        let inside: String = ahead.collect();
        let (least, most) = match inside.split_once(',') {
            Some((least, "")) => (least, least),
            Some(both) => both,
            None => (&*inside, &*inside),
        };
        let is_closed = self.0.clone().nth(inside.len()) == Some('}');
        let (Some(least), Some(most), true) = (count_of(least), count_of(most), is_closed) else {
            return Ok(false);
        };
        if most > MOST_REPEATS || least > most {
            return Err("invalid repeat count");
        }
        self.0.nth(inside.len());
        Ok(true)
    }

    /// Reads what follows a `(`. It is false for flags alone, such as `(?i)`.
    fn opens_group(&mut self) -> Reading<bool> {
        const UNSUPPORTED: &str = "it has a lookaround, or other syntax of Perl's";
        if self.0.next_if_eq(&'?').is_none() {
            return Ok(true);
        }
        self.0.next_if_eq(&'P');
        if self.0.next_if_eq(&'<').is_some() {
            while self
                .0
                .next_if(|c| c.is_alphanumeric() || *c == '_')
                .is_some()
            {}
            return self.0.next_if_eq(&'>').map(|_| true).ok_or(UNSUPPORTED);
        }
        while self.0.next_if(|c| "imsU-".contains(*c)).is_some() {}
        match self.0.next() {
            Some(':') => Ok(true),
            Some(')') => Ok(false),
            _ => Err(UNSUPPORTED),
        }
    }

    /// Reads up to the `\E` that ends a `\Q`.
    fn quoted(&mut self) -> Last {
        while let Some(next) = self.0.next() {
            if next == '\\' && self.0.next_if_eq(&'E').is_some() {
                break;
            }
        }
        Last::Atom
    }

    fn class(&mut self) -> Reading<()> {
        self.0.next_if_eq(&'^');
        let mut is_first = true;
        while is_first || self.0.next_if_eq(&']').is_none() {
            is_first = false;
            let low = self.class_member()?;
            let mut ahead = self.0.clone();
            let is_range = ahead.next() == Some('-') && ahead.next() != Some(']');
            if let (Member::One(low), true) = (low, is_range) {
                self.0.next();
                match self.class_member()? {
                    Member::One(high) if high < low => return Err("invalid character class range"),
                    Member::Set => return Err("a range ends in a class"),
                    Member::One(_) | Member::Coded => {}
                }
            }
        }
        Ok(())
    }

    fn class_member(&mut self) -> Reading<Member> {
        match self.0.next() {
            None => Err("missing closing ]"),
            Some('\\') => self.escape(),
            Some('[') if self.0.peek() == Some(&':') => {
                let name = self
                    .0
                    .clone()
                    .skip(1)
                    .take_while(|c| *c != ':' && *c != ']');
                let length = name.count();
                if !self.0.clone().skip(length + 1).take(2).eq([':', ']']) {
                    return Ok(Member::One('['));
                }
                self.0.nth(length + 2);
                Ok(Member::Set)
            }
            Some(literal) => Ok(Member::One(literal)),
        }
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Reading<Member> {
        let is_octal = |c: &char| c.is_digit(8);
        match self.0.next().ok_or("trailing backslash")? {
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => Ok(Member::Set),
            'a' | 'f' | 'n' | 'r' | 't' | 'v' => Ok(Member::Coded),
            'p' | 'P' => {
                self.argument(1);
                Ok(Member::Set)
            }
            'x' => {
                self.argument(2);
                Ok(Member::Coded)
            }
            '1'..='7' if !self.0.peek().is_some_and(is_octal) => Err("it has a backreference"),
            '0'..='7' => {
                self.0.next_if(is_octal);
                self.0.next_if(is_octal);
                Ok(Member::Coded)
            }
            mark if mark.is_ascii() && !mark.is_ascii_alphanumeric() => Ok(Member::One(mark)),
            _ => Err("invalid escape sequence"),
        }
    }

    /// Reads a name in braces, or else this many characters.
    fn argument(&mut self, length: usize) {
        if self.0.next_if_eq(&'{').is_some() {
            self.0.find(|c| *c == '}');
        } else {
            self.0.nth(length - 1);
        }
    }
}

/// What stands in a character class.
#[derive(Clone, Copy)]
enum Member {
    One(char),
    /// One character that is given by its code, which is not worked out.
    Coded,
    Set,
}

/// Go takes no leading zero.
fn count_of(digits: &str) -> Option<u32> {
    if digits.len() > 1 && digits.starts_with('0') {
        return None;
    }
    digits.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::{problem, surely_rejects};

    #[test]
    fn what_go_compiles_passes() {
        for pattern in [
            r"^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))([eE](\+|-)?[0-9]+)?$",
            r"(?i)^(abort|warn)?$",
            r"^[\w-.]+[^]a][[:alpha:]-]\pL\p{Greek}\x41\012\/\_$",
            r"a{,2}b{2}?{x}(?P<name>c)(?<other>d)\Q(\E^*",
        ] {
            assert_eq!(problem(pattern), None, "{pattern}");
        }
    }

    #[test]
    fn what_go_refuses_is_found() {
        for pattern in [
            r"^(?!kube-).*$",
            r"(?<=a)b",
            r"(a)\1",
            "a**",
            "a++",
            "*a",
            "(|+)",
            "(a",
            "a)",
            "[a",
            "[z-a]",
            r"[a-\d]",
            "a{1001}",
            "a{3,2}",
            r"\u0041",
            r"a\Z",
            "a\\",
        ] {
            assert!(problem(pattern).is_some(), "{pattern}");
        }
    }

    #[test]
    fn a_value_is_rejected_only_where_both_syntaxes_agree() {
        assert!(surely_rejects("^[a-z]+$", "A"));
        assert!(!surely_rejects("^[a-z]+$", "a"));
        assert!(!surely_rejects("^[a&&b]$", "&"));
        assert!(!surely_rejects("^.$", "é"));
    }
}
