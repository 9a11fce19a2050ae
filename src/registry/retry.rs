//! Tries a registry again, with backoff, and knows when to stop.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, SystemTime};

use anyhow::{Result, anyhow, bail};
use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::header::{HeaderMap, RETRY_AFTER};

use crate::limits;
use crate::system::gate::Gate;

/// After this many requests in a row have used up their tries, each gets one until the registry answers again.
const DOWN_AFTER: usize = 32;

/// One failed try.
pub struct Setback {
    error: anyhow::Error,
    /// How many more tries this kind of failure is worth.
    retries: u8,
    wait: Duration,
    is_silence: bool,
}

impl<E: Into<anyhow::Error>> From<E> for Setback {
    fn from(error: E) -> Self {
        Self::worth(0, error.into())
    }
}

impl Setback {
    pub fn worth(retries: u8, error: anyhow::Error) -> Self {
        Self {
            error,
            retries,
            wait: Duration::ZERO,
            is_silence: false,
        }
    }

    pub fn passing(error: anyhow::Error) -> Self {
        Self::worth(u8::MAX, error)
    }

    /// The outer messages of a transport error hold its URL, which may be signed.
    pub fn of_transport(error: &reqwest::Error) -> Self {
        let causes =
            std::iter::successors(std::error::Error::source(error), |cause| cause.source());
        let cause = causes
            .last()
            .map_or("the request failed".into(), ToString::to_string);
        let is_silence = error.is_timeout() || error.is_connect() && !cause.contains("reset");
        Self {
            is_silence,
            ..Self::worth(
                if error.is_timeout() { 2 } else { u8::MAX },
                anyhow!("cannot reach the registry: {cause}"),
            )
        }
    }

    /// `Retry-After` is seconds or a date.
    pub fn of_status(status: u16, headers: &HeaderMap) -> Self {
        let asked = headers
            .get(RETRY_AFTER)
            .and_then(|value| value.to_str().ok())
            .unwrap_or("")
            .trim();
        let until = || {
            httpdate::parse_http_date(asked)
                .ok()?
                .duration_since(SystemTime::now())
                .ok()
        };
        let wait = asked
            .parse()
            .ok()
            .map(Duration::from_secs)
            .or_else(until)
            .unwrap_or_default();
        if wait > limits::RETRY_AFTER {
            return anyhow!(
                "the registry answered HTTP {status}, and asks for a wait of {} s, over the limit of {} s",
                wait.as_secs(),
                limits::RETRY_AFTER.as_secs()
            )
            .into();
        }
        let retries = if matches!(status, 408 | 429 | 500..) {
            u8::MAX
        } else {
            0
        };
        Self {
            wait,
            ..Self::worth(retries, anyhow!("the registry answered HTTP {status}"))
        }
    }
}

/// What one run has learnt of one registry.
pub struct Host {
    slots: Gate,
    has_answered: AtomicBool,
    /// Why it was given up before it ever answered.
    unreachable: OnceLock<String>,
    exhausted_in_a_row: AtomicUsize,
    /// A password has been accepted, so a refusal by the token service is more likely a fault of its own.
    pub has_accepted_login: AtomicBool,
}

impl Host {
    pub fn new(concurrency: usize) -> Self {
        Self {
            slots: Gate::new(concurrency),
            has_answered: AtomicBool::new(false),
            unreachable: OnceLock::new(),
            exhausted_in_a_row: AtomicUsize::new(0),
            has_accepted_login: AtomicBool::new(false),
        }
    }

    /// A request keeps its slot while it waits, so a registry that asks for patience gets fewer requests.
    pub fn persist<T>(
        &self,
        retries: u8,
        mut attempt: impl FnMut() -> Result<T, Setback>,
    ) -> Result<T> {
        let _slot = self.slots.enter(1);
        if let Some(cause) = self
            .unreachable
            .get()
            .filter(|_| !self.has_answered.load(Relaxed))
        {
            bail!("{cause}");
        }
        let retries = if self.exhausted_in_a_row.load(Relaxed) >= DOWN_AFTER {
            0
        } else {
            retries
        };
        let backoff = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(100))
            .with_max_delay(Duration::from_secs(30));
        let mut delays = (0..).zip(backoff.with_jitter().with_max_times(retries.into()).build());
        loop {
            let outcome = attempt();
            let is_silence = outcome.as_ref().is_err_and(|setback| setback.is_silence);
            let is_unknown = !self.has_answered.fetch_or(!is_silence, Relaxed) && is_silence;
            let setback = match outcome {
                Err(setback) if setback.retries > 0 => setback,
                settled => {
                    self.exhausted_in_a_row.store(0, Relaxed);
                    return settled.map_err(|setback| setback.error);
                }
            };
            let worth = if is_unknown { 2 } else { setback.retries };
            let Some((_, delay)) = delays
                .next()
                .filter(|(done, _): &(u16, _)| *done < worth.into())
            else {
                self.exhausted_in_a_row.fetch_add(1, Relaxed);
                if is_unknown {
                    self.unreachable.get_or_init(|| setback.error.to_string());
                }
                return Err(setback.error);
            };
            std::thread::sleep(delay.max(setback.wait));
        }
    }
}
