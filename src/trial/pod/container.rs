//! The command, the user and the mounts of one container.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::Value;

use super::environment::expand;
use super::volumes::SYSTEM_FILES;
use super::{Member, Pod};
use crate::trial::sandbox::{Container, Mount, Process, Source, Start};
use crate::trial::stage::{items, text};

const SHELLS: [&str; 2] = ["sh", "bash"];
/// Linux takes no longer one.
const HOSTNAME_BYTES: usize = 63;

type Env = BTreeMap<String, String>;

impl Pod<'_> {
    pub(super) fn process(&mut self, at: usize) -> Result<Process> {
        let mut env = self.environment(at)?;
        let member = &self.members[at];
        let mut command = command(member, &env);
        ensure!(
            !command.is_empty(),
            "neither the container `{}` nor its image has a command",
            member.name()
        );
        let container = match &self.sandbox.bubblewrap {
            Some(bubblewrap) => Some(self.container(member, bubblewrap, &env)?),
            None => {
                env.extend(self.outside_a_container(member)?);
                // With no file that names its namespace, it would not know where its lease is.
                command.retain(|word| !(word.starts_with('-') && word.contains("leader-elect")));
                None
            }
        };
        Ok(Process {
            name: member.name().to_owned(),
            command,
            env,
            container,
            next: if member.is_init {
                Start::AfterSuccess
            } else {
                Start::AtOnce
            },
            writes_records: false,
        })
    }

    fn container(&self, member: &Member, bubblewrap: &Path, env: &Env) -> Result<Container> {
        let own = &member.spec["securityContext"];
        let id = |field: &str| {
            let of_pod = &self.object["spec"]["securityContext"][field];
            u32::try_from(own[field].as_u64().or(of_pod.as_u64())?).ok()
        };
        let (user, group) = member.image.user();
        let folder = member.spec["workingDir"].as_str();
        let folder = folder.unwrap_or(member.image.working_folder());
        Ok(Container {
            bubblewrap: bubblewrap.to_owned(),
            root: member.image.files.folder.clone(),
            is_read_only: own["readOnlyRootFilesystem"] == true,
            user: id("runAsUser").unwrap_or(user),
            group: id("runAsGroup").unwrap_or(group),
            hostname: self.hostname().to_owned(),
            working_folder: in_image(member, folder)?.display().to_string(),
            mounts: self.mounts(member, env)?,
        })
    }

    pub(super) fn hostname(&self) -> &str {
        let name = text(&self.object["metadata"]["name"]);
        name.get(..HOSTNAME_BYTES).unwrap_or(name)
    }

    fn mounts(&self, member: &Member, env: &Env) -> Result<Vec<Mount>> {
        let mut mounts = Vec::new();
        let mut add = |at: &str, source| -> Result<()> {
            let at = in_image(member, at)?;
            mounts.push(Mount { source, at });
            Ok(())
        };
        for library in member.image.binary.iter().flat_map(|one| &one.libraries) {
            add(
                &library.to_string_lossy(),
                Source::ReadOnly(library.clone()),
            )?;
        }
        for name in ["hosts", "resolv.conf"] {
            let file = self.volume_folder().join(SYSTEM_FILES).join(name);
            add(&format!("/etc/{name}"), Source::ReadOnly(file))?;
        }
        let shared_memory = Source::Scratch {
            name: SYSTEM_FILES.to_owned(),
            below: PathBuf::new(),
        };
        add("/dev/shm", shared_memory)?;
        for mount in items(&member.spec["volumeMounts"]) {
            let below = format!(
                "{}{}",
                text(&mount["subPath"]),
                expand(text(&mount["subPathExpr"]), env)
            );
            add(
                text(&mount["mountPath"]),
                self.source(text(&mount["name"]), &below)?,
            )?;
        }
        mounts.sort_by_key(|mount| mount.at.components().count());
        add_mount_points(&mounts, &self.volume_folder())?;
        Ok(mounts)
    }
}

/// Bubblewrap cannot make them within a volume that is read-only.
fn add_mount_points(mounts: &[Mount], volumes: &Path) -> Result<()> {
    for [outer, inner] in mounts.iter().array_combinations() {
        if let Source::ReadOnly(folder) = &outer.source
            && folder.starts_with(volumes)
            && let Ok(below) = inner.at.strip_prefix(&outer.at)
            && !folder.join(below).exists()
        {
            let point = folder.join(below);
            if matches!(&inner.source, Source::ReadOnly(source) if source.is_file()) {
                fs::create_dir_all(point.parent().unwrap_or(folder))?;
                fs::write(point, "")?;
            } else {
                fs::create_dir_all(point)?;
            }
        }
    }
    Ok(())
}

/// Bubblewrap would follow an absolute link from the wrong root.
fn in_image(member: &Member, path: &str) -> Result<PathBuf> {
    Ok(Path::new("/").join(member.image.files.resolve(path)?))
}

/// A container's `command` replaces both the entrypoint and the arguments of its image.
pub fn command(member: &Member, env: &Env) -> Vec<String> {
    let words = |list: &Value| -> Vec<String> {
        let words = items(list).iter();
        words.map(|word| expand(text(word), env)).collect()
    };
    let config = &member.image.config;
    let mut command = words(&member.spec["command"]);
    let mut arguments = words(&member.spec["args"]);
    if let Some(binary) = &member.image.binary {
        let program = command.first().and_then(|word| word.rsplit('/').next());
        if program.is_some_and(|program| SHELLS.contains(&program)) {
            // The rest is the shell's script.
            command.clear();
            arguments.clear();
        }
        command.splice(..command.len().min(1), [binary.path.display().to_string()]);
    } else if command.is_empty() {
        command = config.entrypoint.clone().unwrap_or_default();
        if arguments.is_empty() {
            arguments = config.cmd.clone().unwrap_or_default();
        }
    }
    command.extend(arguments);
    command
}
