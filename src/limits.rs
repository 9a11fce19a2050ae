//! The sizes past which input is refused. docs/inputs.md states them.

use std::time::Duration;

pub const MIB: u64 = 1024 * 1024;

pub const FILE_BYTES: u64 = 64 * MIB;
/// Maps and lists inside one another, in YAML or JSON.
pub const NESTING: usize = 200;
/// Nodes that the aliases of one file may stand for.
pub const ALIAS_NODES: u64 = 1_000_000;
/// Bytes of text that the aliases of one file may stand for, and that its Template parameters may
/// add. It is ten times the 1.5 MiB that etcd accepts for one object by default, rounded up.
pub const EXPANSION_BYTES: u64 = 16 * MIB;
/// Single (verb, group, resource, name) permissions that one bundle's rules may multiply out to.
pub const RULE_COMBINATIONS: usize = 1_000_000;
pub const FOLDER_DEPTH: usize = 32;

/// One layer as the registry sends it.
pub const LAYER_BYTES: u64 = 1024 * MIB;
pub const UNPACKED_LAYER_BYTES: u64 = 4096 * MIB;
pub const LAYER_ENTRIES: usize = 200_000;
/// A long name or an extended header of one tar entry.
pub const LAYER_HEADER_BYTES: u64 = MIB;
/// The names of all entries in one image or archive: 160 bytes for each entry of a full layer.
pub const ENTRY_NAME_BYTES: u64 = 32 * MIB;
/// The files kept in memory from one image. Catalog files are measured after compression.
pub const IMAGE_CONTENT_BYTES: u64 = 256 * MIB;
pub const IMAGE_CONFIG_BYTES: u64 = 8 * MIB;
/// Image indexes inside one another.
pub const INDEX_DEPTH: usize = 4;
pub const MANIFEST_BYTES: u64 = 8 * MIB;
/// A whole catalog may be rendered into one file.
pub const CATALOG_FILE_BYTES: u64 = 1024 * MIB;

pub const REDIRECTS: usize = 10;
/// A token service's whole answer. The token has to fit in a header, so real ones are far smaller.
pub const TOKEN_BYTES: u64 = MIB;
/// The longest wait that a registry may ask for.
pub const RETRY_AFTER: Duration = Duration::from_secs(300);
pub const TAG_PAGES: usize = 1000;
/// The tags of one repository that are compared with a digest, nearest release first.
pub const TAGS_RESOLVED: usize = 100;

/// Distinct denials that are kept from one log.
pub const DENIALS: usize = 10_000;

/// The files of an image that a trial runs.
pub const ROOT_FS_BYTES: u64 = 8192 * MIB;
pub const ROOT_FS_ENTRIES: usize = 1_000_000;
/// What the containers of one pod may use together in a trial.
pub const POD_MEMORY_BYTES: u64 = 2048 * MIB;
pub const POD_DISK_BYTES: u64 = 512 * MIB;
/// Threads count too.
pub const POD_PROCESSES: u64 = 1024;
/// The end of a pod's log that is kept.
pub const POD_LOG_BYTES: usize = 4 * MIB as usize;
/// The workloads of one install that are run.
pub const PODS: usize = 8;
/// One mode, beside its `--budget`.
pub const TRIAL_TIME: Duration = Duration::from_secs(180);
/// The requests of one mode that are read.
pub const TRIAL_REQUESTS: usize = 200_000;

pub fn too_large(what: &str, limit: u64) -> String {
    format!("{what} is over the limit of {} MiB", limit / MIB)
}
