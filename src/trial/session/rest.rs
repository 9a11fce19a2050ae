//! Tells when the operator has done all that it is going to.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::Session;

/// Long enough to see whether the operator retries a read.
const QUIET_AFTER_DENIAL: Duration = Duration::from_millis(700);
/// client-go lists again within 1.6 s. An operator that takes longer is restarted.
const RETRY_WITHIN: Duration = Duration::from_secs(2);
/// So many requests with nothing new among them are a loop.
const REPEATS_OF_A_LOOP: usize = 30;
const LONGEST_STEP: Duration = Duration::from_secs(90);
const UNTIL_FIRST_REQUEST: Pace = Pace::new(12_000, 45);
/// An operator may first wait for something that is not there, and 30 s is the usual timeout.
const UNTIL_FIRST_WATCH: Pace = Pace::new(35_000, 60);

/// How far the operator has come since it was last started.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Silent,
    Starting,
    Watching,
}

/// How long an operator must be silent to count as at rest.
#[derive(Clone, Copy)]
pub struct Pace {
    /// When it uses no processor either.
    pub idle: Duration,
    /// When it does.
    pub busy: Duration,
}

impl Pace {
    pub const fn new(idle_milliseconds: u64, busy_seconds: u64) -> Self {
        Self {
            idle: Duration::from_millis(idle_milliseconds),
            busy: Duration::from_secs(busy_seconds),
        }
    }
}

impl Session<'_> {
    /// Goes on until `is_met`, or until the operator has been at rest for `pace`, and says which.
    pub fn wait_for(&mut self, pace: Pace, is_met: impl Fn(&Self) -> bool) -> Result<bool> {
        let start = Instant::now();
        while !is_met(self) {
            self.tick()?;
            if self.down.is_some() || start.elapsed() > LONGEST_STEP || self.is_settled(pace)? {
                return Ok(is_met(self));
            }
        }
        Ok(true)
    }

    /// Goes on until nothing new is asked.
    pub fn settle(&mut self, pace: Pace) -> Result<()> {
        self.wait_for(pace, |_| false).map(drop)
    }

    fn is_settled(&mut self, pace: Pace) -> Result<bool> {
        let after_denial = Pace {
            idle: QUIET_AFTER_DENIAL,
            ..pace
        };
        if let Some(time) = self.denials.last_unused_grant() {
            if time.elapsed() > RETRY_WITHIN && self.is_at_rest(after_denial) {
                self.start()?;
            }
            return Ok(false);
        }
        let pace = match self.phase {
            Phase::Silent => UNTIL_FIRST_REQUEST,
            Phase::Starting => UNTIL_FIRST_WATCH,
            Phase::Watching if self.denials.is_any_held() => after_denial,
            Phase::Watching => pace,
        };
        if !self.is_at_rest(pace) {
            return Ok(false);
        }
        // It may be one that only polls.
        self.phase = Phase::Watching;
        let is_settled = !self.denials.is_any_held();
        self.denials.decide_held();
        Ok(is_settled)
    }

    fn is_at_rest(&self, pace: Pace) -> bool {
        let silence = self.activity.last_new.elapsed();
        let is_computing = self.pods.iter().any(|pod| {
            let last_busy = pod.output().last_busy;
            // A long wait must not start again whenever the operator renews its lease.
            let lately = pace.idle.min(QUIET_AFTER_DENIAL);
            last_busy.is_some_and(|time| time.elapsed() < lately)
        });
        let is_working = is_computing || self.activity.is_waiting_for_server();
        let is_looping = self.activity.repeats > REPEATS_OF_A_LOOP;
        silence > pace.idle && (!is_working || is_looping || silence > pace.busy)
    }
}
