//! What the user says of a trial.

use std::path::PathBuf;
use std::time::Duration;

use super::Replacement;
use crate::olm::Mode;

#[derive(Clone)]
pub struct Options {
    /// When empty, every mode that is supported.
    pub modes: Vec<Mode>,
    pub images: Vec<Replacement>,
    pub binary: Option<PathBuf>,
    pub resources: Vec<PathBuf>,
    /// For the variations of one mode.
    pub budget: Duration,
    pub keep: Option<PathBuf>,
    pub has_sandbox: bool,
}
