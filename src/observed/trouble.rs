//! What went wrong in a trial.

use super::Asked;
use crate::needs::{Need, OwnedRule, Place};

/// The server refused a request for lack of a permission.
#[derive(Clone)]
pub struct Denial {
    pub asked: Asked,
    pub kind: DenialKind,
    /// What would let the request through, where it was made.
    pub needs: Vec<Need>,
    /// The server's words.
    pub message: String,
    /// What led to it, such as "when Widget `sample` was created".
    pub step: String,
    /// The operator did not insist, and went on to other work.
    pub was_probe: bool,
}

impl Denial {
    pub fn missing(&self) -> impl Iterator<Item = &OwnedRule> {
        self.needs.iter().map(|need| &need.rule)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DenialKind {
    Access,
    /// The list or the watch that fills a cache.
    Informer,
    /// It granted a permission that it does not hold.
    Escalation,
    /// It set an owner reference, or a field that the platform guards.
    Admission,
}

/// The server would not take an object.
#[derive(Clone)]
pub struct Refusal {
    /// Such as ``Widget `sample` ``.
    pub subject: String,
    pub place: Place,
    /// The server's words.
    pub message: String,
    /// Another cluster may take it, for this reason.
    pub excuse: Option<&'static str>,
}

/// A container ended that should have gone on, or an init container failed.
#[derive(Clone)]
pub struct Crash {
    pub workload: String,
    pub container: String,
    /// Such as "exited with status 2".
    pub ending: String,
    pub step: String,
    /// The last lines that say something.
    pub log: Vec<String>,
    /// Why the stage may be the cause. `None` where the fault is the operator's own.
    pub excuse: Option<&'static str>,
}

/// An example whose status tells of a failure or of unfinished work, and so shows where the operator got stuck.
#[derive(Clone, serde::Serialize)]
pub struct Unready {
    /// Such as ``Widget `sample` ``.
    pub resource: String,
    pub message: String,
}
