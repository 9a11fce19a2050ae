//! `-v`: says on standard error what olmscan takes each file for, and why it waits.

use log::{LevelFilter, Log, Metadata, Record};

struct Logger;

impl Log for Logger {
    /// Other crates log URLs, which may hold a token.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            super::say(&format!("info: {}", record.args()));
        }
    }

    fn flush(&self) {}
}

pub fn turn_on() {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
}
