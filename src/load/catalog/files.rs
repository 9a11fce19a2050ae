//! The files of one catalog, on disk or in an image.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::index_ignore;
use crate::discover::{FoundImage, SQLITE};
use crate::limits;
use crate::registry::{Layers, Registries, normalize};
use crate::system::disk;
use crate::yaml::{File, FilePool};

pub struct CatalogFiles {
    /// In name order, less what `.indexignore` leaves out.
    pub files: Vec<CatalogFile>,
    store: Store,
}

pub struct CatalogFile {
    /// Its name in reports.
    pub shown: String,
    /// From the catalog's root.
    pub below: PathBuf,
    /// On disk, or within the image.
    path: PathBuf,
}

enum Store {
    /// Links may not lead out of this folder.
    Disk(PathBuf),
    Image(Layers),
}

impl CatalogFiles {
    /// A catalog's folder, or one file. opm reads hidden files too.
    pub fn on_disk(root: &Path) -> Result<Self> {
        let walk = ignore::WalkBuilder::new(root)
            .standard_filters(false)
            .max_depth(Some(limits::FOLDER_DEPTH + 1))
            .filter_entry(|entry| entry.file_name() != ".git")
            .build();
        let mut files = Vec::new();
        for entry in walk {
            let entry = entry?;
            ensure!(entry.depth() <= limits::FOLDER_DEPTH, disk::too_deep());
            // A link that leads nowhere, or to a folder, is kept so that it is reported.
            if entry.path().is_file() || (entry.depth() > 0 && entry.path_is_symlink()) {
                let path = entry.into_path();
                files.push(CatalogFile {
                    shown: path.display().to_string(),
                    below: path.strip_prefix(root)?.to_owned(),
                    path,
                });
            }
        }
        Self::new(files, Store::Disk(root.to_owned()))
    }

    pub fn in_image(image: &FoundImage, source: &str, registries: &Registries) -> Result<Self> {
        let folder = image
            .head
            .catalog_folder()
            .and_then(normalize)
            .context(SQLITE)?;
        let mut layers = Layers::compressed(folder.clone(), limits::CATALOG_FILE_BYTES);
        image
            .head
            .manifest
            .unpack(&*image.location.open(registries)?, &mut layers)?;
        let files = layers
            .paths_under(&folder)
            .map(|(path, below)| CatalogFile {
                shown: format!("{source}/{path}"),
                below: below.into(),
                path: path.into(),
            })
            .collect();
        Self::new(files, Store::Image(layers))
    }

    fn new(mut files: Vec<CatalogFile>, store: Store) -> Result<Self> {
        files.sort_by(|left, right| left.shown.cmp(&right.shown));
        index_ignore::apply(&mut files, |file| store.bytes(file))?;
        Ok(Self { files, store })
    }

    /// A file that cannot be read carries the cause, so that it becomes a finding.
    pub fn read(&self, file: &CatalogFile) -> File {
        match self.store.bytes(file) {
            // A catalog repeats much of each entry in the next, which a pool parses only once.
            Ok(bytes) => FilePool::default().file(file.shown.clone(), &bytes),
            Err(cause) => File::unreadable(file.shown.clone(), cause),
        }
    }
}

impl Store {
    fn bytes(&self, file: &CatalogFile) -> Result<Vec<u8>, String> {
        match self {
            Self::Disk(root) => disk::read_up_to(&file.path, root, limits::CATALOG_FILE_BYTES)
                .map_err(|error| error.to_string()),
            Self::Image(layers) => Ok(layers.content(&file.path.to_string_lossy())?.into_owned()),
        }
    }
}
