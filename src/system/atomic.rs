//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{self as unix, MetadataExt};
use std::path::Path;
use std::sync::RwLock;

/// The start of a temporary file's name.
pub const PREFIX: &str = ".olmscan";

/// Held for reading by each thread that has a temporary file, so that `exit` can wait for them.
static WRITING: RwLock<()> = RwLock::new(());

/// Ends the process, once no file is half written.
pub fn exit(code: i32) -> ! {
    let _all_done = WRITING.write();
    std::process::exit(code)
}

/// Whether a path names an open stream, a device or a pipe. `/dev/stdout` may lead to a regular
/// file, which must not be replaced.
pub fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"]
        .iter()
        .any(|stream| path.starts_with(stream))
        || (path.exists() && !path.is_file())
}

pub fn is_regular_file(path: &Path) -> bool {
    path.is_file() && !is_stream(path)
}

/// Fills a temporary file beside `path` and renames it. A stream is written directly.
pub fn replace(path: &Path, fill: impl FnOnce(File) -> io::Result<()>) -> io::Result<()> {
    if is_stream(path) {
        return fill(File::options().append(true).open(path)?);
    }
    let existing = fs::metadata(path).ok();
    // A link is followed, so that it stays a link.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let _writing = WRITING.read();
    let folder = path.parent().unwrap_or(&path);
    // `create_new` gives the usual permissions, where tempfile's own would be private.
    let temporary = tempfile::Builder::new()
        .prefix(PREFIX)
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(metadata) = existing {
        // Only root may give a file away, and anyone else has no way to keep its owner.
        #[cfg(unix)]
        let _ = unix::fchown(
            temporary.as_file(),
            Some(metadata.uid()),
            Some(metadata.gid()),
        );
        temporary
            .as_file()
            .set_permissions(metadata.permissions())?;
    }
    fill(temporary.as_file().try_clone()?)?;
    temporary.persist(path)?;
    Ok(())
}
