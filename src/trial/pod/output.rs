//! What a pod's keeper has reported.

use std::collections::BTreeSet;
use std::sync::LazyLock;
use std::time::Instant;

use regex::Regex;

use crate::trial::log::Log;
use crate::trial::sandbox::Message;

/// No operator depends on more, and each costs a restart.
const MOST_UNSERVED: usize = 30;

/// apimachinery's words for a kind that discovery lacks, perhaps inside a JSON string.
static UNSERVED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"no matches for kind \\*"(\w+)\\*" in version \\*"([\w.-]+/\w+)"#)
        .expect("the pattern is valid")
});

#[derive(Default)]
pub struct Output {
    pub log: Log,
    /// Each container that has ended since the start, with its status.
    pub ended: Vec<(String, i32)>,
    pub over_limit: Option<String>,
    pub failure: Option<String>,
    pub last_busy: Option<Instant>,
    /// The `apiVersion` and kind of what the operator has looked for in vain. The server never
    /// hears of those.
    pub unserved: BTreeSet<(String, String)>,
}

impl Output {
    pub fn hear(&mut self, message: Message) {
        match message {
            Message::Log { process, line } => {
                // Colours would hide words from the patterns, and clutter a finding.
                let line = anstream::adapter::strip_str(&line).to_string();
                if self.unserved.len() < MOST_UNSERVED
                    && let Some(found) = UNSERVED.captures(&line)
                {
                    self.unserved.insert((found[2].into(), found[1].into()));
                }
                self.log.push(process, line);
            }
            Message::Ended { process, status } => self.ended.push((process, status)),
            Message::Busy => self.last_busy = Some(Instant::now()),
            Message::OverLimit(reason) => self.over_limit = Some(reason),
            Message::Failed(reason) => {
                self.failure.get_or_insert(reason);
            }
            Message::Record(_) => {}
        }
    }

    pub fn forget_endings(&mut self) {
        self.ended.clear();
        self.over_limit = None;
        self.failure = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_loses_its_colours() {
        let mut output = Output::default();
        output.hear(Message::Log {
            process: "manager".to_owned(),
            line: "\x1b[31mERROR\x1b[m\tno host".to_owned(),
        });
        assert_eq!(output.log.text(), "[manager] ERROR\tno host\n");
    }
}
