//! The command line: a file for each command.

mod cache;
mod can_i;
mod check;
mod cluster_args;
mod diff;
mod explain;
mod generate;
mod input_args;
mod logging;
mod output;
mod report_args;
mod rules;
mod scan_args;
mod trial;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use crate::system::atomic;
use crate::text::inert;
use crate::trial::{keeper, remove_run_folder};

/// What a shell reports of a program that Ctrl-C ended: 128, and the number of SIGINT.
const INTERRUPTED: i32 = 130;

/// Finds the faults that make a Kubernetes operator fail after it is installed, with no cluster.
#[derive(Parser)]
#[command(name = "olmscan", version, max_term_width = 110)]
enum Command {
    /// Check bundles, catalogs, charts and manifests
    Check(Box<check::Args>),
    /// Run operators under their own RBAC against a real API server, in a sandbox
    Trial(Box<trial::Args>),
    /// Say whether an operator's account may do something once it is installed
    CanI(can_i::Args),
    /// Find the RBAC denials in a log, and the rules that end them
    Explain(explain::Args),
    /// Show what changed between two releases
    Diff(diff::Args),
    /// Show or prune the cache of what registries have sent
    Cache(cache::Args),
    /// List the rules, or explain one
    Rules(rules::Args),
    /// Print the completion script for a shell
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
    /// Print the JSON schema of olmscan.toml
    Schema,
}

#[derive(Clone, Copy)]
enum Exit {
    Clean = 0,
    /// There are findings, or the answer is no.
    Found = 1,
    /// The usage is wrong, or something could not be checked.
    Failed = 2,
}

/// Runs the `olmscan` command with the process's arguments.
pub fn main() -> ExitCode {
    if std::env::args_os()
        .nth(1)
        .is_some_and(|first| first == keeper::ARGUMENT)
    {
        keeper::main();
    }
    // Without the handler an interrupt still ends the run, and may only leave a temporary file.
    let _ = ctrlc::set_handler(|| {
        remove_run_folder();
        atomic::exit(INTERRUPTED)
    });
    let outcome = match Command::parse() {
        Command::Check(args) => args.run(None),
        Command::Trial(args) => args.run(),
        Command::CanI(args) => args.run(),
        Command::Explain(args) => args.run(),
        Command::Diff(args) => args.run(),
        Command::Cache(args) => args.run(),
        Command::Rules(args) => args.run(),
        Command::Completions { shell } => generate::completions(shell),
        Command::Man => generate::man(),
        Command::Schema => generate::schema(),
    };
    let exit = outcome.unwrap_or_else(|error| {
        say(&format!("error: {error:#}"));
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}

/// A line on standard error. If that cannot be written there is nobody left to tell.
fn say(message: &str) {
    let _ = writeln!(std::io::stderr(), "{}", inert(message));
}
