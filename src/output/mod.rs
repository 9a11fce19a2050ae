//! The formats that results are written in.

pub mod changes;
pub mod explanation;
mod format;
mod github;
pub mod grants;
mod grouping;
mod html;
mod json;
mod junit;
mod markdown;
pub mod patch;
mod peers;
pub mod rule_docs;
mod sarif;
mod summary;
mod text;
mod trials;

use std::path::Path;

use grouping::{Fault, faults_of};

pub use format::{Format, View};

/// A path as a code host wants it: from the working folder, with no `./`.
fn from_here(path: &str) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let relative = match Path::new(path).strip_prefix(&here) {
        Ok(below) => below.display().to_string(),
        Err(_) => path.to_owned(),
    };
    relative.trim_start_matches("./").to_owned()
}
