//! Tries a registry again, with backoff, and knows when to stop.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use anyhow::{Result, bail};
use backon::{BackoffBuilder, ExponentialBuilder};

use super::failed_try::FailedTry;
use super::network::RegistrySettings;
use crate::system::gate::Gate;

const FIRST_DELAY: Duration = Duration::from_millis(100);
const LONGEST_DELAY: Duration = Duration::from_secs(30);

/// A registry that has never answered is more likely mistyped or firewalled than busy.
const RETRIES_BEFORE_ANY_ANSWER: u8 = 2;

/// When this many requests in a row have used up their retries, the registry is taken to be down,
/// and requests get a single try until one is answered. Otherwise an outage would cost the whole
/// backoff for each of thousands of images. It is two rounds at the default concurrency.
const DOWN_AFTER_REQUESTS: usize = 32;

/// One registry, and what this run has learnt of its health.
pub struct Host {
    name: String,
    configured_retries: u8,
    slots: Gate,
    has_answered: AtomicBool,
    /// The error with which it was given up, before it ever answered.
    unreachable: OnceLock<String>,
    /// How many requests in a row have used up their retries.
    exhausted_in_a_row: AtomicUsize,
}

impl Host {
    pub fn new(name: &str, settings: &RegistrySettings) -> Self {
        Self {
            name: name.to_owned(),
            configured_retries: settings.retries,
            slots: Gate::new(settings.concurrency.get().into()),
            has_answered: AtomicBool::new(false),
            unreachable: OnceLock::new(),
            exhausted_in_a_row: AtomicUsize::new(0),
        }
    }

    /// Calls `try_once` until it succeeds, fails for good, or has used up its retries.
    pub fn with_retries<T>(&self, mut try_once: impl FnMut() -> Result<T, FailedTry>) -> Result<T> {
        // The slot is kept through each wait, so a struggling registry gets fewer requests.
        let _slot = self.slots.enter(1);
        if !self.has_answered.load(Relaxed)
            && let Some(cause) = self.unreachable.get()
        {
            bail!("{cause}");
        }

        let mut delays = self.delays().enumerate();
        loop {
            let failed = match try_once() {
                Ok(value) => {
                    self.record_final_answer();
                    return Ok(value);
                }
                Err(failed) => failed,
            };
            if failed.max_retries == 0 {
                self.record_final_answer();
                return Err(failed.error);
            }
            if failed.was_answered {
                self.has_answered.store(true, Relaxed);
            }
            match delays.next() {
                Some((retries_done, delay)) if retries_done < self.max_retries(&failed) => {
                    self.wait_to_retry(&failed, delay);
                }
                _ => {
                    self.record_exhausted(&failed);
                    return Err(failed.error);
                }
            }
        }
    }

    /// One delay for each retry that a request may have.
    fn delays(&self) -> impl Iterator<Item = Duration> {
        let is_down = self.exhausted_in_a_row.load(Relaxed) >= DOWN_AFTER_REQUESTS;
        let retries = if is_down { 0 } else { self.configured_retries };
        ExponentialBuilder::new()
            .with_min_delay(FIRST_DELAY)
            .with_max_delay(LONGEST_DELAY)
            .with_jitter()
            .with_max_times(retries.into())
            .build()
    }

    fn max_retries(&self, failed: &FailedTry) -> usize {
        if self.has_answered.load(Relaxed) {
            failed.max_retries.into()
        } else {
            RETRIES_BEFORE_ANY_ANSWER.into()
        }
    }

    fn wait_to_retry(&self, failed: &FailedTry, backoff: Duration) {
        let wait = backoff.max(failed.retry_after);
        log::info!(
            "{}: {:#}; trying again in {:.1} s",
            self.name,
            failed.error,
            wait.as_secs_f64()
        );
        std::thread::sleep(wait);
    }

    fn record_final_answer(&self) {
        self.has_answered.store(true, Relaxed);
        self.exhausted_in_a_row.store(0, Relaxed);
    }

    fn record_exhausted(&self, failed: &FailedTry) {
        self.exhausted_in_a_row.fetch_add(1, Relaxed);
        if !self.has_answered.load(Relaxed) {
            self.unreachable.get_or_init(|| failed.error.to_string());
        }
    }
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;
    use parking_lot::Mutex;

    use super::*;

    /// Keeps this module's log lines.
    struct Recorder(Mutex<Vec<String>>);

    impl log::Log for Recorder {
        fn enabled(&self, metadata: &log::Metadata) -> bool {
            metadata.target() == "olmscan::registry::retry"
        }

        fn log(&self, record: &log::Record) {
            if self.enabled(record.metadata()) {
                self.0.lock().push(record.args().to_string());
            }
        }

        fn flush(&self) {}
    }

    #[test]
    fn a_retry_is_logged_with_its_registry_cause_and_wait() {
        static RECORDER: Recorder = Recorder(Mutex::new(Vec::new()));
        log::set_logger(&RECORDER).unwrap();
        log::set_max_level(log::LevelFilter::Info);
        let settings = RegistrySettings {
            retries: 1,
            ..RegistrySettings::default()
        };

        let outcome: Result<()> = Host::new("registry.example", &settings).with_retries(|| {
            Err(FailedTry {
                retry_after: Duration::from_millis(300),
                ..FailedTry::transient(anyhow!("it is busy"))
            })
        });

        assert_eq!(outcome.unwrap_err().to_string(), "it is busy");
        assert_eq!(
            *RECORDER.0.lock(),
            ["registry.example: it is busy; trying again in 0.3 s"]
        );
    }
}
