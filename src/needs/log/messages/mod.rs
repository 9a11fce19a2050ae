//! Finds the API server's messages, old and new, in flattened text.
//!
//! One quick search finds the *key words* that every such message has, like "cannot list". The text
//! from there on is the *message*, and the text before is its *lead*, which names the user and the
//! object. Only these are matched against the slower patterns.

mod access;
mod escalation;
mod hints;
mod lead;
mod patterns;

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;

use super::collector::Collector;
use patterns::{pattern, tail};

/// How far back from its key words a message may start. It allows for a long list of groups.
pub const LONGEST_LEAD: usize = 4096;
/// How far past its key words a message may end. It allows for several hundred rules.
pub const LONGEST_MESSAGE: usize = 64 * 1024;

static KEY_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let alternatives = [
        "cannot [a-z]",
        "is attempting to grant",
        "attempt to grant extra",
    ];
    let alternatives = alternatives.map(String::from).into_iter();
    pattern(&alternatives.chain(hints::key_words()).join("|"))
});

/// Collects the messages whose key words start within `range`.
pub fn find(text: &[u8], range: Range<usize>, collector: &mut Collector) {
    let mut starts = KEY_WORDS
        .find_iter(&text[range.start..])
        .map(|found| range.start + found.start())
        .peekable();
    while let Some(start) = starts.next_if(|&start| start < range.end) {
        // Lines have been joined, so only the next message shows where this one must end.
        let next_start = starts.peek().copied().unwrap_or(text.len());
        let end = next_start.min(start + LONGEST_MESSAGE);
        let lead = tail(&text[..start], LONGEST_LEAD);
        read_message(lead, &text[start..end], collector);
    }
}

fn read_message(lead: &[u8], message: &[u8], collector: &mut Collector) {
    if message.starts_with(b"attempt to") {
        escalation::read_old(message, collector);
    } else if let Some(user) = lead::user_at_end(lead) {
        if !message.starts_with(b"cannot") {
            escalation::read(&user.name, message, collector);
        } else if let Some(denial) = access::read(user, message) {
            collector.add_denial(denial);
        }
    } else if let Some(hint) = hints::read(lead, message) {
        collector.add_hint(hint);
    }
}
