//! `olmscan completions`, `olmscan man` and `olmscan schema`

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use clap_mangen::Man;

use super::{Command, Exit, output};
use crate::scan::config::Config;

pub fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "olmscan", &mut script);
    output::write(None, false, |out| out.write_all(&script))?;
    Ok(Exit::Clean)
}

pub fn man() -> Result<Exit> {
    output::write(None, false, write_man_page)?;
    Ok(Exit::Clean)
}

pub fn schema() -> Result<Exit> {
    let schema = schemars::schema_for!(Config);
    output::print(&format!("{:#}\n", schema.as_value()))?;
    Ok(Exit::Clean)
}

/// One page that holds every command's options.
fn write_man_page(out: &mut dyn Write) -> io::Result<()> {
    let mut command = Command::command().disable_help_subcommand(true);
    command.build();
    let page = Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;

    for subcommand in command.get_subcommands() {
        writeln!(
            out,
            ".SH \"OLMSCAN {}\"",
            subcommand.get_name().to_uppercase()
        )?;
        writeln!(out, "{}.", subcommand.get_about().unwrap_or_default())?;
        let mut options = Vec::new();
        Man::new(subcommand.clone()).render_options_section(&mut options)?;
        // A command's headings become subheadings.
        let options = String::from_utf8_lossy(&options).replace(".SH ", ".SS ");
        out.write_all(options.as_bytes())?;
    }
    writeln!(out, ".SH \"EXIT STATUS\"")?;
    writeln!(
        out,
        "0: nothing found. 1: findings. 2: bad usage, or something could not be read."
    )
}
