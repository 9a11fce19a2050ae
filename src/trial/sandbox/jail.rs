//! Builds the jail around a keeper.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::{Message, Plan, RunFolder, Running, keeper};
use crate::limits;

/// The jail's one writable place, which is in memory.
pub(super) const SCRATCH: &str = "/.scratch";

/// What a program of the host's needs in order to load.
pub const LIBRARY_FOLDERS: [&str; 6] = [
    "/usr",
    "/bin",
    "/lib",
    "/lib64",
    "/nix/store",
    "/etc/ld.so.cache",
];

const ADVICE: &str = "A trial needs Linux 5.14, bubblewrap 0.8 and user namespaces, or later ones. \
    Ubuntu allows those after `sysctl kernel.apparmor_restrict_unprivileged_userns=0`, and a \
    container must be privileged. For a build of your own, pass --binary with --no-sandbox";

pub struct Sandbox {
    pub folder: RunFolder,
    /// `None` with `--no-sandbox`.
    pub bubblewrap: Option<PathBuf>,
    olmscan: PathBuf,
}

pub fn find_on_path(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    let mut candidates = std::env::split_paths(&folders).map(|folder| folder.join(name));
    candidates.find(|path| path.is_file())
}

impl Sandbox {
    /// Fails if there are to be jails, and this machine cannot make one.
    pub fn new(has_jails: bool) -> Result<Self> {
        let mut sandbox = Self {
            folder: RunFolder::create(has_jails)?,
            bubblewrap: None,
            olmscan: PathBuf::new(),
        };
        sandbox.olmscan = sandbox.runnable(&std::env::current_exe()?)?;
        if has_jails && let Err(error) = sandbox.try_a_jail() {
            anyhow::bail!("there can be no sandbox here: {error:#}. {ADVICE}");
        }
        Ok(sandbox)
    }

    /// A jail with a container in it, as a pod has.
    fn try_a_jail(&mut self) -> Result<()> {
        let found = find_on_path("bwrap").context("`bwrap` is not on PATH")?;
        let bubblewrap = self.runnable(&found)?;
        self.bubblewrap = Some(bubblewrap.clone());
        let mut command = self.jail(&bubblewrap, &[], &[]);
        command.arg(&bubblewrap);
        command.args(["--unshare-all", "--unshare-user", "--disable-userns"]);
        command.args(["--ro-bind", "/", "/", "--proc", "/proc"]);
        command.arg(&self.olmscan).arg("--version");
        let output = command.stdin(Stdio::null()).output()?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{}", complaint.trim());
        Ok(())
    }

    /// A program's real path, or that of a copy where the jails' user may not run it there.
    pub fn runnable(&self, program: &Path) -> Result<PathBuf> {
        let program = program.canonicalize()?;
        let is_open_to_all = program.ancestors().all(|path| {
            fs::metadata(path).is_ok_and(|metadata| metadata.permissions().mode() & 0o001 != 0)
        });
        if self.folder.guest.is_none() || is_open_to_all {
            return Ok(program);
        }
        let folder = self.folder.subfolder()?.keep();
        let copy = folder.join(program.file_name().unwrap_or_default());
        fs::copy(&program, &copy)?;
        self.folder.hand_over(&folder)?;
        Ok(copy)
    }

    /// Starts a keeper that sees these paths. Its messages are heard on a thread of their own.
    pub fn start(
        &self,
        plan: &Plan,
        read_only: &[PathBuf],
        writable: &[PathBuf],
        hear: impl FnMut(Message) + Send + 'static,
    ) -> Result<Running> {
        let mut command = match &self.bubblewrap {
            Some(bubblewrap) => {
                let mut command = self.jail(bubblewrap, read_only, writable);
                command.arg(&self.olmscan);
                command
            }
            None => Command::new(&self.olmscan),
        };
        // Ctrl-C must not end the keeper before it has ended its programs.
        command.arg(keeper::ARGUMENT).env_clear().process_group(0);
        Running::start(command, plan, hear)
    }

    fn jail(&self, bubblewrap: &Path, read_only: &[PathBuf], writable: &[PathBuf]) -> Command {
        let mut command = Command::new(bubblewrap);
        command.env_clear().current_dir("/");
        if let Some(guest) = self.folder.guest {
            command.uid(guest).gid(guest);
        }
        command.args(["--unshare-all", "--unshare-user", "--die-with-parent"]);
        // The keeper mounts file systems. These powers hold only within the jail.
        command.args(["--uid", "0", "--gid", "0", "--cap-add", "ALL"]);
        command.args(["--new-session", "--proc", "/proc", "--dev", "/dev"]);
        // Bubblewrap builds a container's root on /tmp.
        command.args(["--dir", "/tmp"]);
        command.args(["--size", &limits::POD_DISK_BYTES.to_string()]);
        command.args(["--tmpfs", SCRATCH]);
        // One from conda keeps its library beside it.
        let own_library = bubblewrap.with_file_name("../lib");
        for path in LIBRARY_FOLDERS.map(Path::new) {
            command.arg("--ro-bind-try").args([path, path]);
        }
        if let Ok(path) = own_library.canonicalize() {
            command.arg("--ro-bind").args([&path, &path]);
        }
        let given = read_only.iter().map(PathBuf::as_path);
        for path in given.chain([bubblewrap, &self.olmscan]) {
            command.arg("--ro-bind").args([path, path]);
        }
        for path in writable {
            command.arg("--bind").args([path, path]);
        }
        command.arg("--");
        command
    }

    /// Where a program may keep its data: in memory in a jail, else in `otherwise`.
    pub fn scratch<'a>(&self, otherwise: &'a Path) -> &'a Path {
        match self.bubblewrap {
            Some(_) => Path::new(SCRATCH),
            None => otherwise,
        }
    }
}
