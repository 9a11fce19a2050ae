//! The files of a pod's volumes.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Pod;
use crate::registry::normalize;
use crate::text::decode_base64;
use crate::trial::sandbox::Source;
use crate::trial::stage::{items, scenery, text};

/// No volume can have this name.
pub const SYSTEM_FILES: &str = "_system";

const HOSTS: &str = "127.0.0.1 localhost kubernetes kubernetes.default kubernetes.default.svc \
                     kubernetes.default.svc.cluster.local";
/// The volumes whose files come from the API server. Any other starts empty, even a `hostPath`.
const FILLED: [&str; 4] = ["configMap", "downwardAPI", "projected", "secret"];

/// By key, or by path within a volume.
type Files = BTreeMap<String, Vec<u8>>;

impl Pod<'_> {
    pub(super) fn volume_folder(&self) -> PathBuf {
        self.folder.path().join("volumes")
    }

    pub(super) fn source(&self, volume: &str, below: &str) -> Result<Source> {
        let below = normalize(below).context("a subPath leads out of its volume")?;
        let folder = self.volume_folder().join(volume);
        if !folder.exists() {
            return Ok(Source::Scratch {
                name: volume.to_owned(),
                below: below.into(),
            });
        }
        let path = folder.join(below);
        if !path.exists() {
            fs::create_dir_all(&path)?;
        }
        Ok(Source::ReadOnly(path))
    }

    /// Whether a volume may hold the Secret or ConfigMap of this name.
    pub fn may_mount(&self, name: &str) -> bool {
        let volumes = self.object["spec"]["volumes"].to_string();
        volumes.contains(&format!("\"{name}\""))
    }

    /// A running container sees the new files.
    pub fn write_volumes(&mut self) -> Result<()> {
        let system = self.volume_folder().join(SYSTEM_FILES);
        let hosts = format!("{HOSTS} {}\n", self.hostname());
        let domains = format!("{}.svc.cluster.local svc.cluster.local", self.namespace());
        let resolver = format!("search {domains} cluster.local\nnameserver 127.0.0.1\n");
        write(&system, "hosts", hosts.as_bytes())?;
        write(&system, "resolv.conf", resolver.as_bytes())?;

        for volume in items(&self.object["spec"]["volumes"].clone()) {
            if FILLED.iter().all(|&kind| volume[kind].is_null()) {
                self.has_stand_ins |= volume["emptyDir"].is_null();
                continue;
            }
            let folder = self.volume_folder().join(text(&volume["name"]));
            fs::create_dir_all(&folder)?;
            for source in itertools::chain([volume], items(&volume["projected"]["sources"])) {
                for (path, bytes) in self.files_of(source)? {
                    write(&folder, &path, &bytes)?;
                }
            }
        }
        Ok(self.sandbox.folder.hand_over(&self.volume_folder())?)
    }

    fn files_of(&mut self, source: &Value) -> Result<Files> {
        let mut files = Files::new();
        for (kind, field) in [("ConfigMap", "configMap"), ("Secret", "secret")] {
            let chosen = items(&source[field]["items"]);
            let keys: Vec<_> = chosen.iter().map(|item| text(&item["key"])).collect();
            let data = self.data_of(kind, &source[field], &keys)?;
            for item in chosen {
                if let Some(bytes) = data.get(text(&item["key"])) {
                    files.insert(text(&item["path"]).to_owned(), bytes.clone());
                }
            }
            if chosen.is_empty() {
                files.extend(data);
            }
        }
        for item in items(&source["downwardAPI"]["items"]) {
            let value = self.downward(item, &self.object["spec"]["containers"][0]);
            files.insert(text(&item["path"]).to_owned(), value.into());
        }
        if let Some(path) = source["serviceAccountToken"]["path"].as_str() {
            files.insert(path.to_owned(), self.token()?.into());
        }
        Ok(files)
    }

    pub(super) fn token(&self) -> Result<String> {
        let api = &self.stage.api;
        let account = text(&self.object["spec"]["serviceAccountName"]);
        let path = api
            .kind("v1", "ServiceAccount")?
            .path(self.namespace(), account);
        let request = json!({"spec": {"expirationSeconds": 24 * 60 * 60}});
        let answer = api.post(&format!("{path}/token"), &request)?;
        Ok(text(&answer["status"]["token"]).to_owned())
    }

    /// The data of the Secret or ConfigMap that `reference` names. One that is needed and missing
    /// is made up with `keys`, since on a cluster cert-manager, OpenShift or the user provides it.
    pub(super) fn data_of(
        &mut self,
        kind: &str,
        reference: &Value,
        keys: &[&str],
    ) -> Result<Files> {
        let Some(name) = reference["secretName"]
            .as_str()
            .or(reference["name"].as_str())
        else {
            return Ok(Files::new());
        };
        let (api, namespace) = (&self.stage.api, self.namespace().to_owned());
        let stored = match api.get(&api.kind("v1", kind)?.path(&namespace, name)) {
            Ok(stored) => stored,
            Err(error) if !error.is_not_found() => return Err(error.into()),
            Err(_) if reference["optional"] == true => return Ok(Files::new()),
            Err(_) => {
                self.has_stand_ins = true;
                api.create(&scenery::referenced(
                    self.stage, kind, &namespace, name, keys,
                )?)?
            }
        };
        let mut files = Files::new();
        for field in ["data", "binaryData"] {
            for (key, value) in stored[field].as_object().into_iter().flatten() {
                let bytes = if kind == "Secret" || field == "binaryData" {
                    decode_base64(text(value)).unwrap_or_default()
                } else {
                    text(value).into()
                };
                files.insert(key.clone(), bytes);
            }
        }
        Ok(files)
    }
}

/// No container can write here, so there is no link to follow.
fn write(folder: &Path, path: &str, bytes: &[u8]) -> Result<()> {
    let path = folder.join(normalize(path).context("a file's path leads out of its volume")?);
    if fs::read(&path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    fs::write(&path, bytes)?;
    // It may be a script.
    Ok(fs::set_permissions(
        path,
        fs::Permissions::from_mode(0o755),
    )?)
}
