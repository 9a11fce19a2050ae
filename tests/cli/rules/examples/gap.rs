//! Puts the absence of some lines into words, since a fault is often that something is missing.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::outline::Depth;

/// A place where another version of the file has more lines.
#[derive(Clone)]
pub struct Gap {
    pub depth: Depth,
    /// Such as "no `replaces`".
    remark: String,
}

impl Gap {
    /// `None` if the lines are only blank.
    pub fn of(missing_lines: &[&str]) -> Option<Self> {
        let filled = missing_lines.iter().filter(|line| !line.trim().is_empty());
        let depth = filled.clone().map(|line| Depth::of(line)).min()?;
        let outermost = filled.filter(|line| Depth::of(line) == depth);
        let remark = outermost.map(|line| describe_missing(line)).join(", ");
        Some(Self { depth, remark })
    }

    /// Whether `line` is what the gap says is not there. That is so where a key was repeated.
    pub fn is_belied_by(&self, line: &str) -> bool {
        Depth::of(line) == self.depth && describe_missing(line) == self.remark
    }

    /// As a YAML comment.
    pub fn render(&self) -> String {
        format!("{}# {}", " ".repeat(self.depth.indent), self.remark)
    }
}

fn describe_missing(line: &str) -> String {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\bname: (?<name>[^,}]+)").unwrap());
    let content = line.trim();
    if let Some(item) = content.strip_prefix("- ") {
        return match NAME.captures(item) {
            Some(found) => format!("no entry for `{}`", &found["name"]),
            None => format!("no entry `{item}`"),
        };
    }
    let key = content.split_once(':').map_or(content, |(key, _value)| key);
    format!("no `{key}`")
}
