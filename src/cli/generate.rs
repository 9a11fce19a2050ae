//! `olmscan completions`, `olmscan man` and `olmscan schema`

use anyhow::Result;
use clap::CommandFactory;

use super::{Command, Exit, output};
use crate::scan::config::Config;

pub fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "olmscan", &mut script);
    output::write(None, false, |out| out.write_all(&script)).map(|()| Exit::Clean)
}

/// One page that holds every command's options.
pub fn man() -> Result<Exit> {
    let mut command = Command::command().disable_help_subcommand(true);
    command.build();
    output::write(None, false, |out| {
        let page = clap_mangen::Man::new(command.clone());
        page.render_title(out)?;
        page.render_name_section(out)?;
        page.render_synopsis_section(out)?;
        for subcommand in command.get_subcommands() {
            let mut options = Vec::new();
            clap_mangen::Man::new(subcommand.clone()).render_options_section(&mut options)?;
            writeln!(
                out,
                ".SH \"OLMSCAN {}\"\n{}.",
                subcommand.get_name().to_uppercase(),
                subcommand.get_about().unwrap_or_default()
            )?;
            out.write_all(
                String::from_utf8_lossy(&options)
                    .replace(".SH ", ".SS ")
                    .as_bytes(),
            )?;
        }
        writeln!(
            out,
            ".SH \"EXIT STATUS\"\n0: nothing found. 1: findings. 2: bad usage, or something could not be read."
        )
    })?;
    Ok(Exit::Clean)
}

pub fn schema() -> Result<Exit> {
    output::print(&format!("{:#}\n", schemars::schema_for!(Config).as_value()))
        .map(|()| Exit::Clean)
}
