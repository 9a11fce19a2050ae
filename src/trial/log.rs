//! The end of what some processes have printed.

use std::collections::VecDeque;

use crate::limits;

/// No container can have this name.
const STARTS: &str = "_olmscan";

#[derive(Default)]
pub struct Log {
    /// Each with the name of its process.
    lines: VecDeque<(String, String)>,
    bytes: usize,
}

fn size(entry: &(String, String)) -> usize {
    size_of_val(entry) + entry.0.len() + entry.1.len()
}

impl Log {
    pub fn push(&mut self, process: String, line: String) {
        let entry = (process, line);
        self.bytes += size(&entry);
        self.lines.push_back(entry);
        while self.bytes > limits::POD_LOG_BYTES
            && let Some(oldest) = self.lines.pop_front()
        {
            self.bytes -= size(&oldest);
        }
    }

    /// The processes start again.
    pub fn begin_anew(&mut self) {
        self.push(STARTS.to_owned(), "starting".to_owned());
    }

    /// What one of them has printed since the last start.
    pub fn of<'l>(&'l self, process: &'l str) -> impl Iterator<Item = &'l str> {
        let start = self.lines.iter().rposition(|(name, _)| name == STARTS);
        let own = self
            .lines
            .range(start.unwrap_or(0)..)
            .filter(move |(name, _)| name == process);
        own.map(|(_, line)| line.as_str())
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for (process, line) in &self.lines {
            text += &format!("[{process}] {line}\n");
        }
        text
    }
}
