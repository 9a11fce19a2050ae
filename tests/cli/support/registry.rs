//! A real registry on loopback, and images to push to it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStderr, Command, Stdio};

use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::runtime::Runtime;

use super::{BUNDLE_FILES, CSV, Sandbox, base};

pub const USER: &str = "tester";
pub const PASSWORD: &str = "open-sesame";
/// The password's bcrypt hash, for the registry's htpasswd file.
const PASSWORD_HASH: &str = "$2b$04$xzvbd1kU1pOLfWQBqxX5juXrNxZGLgSVTLMoQvEc8ctYs/xXidlde";

pub const OCI: &str = "application/vnd.oci.image.manifest.v1+json";
pub const OCI_INDEX: &str = "application/vnd.oci.image.index.v1+json";
const OCI_CONFIG: &str = "application/vnd.oci.image.config.v1+json";
const OCI_LAYER: &str = "application/vnd.oci.image.layer.v1.tar+gzip";
pub const DOCKER: &str = "application/vnd.docker.distribution.manifest.v2+json";
const DOCKER_CONFIG: &str = "application/vnd.docker.container.image.v1+json";
const DOCKER_LAYER: &str = "application/vnd.docker.image.rootfs.diff.tar.gzip";

/// A `docker-registry` process, which ends when this is dropped.
pub struct Registry {
    pub host: String,
    process: Child,
    client: Client,
    runtime: Runtime,
    storage: Sandbox,
}

/// A registry that speaks TLS, with a certificate that it signed itself.
pub struct TlsRegistry {
    pub registry: Registry,
    /// In PEM.
    pub certificate: String,
}

impl Registry {
    pub fn start() -> Self {
        Self::serve(Sandbox::new(), "")
    }

    /// A registry that asks for [`USER`] and [`PASSWORD`].
    pub fn with_password() -> Self {
        let auth = "auth: {htpasswd: {realm: test, path: passwords}}";
        Self::serve(Sandbox::new(), auth)
    }

    /// A second server for the same images, which speaks TLS. `settings` are more of its config.
    pub fn behind_tls(&self, settings: &str) -> TlsRegistry {
        let keys = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let storage = Sandbox::new();
        storage.write("cert.pem", keys.cert.pem());
        storage.write("key.pem", keys.signing_key.serialize_pem());
        std::os::unix::fs::symlink(self.storage.path("data"), storage.path("data")).unwrap();
        let tls = "  tls: {certificate: cert.pem, key: key.pem}";
        TlsRegistry {
            registry: Self::serve(storage, &format!("{tls}\n{settings}")),
            certificate: keys.cert.pem(),
        }
    }

    /// `settings` end the config. Indented lines at their start belong to its `http` section.
    fn serve(storage: Sandbox, settings: &str) -> Self {
        let data = storage.path("data");
        let config = [
            "version: 0.1",
            "log: {accesslog: {disabled: true}}",
            &format!("storage: {{filesystem: {{rootdirectory: {data:?}}}}}"),
            "http:",
            "  addr: '127.0.0.1:0'",
            settings,
        ];
        storage.write("config.yml", config.join("\n"));
        storage.write("passwords", format!("{USER}:{PASSWORD_HASH}\n"));
        let mut process = Command::new("docker-registry")
            .args(["serve", "config.yml"])
            .current_dir(storage.path(""))
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .expect("docker-registry is not on PATH; scripts/test fetches it");
        let host = wait_for_address(process.stderr.take().unwrap());
        let runtime = Runtime::new().unwrap();
        Self {
            client: logged_in_client(&host, &runtime),
            host,
            process,
            runtime,
            storage,
        }
    }

    fn reference(&self, name: &str) -> Reference {
        format!("{}/{name}", self.host).parse().unwrap()
    }

    /// Pushes a blob into the repository of `name`, and returns its descriptor.
    pub fn push_blob(&self, name: &str, media_type: &str, bytes: &[u8]) -> Value {
        let reference = self.reference(name);
        let digest = digest(bytes);
        let push = self.client.push_blob(&reference, bytes.to_vec(), &digest);
        self.runtime.block_on(push).unwrap();
        descriptor(media_type, bytes)
    }

    /// Pushes a manifest or an index, and returns its descriptor.
    pub fn push_manifest(&self, name: &str, manifest: &Value) -> Value {
        let reference = self.reference(name);
        let bytes = manifest.to_string().into_bytes();
        let media_type = manifest["mediaType"].as_str().unwrap();
        let content_type = media_type.parse().unwrap();
        let push = self
            .client
            .push_manifest_raw(&reference, bytes.clone(), content_type);
        self.runtime.block_on(push).unwrap();
        descriptor(media_type, &bytes)
    }

    /// Pushes an image in the [`OCI`] or the [`DOCKER`] form, and returns its descriptor.
    pub fn push_as(
        &self,
        name: &str,
        media_type: &str,
        config: &Value,
        layers: &[Vec<u8>],
    ) -> Value {
        let is_docker = media_type == DOCKER;
        let config_type = if is_docker { DOCKER_CONFIG } else { OCI_CONFIG };
        let layer_type = if is_docker { DOCKER_LAYER } else { OCI_LAYER };
        let config = self.push_blob(name, config_type, config.to_string().as_bytes());
        let mut layer_descriptors = Vec::new();
        for layer in layers {
            layer_descriptors.push(self.push_blob(name, layer_type, layer));
        }
        let manifest = json!({
            "schemaVersion": 2,
            "mediaType": media_type,
            "config": config,
            "layers": layer_descriptors,
        });
        self.push_manifest(name, &manifest)
    }

    /// Pushes an OCI image with no labels, and returns its descriptor.
    pub fn push(&self, name: &str, layers: &[Vec<u8>]) -> Value {
        self.push_as(name, OCI, &config(json!({})), layers)
    }

    /// Each entry is a descriptor and a platform such as `linux/amd64`.
    pub fn push_index(&self, name: &str, entries: &[(&Value, &str)]) -> Value {
        let mut manifests = Vec::new();
        for &(descriptor, platform) in entries {
            let (os, architecture) = platform.split_once('/').unwrap();
            let mut entry = descriptor.clone();
            entry["platform"] = json!({"os": os, "architecture": architecture});
            manifests.push(entry);
        }
        let index = json!({"schemaVersion": 2, "mediaType": OCI_INDEX, "manifests": manifests});
        self.push_manifest(name, &index)
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The registry picks a free port, and names it only in its log.
fn wait_for_address(log: ChildStderr) -> String {
    let mut lines = BufReader::new(log).lines().map_while(Result::ok);
    let address = lines
        .find_map(|line| address_in(&line))
        .expect("the registry ended before it listened");
    // A pipe that nobody reads would fill up and stop the registry.
    std::thread::spawn(move || lines.count());
    address
}

fn address_in(log_line: &str) -> Option<String> {
    let (_, rest) = log_line.split_once("listening on ")?;
    Some(rest.split(['"', ',']).next()?.to_owned())
}

fn logged_in_client(host: &str, runtime: &Runtime) -> Client {
    #[expect(deprecated, reason = "it is the provider that olmscan is built with")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = Client::new(ClientConfig {
        protocol: ClientProtocol::Http,
        ..ClientConfig::default()
    });
    let login = RegistryAuth::Basic(USER.into(), PASSWORD.into());
    runtime.block_on(client.store_auth_if_needed(host, &login));
    client
}

/// The config of a linux/amd64 image.
pub fn config(labels: Value) -> Value {
    json!({"os": "linux", "architecture": "amd64", "config": {"Labels": labels}})
}

pub fn digest(bytes: &[u8]) -> String {
    let hash = Sha256::digest(bytes);
    let hex: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
    format!("sha256:{hex}")
}

pub fn descriptor(media_type: &str, bytes: &[u8]) -> Value {
    json!({"mediaType": media_type, "digest": digest(bytes), "size": bytes.len()})
}

/// A tar file of these paths and contents.
pub fn tar(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, content) in files {
        let content = content.as_ref();
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, path, content).unwrap();
    }
    archive.into_inner().unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

/// One layer that holds the clean bundle with this CSV.
pub fn bundle_layer(csv: &str) -> Vec<u8> {
    let mut files = Vec::new();
    for file in BUNDLE_FILES {
        if file == CSV {
            files.push((file, csv.to_owned()));
        } else {
            files.push((file, base(file, "")));
        }
    }
    gzip(&tar(&files))
}
