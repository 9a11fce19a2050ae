//! The steps that build a case's files.

use std::fs;

use crate::support::Sandbox;

#[derive(Clone)]
pub enum Step {
    /// Copies the clean bundle to the folder of this version, unless that exists.
    AddBundle {
        version: String,
        fixture: &'static str,
    },
    Write {
        path: String,
        text: String,
    },
    /// Replaces the first `from` in a file.
    Edit {
        path: String,
        from: String,
        to: String,
    },
    Delete {
        path: String,
    },
    /// Commits every file to git.
    Commit,
}

pub fn bundle_folder(version: &str) -> String {
    format!("demo/{version}")
}

impl Step {
    pub fn apply(&self, sandbox: &Sandbox) -> Result<(), String> {
        match self {
            Self::AddBundle { version, fixture } => {
                let folder = bundle_folder(version);
                if !sandbox.path(&folder).exists() {
                    sandbox.bundle_of(fixture, &folder, version);
                }
            }
            Self::Write { path, text } => sandbox.write(path, text),
            Self::Edit { path, from, to } => {
                if !read(sandbox, path)?.contains(from) {
                    return Err(format!("{path} does not hold {from:?}"));
                }
                sandbox.edit(path, from, to);
            }
            Self::Delete { path } => {
                fs::remove_file(sandbox.path(path)).map_err(|error| format!("{path}: {error}"))?;
            }
            Self::Commit => {
                sandbox.git("init -q");
                sandbox.git("add .");
                sandbox.git("commit -qm published");
            }
        }
        Ok(())
    }
}

fn read(sandbox: &Sandbox, path: &str) -> Result<String, String> {
    fs::read_to_string(sandbox.path(path)).map_err(|error| format!("{path}: {error}"))
}
