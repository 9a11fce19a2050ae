//! Asks `git` about a work tree. Paths stay bytes, since they need not be UTF-8.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

const LINK_MODE: &[u8] = b"120000";

pub struct WorkTree {
    /// With no link in it.
    pub top: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Added,
    Modified,
    Deleted,
}

/// What the index holds. Paths are from the top.
#[derive(Default)]
pub struct Tracked {
    /// Files, links and submodules, in byte order.
    paths: Vec<Vec<u8>>,
    pub links: Vec<PathBuf>,
}

impl WorkTree {
    pub fn around(folder: &Path) -> Result<Self> {
        let top = run(folder, ["rev-parse", "--show-toplevel"])?;
        let top = path_of(top.strip_suffix(b"\n").unwrap_or(&top));
        Ok(Self {
            top: top.canonicalize()?,
        })
    }

    /// The commit at which HEAD left `reference`; `None` before the first commit.
    pub fn fork_point(&self, reference: &str) -> Result<Option<String>> {
        let error = match run(
            &self.top,
            ["merge-base", "--end-of-options", reference, "HEAD"],
        ) {
            Ok(commit) => return Ok(Some(String::from_utf8_lossy(&commit).trim().to_owned())),
            // A pre-commit hook runs before the first commit too.
            Err(_) if reference == "HEAD" => return Ok(None),
            Err(error) => error,
        };
        let is_shallow = run(&self.top, ["rev-parse", "--is-shallow-repository"])
            .is_ok_and(|answer| answer.starts_with(b"true"));
        let advice = if is_shallow {
            "; this clone is shallow, so fetch more of its history"
        } else {
            ""
        };
        bail!("cannot find where HEAD left `{reference}` ({error}){advice}")
    }

    /// How the work tree differs from a commit, in the files that git tracks.
    pub fn differences(&self, commit: &str) -> Result<Vec<(PathBuf, Status)>> {
        let arguments = [
            "diff",
            "--name-status",
            "--no-renames",
            "--no-relative",
            "--ignore-submodules=none",
            "-z",
            commit,
            "--",
        ];
        let output = run(&self.top, arguments)?;
        let mut differences = Vec::new();
        for (letter, path) in fields(&output).tuples() {
            let status = match letter {
                b"A" => Status::Added,
                b"D" => Status::Deleted,
                _ => Status::Modified,
            };
            differences.push((path_of(path), status));
        }
        Ok(differences)
    }

    pub fn untracked(&self) -> Result<Vec<PathBuf>> {
        let output = run(
            &self.top,
            ["ls-files", "-z", "--others", "--exclude-standard"],
        )?;
        Ok(fields(&output).map(path_of).collect())
    }

    pub fn tracked(&self) -> Result<Tracked> {
        let mut tracked = Tracked::default();
        // Each is `MODE HASH STAGE`, a tab and the path.
        for line in fields(&run(&self.top, ["ls-files", "-z", "--stage"])?) {
            let Some(tab) = memchr::memchr(b'\t', line) else {
                continue;
            };
            let path = &line[tab + 1..];
            if line.starts_with(LINK_MODE) {
                tracked.links.push(path_of(path));
            }
            tracked.paths.push(path.to_vec());
        }
        Ok(tracked)
    }

    /// A file as a commit has it. `path` is from the top.
    pub fn content(&self, commit: &str, path: &Path) -> Result<Vec<u8>> {
        let mut object = OsString::from(format!("{commit}:"));
        object.push(path);
        run(
            &self.top,
            [OsStr::new("cat-file"), OsStr::new("blob"), &object],
        )
    }
}

impl Tracked {
    /// Whether git tracks a path, anything below it, or a submodule above it.
    pub fn covers(&self, path: &Path) -> bool {
        let mut folder = path.as_os_str().as_encoded_bytes().to_vec();
        if !folder.is_empty() {
            folder.push(b'/');
        }
        let first_below = self.paths.partition_point(|tracked| *tracked < folder);
        self.paths
            .get(first_below)
            .is_some_and(|tracked| tracked.starts_with(&folder))
            || path.ancestors().any(|ancestor| self.has(ancestor))
    }

    fn has(&self, path: &Path) -> bool {
        let wanted = path.as_os_str().as_encoded_bytes();
        self.paths
            .binary_search_by(|tracked| tracked.as_slice().cmp(wanted))
            .is_ok()
    }
}

fn run(folder: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>> {
    let mut command = Command::new("git");
    // In a hook, git names its folders relative to the top of the work tree.
    command.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
    command
        .arg("-C")
        .arg(folder)
        .args(["--no-optional-locks", "--literal-pathspecs"])
        .args(arguments);
    let output = command
        .stdin(Stdio::null())
        .output()
        .context("--since needs `git` on PATH")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "git: {}",
        complaint.lines().next().unwrap_or("no answer")
    );
    Ok(output.stdout)
}

/// The parts of what git writes under `-z`.
fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|&byte| byte == 0)
        .filter(|field| !field.is_empty())
}

#[cfg(unix)]
fn path_of(bytes: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn path_of(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
