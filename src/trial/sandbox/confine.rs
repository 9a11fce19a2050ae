//! What a keeper does to hold a stranger's code: the container, and the bounds on the pod.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::jail::SCRATCH;
use super::{Container, Message, Process, Source, keeper};
use crate::limits;

const SAMPLE_EVERY: Duration = Duration::from_millis(30);

/// Containers inherit the limits. Memory has no limit of that kind for a group of processes, so it
/// is watched.
pub fn bound_resources() -> Result<()> {
    for (resource, most) in [
        (Resource::Nproc, limits::POD_PROCESSES),
        (Resource::Fsize, limits::POD_DISK_BYTES),
        // A runtime reserves more than it uses.
        (Resource::Data, 2 * limits::POD_MEMORY_BYTES),
        (Resource::Core, 0),
    ] {
        let most = Some(most.min(getrlimit(resource).maximum.unwrap_or(most)));
        let limit = Rlimit {
            current: most,
            maximum: most,
        };
        setrlimit(resource, limit).context("cannot limit the pod's resources")?;
    }
    thread::spawn(watch);
    Ok(())
}

fn watch() {
    let mut last_ticks = 0;
    loop {
        thread::sleep(SAMPLE_EVERY);
        let usage = Usage::of_containers();
        if usage.bytes > limits::POD_MEMORY_BYTES {
            let reason = limits::too_large("the memory in use", limits::POD_MEMORY_BYTES);
            keeper::end_with(&Message::OverLimit(reason));
        }
        if usage.is_runnable || usage.ticks != last_ticks {
            keeper::say(&Message::Busy);
        }
        last_ticks = usage.ticks;
    }
}

#[derive(Default)]
struct Usage {
    bytes: u64,
    ticks: u64,
    /// A thread has work to do, even if it has not had a processor yet.
    is_runnable: bool,
}

impl Usage {
    /// The jail's /proc shows only the jail's processes. proc_pid_stat(5) has the fields.
    fn of_containers() -> Self {
        const STATE: usize = 3;
        const TIMES: [usize; 2] = [14, 15];
        const RESIDENT_PAGES: usize = 24;
        let mut usage = Self::default();
        for process in numbered(Path::new("/proc")) {
            if process.ends_with(std::process::id().to_string()) {
                continue;
            }
            let mut pages = 0;
            for thread in numbered(&process.join("task")) {
                let stat = fs::read_to_string(thread.join("stat")).unwrap_or_default();
                // The name before them may hold anything.
                let (_, fields) = stat.rsplit_once(") ").unwrap_or_default();
                let field = |at: usize| fields.split(' ').nth(at - STATE).unwrap_or_default();
                let number = |at: usize| field(at).parse::<u64>().unwrap_or_default();
                usage.is_runnable |= field(STATE) == "R";
                usage.ticks += TIMES.map(number).iter().sum::<u64>();
                pages = pages.max(number(RESIDENT_PAGES));
            }
            usage.bytes += pages * rustix::param::page_size() as u64;
        }
        usage
    }
}

fn numbered(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().parse::<u32>().is_ok())
        .map(|entry| entry.path())
}

/// Bubblewrap, set to run a container. It shares only the jail's network.
pub fn command(at: usize, container: &Container, process: &Process) -> Result<Command> {
    let own = Path::new(SCRATCH).join(format!("container-{at}"));
    let root = writable_root(&container.root, &own)?;
    let mut command = Command::new(&container.bubblewrap);
    command.env_clear();
    command.args(["--unshare-all", "--unshare-user", "--share-net"]);
    // The jail has left the terminal. In a new session, what the program leaves behind would
    // outlast the kill of its process group.
    command.args(["--disable-userns", "--cap-drop", "ALL"]);
    command.args(["--uid", &container.user.to_string()]);
    command.args(["--gid", &container.group.to_string()]);
    command.args(["--hostname", &container.hostname]);
    command.arg("--bind").arg(root).arg("/");
    command.args(["--proc", "/proc", "--dev", "/dev"]);
    command.args(["--dir", &container.working_folder]);
    for mount in &container.mounts {
        match &mount.source {
            Source::ReadOnly(path) => command.arg("--ro-bind").arg(path),
            Source::Scratch { name, below } => command.arg("--bind").arg(scratch(name, below)?),
        };
        command.arg(&mount.at);
    }
    // It is in memory, and has no limit of its own.
    command.args(["--remount-ro", "/dev"]);
    if container.is_read_only {
        command.args(["--remount-ro", "/"]);
    }
    command.args(["--chdir", &container.working_folder]);
    // As its own environment, a variable such as LD_PRELOAD would act on bubblewrap itself.
    for (name, value) in &process.env {
        command.args(["--setenv", name, value]);
    }
    command.arg("--").args(&process.command);
    Ok(command)
}

fn scratch(name: &str, below: &Path) -> Result<PathBuf> {
    let volume = Path::new(SCRATCH).join("volumes").join(name);
    let path = volume.join(below);
    if !path.exists() {
        fs::create_dir_all(&path)?;
    }
    // An init container may have left a link there.
    let path = path.canonicalize()?;
    ensure!(
        path.starts_with(&volume),
        "a subPath leads out of the volume `{name}`"
    );
    Ok(path)
}

/// The image's files, under a layer in the jail's scratch space that takes the writes.
#[cfg(target_os = "linux")]
fn writable_root(image: &Path, own: &Path) -> Result<PathBuf> {
    use rustix::mount::{MountFlags, mount};
    let [lower, upper, work, root] = ["lower", "upper", "work", "root"].map(|name| own.join(name));
    for folder in [&upper, &work, &root] {
        fs::create_dir_all(folder)?;
    }
    // The image's own path may have a comma or a colon, which the options cannot hold.
    std::os::unix::fs::symlink(image, &lower)?;
    let options = std::ffi::CString::new(format!(
        "lowerdir={},upperdir={},workdir={},userxattr",
        lower.display(),
        upper.display(),
        work.display()
    ))?;
    mount("overlay", &root, "overlay", MountFlags::NOSUID, &*options)
        .context("cannot mount its files; a trial needs Linux 5.14 or later")?;
    Ok(root)
}

#[cfg(not(target_os = "linux"))]
fn writable_root(_image: &Path, _own: &Path) -> Result<PathBuf> {
    anyhow::bail!("a container needs Linux")
}
