//! A real registry on loopback, and images to push to it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{BUNDLE_FILES, CSV, Sandbox, base};

pub const USER: &str = "tester";
pub const PASSWORD: &str = "open-sesame";
const PASSWORD_HASH: &str = "$2b$04$xzvbd1kU1pOLfWQBqxX5juXrNxZGLgSVTLMoQvEc8ctYs/xXidlde";

pub const OCI: &str = "application/vnd.oci.image.manifest.v1+json";
pub const OCI_INDEX: &str = "application/vnd.oci.image.index.v1+json";
pub const DOCKER: &str = "application/vnd.docker.distribution.manifest.v2+json";

pub struct Registry {
    pub host: String,
    process: Child,
    client: Client,
    runtime: tokio::runtime::Runtime,
    storage: Sandbox,
}

impl Registry {
    pub fn start() -> Self {
        Self::with_settings("")
    }

    pub fn with_password() -> Self {
        Self::with_settings("auth: {htpasswd: {realm: test, path: passwords}}")
    }

    /// A second server for the same images, which speaks TLS. It returns the certificate too.
    pub fn behind_tls(&self) -> (Self, String) {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let storage = Sandbox::new();
        storage.write("cert.pem", made.cert.pem());
        storage.write("key.pem", made.signing_key.serialize_pem());
        std::os::unix::fs::symlink(self.storage.path("data"), storage.path("data")).unwrap();
        (
            Self::serve(storage, "  tls: {certificate: cert.pem, key: key.pem}"),
            made.cert.pem(),
        )
    }

    fn with_settings(settings: &str) -> Self {
        Self::serve(Sandbox::new(), settings)
    }

    fn serve(storage: Sandbox, settings: &str) -> Self {
        #[expect(deprecated, reason = "it is the provider that olmscan is built with")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        storage.write("passwords", format!("{USER}:{PASSWORD_HASH}\n"));
        let common = "version: 0.1\nlog: {accesslog: {disabled: true}}";
        let data = format!(
            "storage: {{filesystem: {{rootdirectory: {:?}}}}}",
            storage.path("data")
        );
        storage.write(
            "config.yml",
            format!("{common}\n{data}\nhttp:\n  addr: '127.0.0.1:0'\n{settings}"),
        );
        let mut command = Command::new("docker-registry");
        command
            .args(["serve", "config.yml"])
            .current_dir(storage.path(""))
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let mut process = command
            .spawn()
            .expect("docker-registry is not on PATH; scripts/test fetches it");
        let mut log = BufReader::new(process.stderr.take().unwrap())
            .lines()
            .map_while(Result::ok);
        let host = log
            .find_map(|line| {
                Some(
                    line.split_once("listening on ")?
                        .1
                        .split(['"', ','])
                        .next()?
                        .to_owned(),
                )
            })
            .unwrap();
        std::thread::spawn(move || log.count());
        let client = Client::new(ClientConfig {
            protocol: ClientProtocol::Http,
            ..ClientConfig::default()
        });
        let runtime = tokio::runtime::Runtime::new().unwrap();
        runtime.block_on(
            client.store_auth_if_needed(&host, &RegistryAuth::Basic(USER.into(), PASSWORD.into())),
        );
        Self {
            host,
            process,
            client,
            runtime,
            storage,
        }
    }

    fn reference(&self, name: &str) -> Reference {
        format!("{}/{name}", self.host).parse().unwrap()
    }

    pub fn push_blob(&self, name: &str, media_type: &str, bytes: &[u8]) -> Value {
        self.runtime
            .block_on(
                self.client
                    .push_blob(&self.reference(name), bytes.to_vec(), &digest(bytes)),
            )
            .unwrap();
        descriptor(media_type, bytes)
    }

    pub fn push_manifest(&self, name: &str, manifest: &Value) -> Value {
        let (bytes, media_type) = (
            manifest.to_string().into_bytes(),
            manifest["mediaType"].as_str().unwrap(),
        );
        self.runtime
            .block_on(self.client.push_manifest_raw(
                &self.reference(name),
                bytes.clone(),
                media_type.parse().unwrap(),
            ))
            .unwrap();
        descriptor(media_type, &bytes)
    }

    /// Pushes an image and returns its descriptor.
    pub fn push_as(
        &self,
        name: &str,
        media_type: &str,
        config: &Value,
        layers: &[Vec<u8>],
    ) -> Value {
        let (config_type, layer_type) = match media_type {
            DOCKER => (
                "application/vnd.docker.container.image.v1+json",
                "application/vnd.docker.image.rootfs.diff.tar.gzip",
            ),
            _ => (
                "application/vnd.oci.image.config.v1+json",
                "application/vnd.oci.image.layer.v1.tar+gzip",
            ),
        };
        let config = self.push_blob(name, config_type, config.to_string().as_bytes());
        let layers: Vec<_> = layers
            .iter()
            .map(|layer| self.push_blob(name, layer_type, layer))
            .collect();
        self.push_manifest(
            name,
            &json!({"schemaVersion": 2, "mediaType": media_type, "config": config, "layers": layers}),
        )
    }

    pub fn push(&self, name: &str, layers: &[Vec<u8>]) -> Value {
        self.push_as(name, OCI, &config(json!({})), layers)
    }

    /// Entries are a descriptor and a platform such as `linux/amd64`.
    pub fn push_index(&self, name: &str, entries: &[(&Value, &str)]) -> Value {
        let manifests = entries.iter().map(|&(descriptor, platform)| {
            let (mut entry, (os, architecture)) =
                (descriptor.clone(), platform.split_once('/').unwrap());
            entry["platform"] = json!({"os": os, "architecture": architecture});
            entry
        });
        self.push_manifest(
            name,
            &json!({"schemaVersion": 2, "mediaType": OCI_INDEX, "manifests": manifests.collect::<Vec<_>>()}),
        )
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub fn config(labels: Value) -> Value {
    json!({"os": "linux", "architecture": "amd64", "config": {"Labels": labels}})
}

pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .fold("sha256:".to_owned(), |text, byte| {
            format!("{text}{byte:02x}")
        })
}

pub fn descriptor(media_type: &str, bytes: &[u8]) -> Value {
    json!({"mediaType": media_type, "digest": digest(bytes), "size": bytes.len()})
}

pub fn tar(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.as_ref().len() as u64);
        header.set_mode(0o644);
        archive
            .append_data(&mut header, path, content.as_ref())
            .unwrap();
    }
    archive.into_inner().unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// One layer that holds the clean bundle with this CSV.
pub fn bundle_layer(csv: &str) -> Vec<u8> {
    gzip(&tar(&BUNDLE_FILES.map(|file| {
        (
            file,
            if file == CSV {
                csv.to_owned()
            } else {
                base(file, "")
            },
        )
    })))
}
