//! Writes to standard output or to a file.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};

/// Standard output when `path` is `None`. Colour is kept only for a terminal, and a closed pipe is no error.
pub fn write(
    path: Option<&Path>,
    is_styled: bool,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let fill = |sink: Box<dyn Write>, colour: ColorChoice| {
        let mut out = BufWriter::with_capacity(
            1 << 16,
            AutoStream::new(
                sink,
                if is_styled {
                    colour
                } else {
                    ColorChoice::AlwaysAnsi
                },
            ),
        );
        fill(&mut out)?;
        out.flush()
    };
    let Some(path) = path else {
        return match fill(
            Box::new(io::stdout().lock()),
            AutoStream::choice(&io::stdout()),
        ) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => written.context("cannot write to standard output"),
        };
    };
    crate::system::atomic::replace(path, |file| fill(Box::new(file), ColorChoice::Never))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn print(text: &str) -> Result<()> {
    write(None, false, |out| out.write_all(text.as_bytes()))
}
