//! Writes to standard output or to a file.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};

use crate::system::atomic;

/// What a pipe holds on Linux.
const BUFFER_BYTES: usize = 64 * 1024;

/// Writes to standard output when `path` is `None`. A closed pipe is no error.
///
/// Output that `is_styled` holds colours, which are kept only for a terminal.
pub fn write(
    path: Option<&Path>,
    is_styled: bool,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let colour = if !is_styled {
        // There is nothing to strip, and this choice passes bytes through without reading them.
        ColorChoice::AlwaysAnsi
    } else if path.is_some() {
        ColorChoice::Never
    } else {
        AutoStream::choice(&io::stdout())
    };
    if let Some(path) = path {
        return atomic::replace(path, |file| write_to(Box::new(file), colour, fill))
            .with_context(|| format!("cannot write {}", path.display()));
    }
    match write_to(Box::new(io::stdout().lock()), colour, fill) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn print(text: &str) -> Result<()> {
    write(None, false, |out| out.write_all(text.as_bytes()))
}

fn write_to(
    sink: Box<dyn Write>,
    colour: ColorChoice,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, AutoStream::new(sink, colour));
    fill(&mut out)?;
    out.flush()
}
