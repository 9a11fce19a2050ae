//! The end of what some processes have printed.

use std::collections::VecDeque;

use crate::limits;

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

    pub fn of<'l>(&'l self, process: &'l str) -> impl Iterator<Item = &'l str> {
        let own = self.lines.iter().filter(move |(name, _)| name == process);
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
