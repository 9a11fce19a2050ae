//! An image that is ready to run.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::sandbox::{LIBRARY_FOLDERS, Sandbox};
use crate::discover::Target;
use crate::registry::{Archive, Archived, ContainerConfig, Location, Manifest, Registries, RootFs};

/// What a container runtime sets where the image does not.
pub const DEFAULT_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

pub struct Image {
    pub files: RootFs,
    pub config: ContainerConfig,
    /// For `--binary`, the program. It runs in place of the container's command.
    pub binary: Option<Binary>,
    /// Holds its files, so that a run over many operators does not fill the disk.
    pub folder: TempDir,
}

pub struct Binary {
    /// In the container, or with no sandbox, on this machine.
    pub path: PathBuf,
    /// The host's folders that it cannot load without.
    pub libraries: Vec<PathBuf>,
}

/// This machine's processor, as images name it.
pub fn architecture() -> &'static str {
    match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "powerpc64" => "ppc64le",
        other => other,
    }
}

impl Image {
    /// `reference` may come from a bundle, so it is never taken for a path.
    pub fn pull(reference: &str, sandbox: &Sandbox, registries: &Registries) -> Result<Self> {
        if let Some(fault) = crate::kube::Image::fault(reference) {
            bail!("it is not an image reference: {fault}");
        }
        Self::unpack(&Location::Registry(reference.parse()?), sandbox, registries)
    }

    /// `source` is what the user gave to `--image`, for the image that the manifests call `stands_for`.
    pub fn of_source(
        source: &str,
        stands_for: &str,
        sandbox: &Sandbox,
        registries: &Registries,
    ) -> Result<Self> {
        let location = match Target::parse(source)? {
            Target::Image(reference) => Location::Registry(reference),
            Target::Path(path) => {
                let archive = Archive::open(&path)?;
                let count = archive.images.len();
                let only = (count == 1).then_some(0);
                let at = only.or(archive.find(stands_for)).with_context(|| {
                    format!("it holds {count} images, and none is named {stands_for}")
                })?;
                Location::Archive(Archived(Arc::new(archive), at))
            }
            Target::Stdin => bail!("an image cannot come from standard input"),
        };
        Self::unpack(&location, sandbox, registries)
    }

    fn unpack(location: &Location, sandbox: &Sandbox, registries: &Registries) -> Result<Self> {
        let store = location.open(registries)?;
        let here = architecture();
        let manifest = Manifest::parse(&store.manifest(None)?)?.resolve_for(here, &*store)?;
        let config = manifest.config(&*store)?;
        let (system, processor) = (&config.platform.os, &config.platform.architecture);
        ensure!(
            ["", "linux"].contains(&system.as_str()) && ["", here].contains(&processor.as_str()),
            "it is built for {system}/{processor}, and this machine runs linux/{here}; run the \
             trial on such a machine, or give another build to --image or --binary"
        );
        let folder = sandbox.folder.subfolder()?;
        let mut files = RootFs::new(folder.path().to_owned());
        manifest.each_layer(&*store, |blob| files.apply(blob))?;
        sandbox.folder.hand_over(&files.folder)?;
        Ok(Self {
            files,
            config: config.container.unwrap_or_default(),
            binary: None,
            folder,
        })
    }

    /// An image that holds nothing but the user's own build.
    pub fn of_binary(program: &Path, sandbox: &Sandbox) -> Result<Self> {
        let mut start = Vec::new();
        File::open(program)?.take(4096).read_to_end(&mut start)?;
        let folder = sandbox.folder.subfolder()?;
        let files = RootFs::new(folder.path().to_owned());
        let mut binary = Binary {
            path: program.canonicalize()?,
            libraries: Vec::new(),
        };
        if sandbox.bubblewrap.is_some() {
            fs::create_dir(files.folder.join("tmp"))?;
            fs::copy(program, files.folder.join("olmscan-binary"))?;
            sandbox.folder.hand_over(&files.folder)?;
            binary.path = "/olmscan-binary".into();
            // A program that is not static names its loader at its start.
            if start.starts_with(b"#!") || memchr::memmem::find(&start, b"/ld-").is_some() {
                binary.libraries = LIBRARY_FOLDERS.map(PathBuf::from).into();
                binary.libraries.retain(|path| path.exists());
            }
        }
        Ok(Self {
            files,
            config: ContainerConfig::default(),
            binary: Some(binary),
            folder,
        })
    }

    pub fn env(&self) -> impl Iterator<Item = (&str, &str)> {
        let entries = self.config.env.iter().flatten();
        entries.filter_map(|entry| entry.split_once('='))
    }

    pub fn working_folder(&self) -> &str {
        let set = self.config.working_dir.as_deref();
        set.filter(|folder| !folder.is_empty()).unwrap_or("/")
    }

    /// The file on this machine that a command's first word leads to.
    pub fn program(&self, word: &str) -> Option<PathBuf> {
        if word.contains('/') {
            return self.files.file(Path::new(self.working_folder()).join(word));
        }
        let path = self.env().find(|&(name, _)| name == "PATH");
        let mut folders = path.map_or(DEFAULT_PATH, |(_, value)| value).split(':');
        folders.find_map(|folder| self.files.file(Path::new(folder).join(word)))
    }

    /// The user and the group that the image asks to be run as.
    pub fn user(&self) -> (u32, u32) {
        let written = self.config.user.as_deref().unwrap_or_default();
        let (user, group) = written.split_once(':').unwrap_or((written, ""));
        let user = user.parse().ok().or_else(|| self.id("/etc/passwd", user));
        let group = group.parse().ok().or_else(|| self.id("/etc/group", group));
        (user.unwrap_or(0), group.unwrap_or(0))
    }

    fn id(&self, table: &str, name: &str) -> Option<u32> {
        let table = self.files.file(table)?;
        let bytes = crate::system::disk::read(&table, &self.files.folder).ok()?;
        let table = String::from_utf8_lossy(&bytes);
        let row = table
            .lines()
            .find(|row| row.split(':').next() == Some(name))?;
        row.split(':').nth(2)?.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_files_go_before_the_run_ends() {
        let sandbox = Sandbox::new(false).unwrap();
        let image = Image::of_binary(Path::new("/bin/sh"), &sandbox).unwrap();
        let file = image.files.folder.join("file");
        fs::write(&file, "").unwrap();

        drop(image);

        assert!(!file.exists() && sandbox.folder.path.exists());
    }
}
