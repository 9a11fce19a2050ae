//! Tells a crash that is the operator's own from one that the stage may have caused.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::observed::Trial;

const LINES_SHOWN: usize = 8;
const LINE_CHARACTERS: usize = 300;
/// A panic prints the stack of every goroutine after its cause.
const LINES_SEARCHED: usize = 400;

const UNPROVEN: &str = "its log does not show that the fault is its own";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// The program was started wrongly. No cluster would change that.
static WRONG_COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^(flag provided but not defined|(Error: )?unknown (shorthand )?flag|\
         invalid (boolean )?value .* for (flag )?-)",
    )
});
static PANIC: LazyLock<Regex> =
    LazyLock::new(|| pattern("^(panic: |fatal error: |Exception in thread )"));
/// It missed something that a real cluster may have.
static LACK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "(?i)dial |unknownhost|connect|no such |not found|not find|no matches|unreachable|time(d )?out|\
         deadline|x509|certificate|credential|permission|not permitted|read-only|no space|\
         memory|temporarily|forbidden|already in use|in-cluster|^bwrap: ",
    )
});

/// The lines that tell why a program ended: from its panic on, or else its last.
pub fn last_words<'l>(log: impl Iterator<Item = &'l str>) -> Vec<String> {
    let lines = log.filter(|line| !line.trim().is_empty()).collect_vec();
    let lines = &lines[lines.len().saturating_sub(LINES_SEARCHED)..];
    let cause = lines
        .iter()
        .rposition(|line| PANIC.is_match(line) || WRONG_COMMAND.is_match(line));
    let start = cause.unwrap_or(lines.len().saturating_sub(LINES_SHOWN));
    // Java's frames would push the causes out of sight.
    let told = lines[start..]
        .iter()
        .filter(|line| !line.starts_with("\tat "));
    let shown = told.take(LINES_SHOWN);
    shown.map(|line| line.replace('\t', "  ")).collect()
}

/// Done after redaction, which would miss a secret that is cut in two.
pub fn shorten(line: &mut String) {
    if let Some((end, _)) = line.char_indices().nth(LINE_CHARACTERS) {
        line.replace_range(end.., "...");
    }
}

/// What is known of a crash, beside its last words.
pub struct Circumstances {
    pub lacks_its_program: bool,
    pub has_made_up_input: bool,
    /// It has mounted, or asked for, something that the stage only imitates.
    pub has_met_stand_ins: bool,
}

/// `None` where the fault is the operator's own.
pub fn excuse(last_words: &[String], known: &Circumstances) -> Option<&'static str> {
    let first = last_words.first().map_or("", String::as_str);
    if known.lacks_its_program || WRONG_COMMAND.is_match(first) {
        return None;
    }
    let is_panic = PANIC.is_match(first);
    // A stack names all kinds of functions.
    let telling = if is_panic {
        &last_words[..1]
    } else {
        last_words
    };
    let causes = last_words
        .iter()
        .filter(|line| line.starts_with("Caused by"));
    if telling.iter().chain(causes).any(|line| LACK.is_match(line)) {
        Some("it missed something that a real cluster may have")
    } else if known.has_made_up_input {
        Some("the trial had made up part of the resource")
    } else if known.has_met_stand_ins {
        Some("it had read a stand-in, which may lack what it expects")
    } else if is_panic {
        None
    } else {
        Some(UNPROVEN)
    }
}

/// A crash in one mode is not the stage's, if the operator did all its work in another.
pub fn compare_modes(trials: &mut [Trial]) {
    let is_sound = |trial: &Trial| trial.is_whole() && trial.crashes.is_empty();
    if !trials.iter().any(is_sound) {
        return;
    }
    for crash in trials.iter_mut().flat_map(|trial| &mut trial.crashes) {
        if crash.excuse == Some(UNPROVEN) {
            crash.excuse = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_proven(log: &str, has_met_stand_ins: bool) -> bool {
        let known = Circumstances {
            lacks_its_program: false,
            has_made_up_input: false,
            has_met_stand_ins,
        };
        excuse(&last_words(log.lines()), &known).is_none()
    }

    #[test]
    fn a_crash_is_proven_only_where_the_stage_cannot_be_the_cause() {
        let panic = "starting\npanic: nil map\n\ngoroutine 1:\nmain.connect()";
        assert!(is_proven(panic, false));
        assert!(!is_proven(panic, true));
        assert!(is_proven("flag provided but not defined: -x\nUsage:", true));
        assert!(!is_proven(
            "panic: dial tcp: lookup db: no such host",
            false
        ));
        let java = "Exception in thread \"main\" Oops\n\tat a\nCaused by: UnknownHostException";
        assert!(!is_proven(java, false));
        assert!(!is_proven("cannot go on", false));
    }
}
