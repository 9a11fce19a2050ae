//! The process in a jail that starts its programs and reports on them. It ends them all when its
//! standard input closes, which happens however olmscan ends.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process_group};

use super::{Message, Plan, Process, Start, confine, relay};
use crate::limits::MIB;

/// The first argument with which olmscan runs itself as a keeper.
pub const ARGUMENT: &str = "--as-keeper";

/// A longer line of a log is split.
const LOG_LINE_BYTES: u64 = 16 * 1024;
/// The API server takes objects of up to 3 MiB.
const RECORD_BYTES: u64 = 8 * MIB;
/// A shell adds this to the number of the signal that ended a process, and so does bubblewrap.
const SIGNALLED: i32 = 128;

/// The leaders of the process groups that are running.
static STARTED: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

pub fn main() -> ! {
    let mut line = String::new();
    let _ = io::stdin().read_line(&mut line);
    thread::spawn(move || {
        if let Err(error) = carry_out(&line) {
            end_with(&Message::Failed(format!("{error:#}")));
        }
    });
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    end()
}

pub(super) fn say(message: &Message) {
    if let Ok(line) = serde_json::to_string(message) {
        let _ = writeln!(io::stdout(), "{line}");
    }
}

pub(super) fn end_with(message: &Message) -> ! {
    say(message);
    end()
}

fn end() -> ! {
    // The lock is kept, so that nothing more is started.
    let started = STARTED.lock();
    for &leader in started.iter() {
        let _ = kill_process_group(leader, Signal::KILL);
    }
    std::process::exit(0)
}

fn carry_out(plan: &str) -> Result<()> {
    let plan: Plan = serde_json::from_str(plan)?;
    if plan.is_in_jail {
        confine::bound_resources()?;
    }
    if let Some(inlet) = plan.inlet {
        relay::open_inlet(inlet).context("cannot open the sandbox's socket")?;
    }
    if let Some(outlet) = plan.outlet {
        relay::open_outlet(outlet).context("cannot listen in the sandbox")?;
    }
    for (at, process) in plan.processes.into_iter().enumerate() {
        let next = process.next;
        let name = process.name.clone();
        let ending = start(at, process).with_context(|| format!("cannot start `{name}`"))?;
        match next {
            Start::AtOnce => {}
            Start::AfterSuccess => {
                if !matches!(ending.join(), Ok(0)) {
                    break;
                }
            }
            Start::WhenListening(port) => {
                while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
                    thread::sleep(Duration::from_millis(20));
                }
            }
        }
    }
    Ok(())
}

/// The thread ends with the process's status.
fn start(at: usize, process: Process) -> Result<JoinHandle<i32>> {
    let mut command = match &process.container {
        Some(container) => confine::command(at, container, &process)?,
        None => {
            let (program, arguments) = process.command.split_first().context("no command")?;
            let mut command = Command::new(program);
            command.args(arguments).env_clear().envs(&process.env);
            command
        }
    };
    let (log, to_log) = io::pipe()?;
    let output = if process.writes_records {
        Stdio::piped()
    } else {
        to_log.try_clone()?.into()
    };
    command.stdin(Stdio::null()).stdout(output).stderr(to_log);
    let mut started = STARTED.lock();
    let mut child = command.process_group(0).spawn()?;
    let leader = Pid::from_child(&child);
    started.push(leader);
    // It holds the pipe's other end, which would keep the log from ending.
    drop(command);

    if let Some(records) = child.stdout.take() {
        thread::spawn(|| report_lines(records, RECORD_BYTES, Message::Record));
    }
    let name = process.name.clone();
    let logging = thread::spawn(move || {
        report_lines(log, LOG_LINE_BYTES, |line| Message::Log {
            process: name.clone(),
            line,
        });
    });
    Ok(thread::spawn(move || {
        let status = child.wait().map_or(-1, |status| {
            let signal = status.signal().unwrap_or_default();
            status.code().unwrap_or(SIGNALLED + signal)
        });
        let _ = kill_process_group(leader, Signal::KILL);
        STARTED.lock().retain(|&other| other != leader);
        let _ = logging.join();
        say(&Message::Ended {
            process: process.name,
            status,
        });
        status
    }))
}

fn report_lines(stream: impl Read, longest: u64, message: impl Fn(String) -> Message) {
    let mut stream = BufReader::new(stream);
    let mut line = Vec::new();
    while let Ok(1..) = (&mut stream).take(longest).read_until(b'\n', &mut line) {
        say(&message(String::from_utf8_lossy(&line).trim_end().into()));
        line.clear();
    }
}
