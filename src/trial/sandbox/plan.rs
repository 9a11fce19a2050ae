//! What olmscan tells a keeper, and what the keeper says back. Each is a line of JSON.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    /// They start in this order.
    pub processes: Vec<Process>,
    pub inlet: Option<Inlet>,
    pub outlet: Option<Outlet>,
    /// It must then bound the memory and the processes there.
    pub is_in_jail: bool,
}

/// A socket of the host's, whose connections go on to a port in the jail.
#[derive(Serialize, Deserialize)]
pub struct Inlet {
    pub socket: PathBuf,
    /// With none, the first two bytes of each connection give it.
    pub port: Option<u16>,
}

/// A port in the jail, whose connections go on to a socket of the host's.
#[derive(Serialize, Deserialize)]
pub struct Outlet {
    pub port: u16,
    pub socket: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Process {
    pub name: String,
    pub command: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub container: Option<Container>,
    pub next: Start,
    /// Its standard output is reported as [`Message::Record`], apart from its log.
    pub writes_records: bool,
}

/// When the next process starts.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Start {
    #[default]
    AtOnce,
    AfterSuccess,
    WhenListening(u16),
}

#[derive(Serialize, Deserialize)]
pub struct Container {
    pub bubblewrap: PathBuf,
    /// The image's files. What the container writes there is kept in memory.
    pub root: PathBuf,
    pub is_read_only: bool,
    pub user: u32,
    pub group: u32,
    pub hostname: String,
    pub working_folder: String,
    /// Outermost first.
    pub mounts: Vec<Mount>,
}

#[derive(Serialize, Deserialize)]
pub struct Mount {
    pub source: Source,
    pub at: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub enum Source {
    /// A file or folder of the host's.
    ReadOnly(PathBuf),
    /// A folder that starts empty. Those with one name are one.
    Scratch { name: String, below: PathBuf },
}

#[derive(Serialize, Deserialize)]
pub enum Message {
    Log {
        process: String,
        line: String,
    },
    Record(String),
    Ended {
        process: String,
        status: i32,
    },
    /// The processes are using the processor.
    Busy,
    /// The keeper has ended them all, for this reason.
    OverLimit(String),
    /// The keeper itself cannot go on.
    Failed(String),
}
