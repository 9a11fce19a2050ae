//! Images on disk.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::registry::{OCI, bundle_layer, config, descriptor, digest, gzip, tar};
use crate::support::{Sandbox, catalog, stale_csv};

/// An image of one layer.
struct Image {
    name: String,
    config: Value,
    layer: Vec<u8>,
}

impl Image {
    fn stale_bundle(version: &str) -> Self {
        Self {
            name: format!("registry.example/demo/bundle:{version}"),
            config: config(json!({"operators.operatorframework.io.bundle.package.v1": "demo"})),
            layer: bundle_layer(&stale_csv(version)),
        }
    }

    /// The image in the oldest form that `docker save` writes.
    fn saved_by_docker(&self) -> Vec<u8> {
        let list = json!([{"Config": "config.json", "RepoTags": null, "Layers": ["id/layer.tar"]}]);
        tar(&[
            ("id/layer.tar", self.layer.as_slice()),
            ("config.json", b"{}"),
            ("manifest.json", list.to_string().as_bytes()),
        ])
    }
}

/// The files of an OCI layout.
#[derive(Default)]
struct Layout {
    /// By path.
    files: BTreeMap<String, Vec<u8>>,
}

impl Layout {
    fn of(images: &[&Image]) -> Self {
        let mut layout = Self::default();
        let mut entries = Vec::new();
        for image in images {
            entries.push(layout.add_image(image));
        }
        let index = json!({"schemaVersion": 2, "manifests": entries});
        layout.add_json("index.json", &index);
        layout.add_json("oci-layout", &json!({"imageLayoutVersion": "1.0.0"}));
        layout
    }

    /// Returns the image's entry for the index.
    fn add_image(&mut self, image: &Image) -> Value {
        let config = self.add_blob(image.config.to_string().as_bytes());
        let layer = self.add_blob(&image.layer);
        let manifest = json!({"schemaVersion": 2, "config": config, "layers": [layer]});
        let mut entry = self.add_blob(manifest.to_string().as_bytes());
        entry["annotations"] = json!({"org.opencontainers.image.ref.name": image.name});
        entry
    }

    /// Returns the blob's descriptor.
    fn add_blob(&mut self, bytes: &[u8]) -> Value {
        self.files.insert(blob_path(bytes), bytes.to_vec());
        descriptor(OCI, bytes)
    }

    fn add_json(&mut self, path: &str, value: &Value) {
        self.files.insert(path.into(), value.to_string().into());
    }

    fn write_folder(&self, sandbox: &Sandbox, folder: &str) {
        for (path, bytes) in &self.files {
            sandbox.write(&format!("{folder}/{path}"), bytes);
        }
    }

    fn to_tar(&self) -> Vec<u8> {
        let files: Vec<_> = self
            .files
            .iter()
            .map(|(path, bytes)| (path.as_str(), bytes))
            .collect();
        tar(&files)
    }
}

fn blob_path(bytes: &[u8]) -> String {
    format!("blobs/{}", digest(bytes).replace(':', "/"))
}

#[test]
fn a_bundle_reads_the_same_from_a_layout_and_from_every_archive() {
    let sandbox = Sandbox::new();
    let image = Image::stale_bundle("1.1.0");
    let layout = Layout::of(&[&image]);
    layout.write_folder(&sandbox, "layout");
    sandbox.write("oci.tar", layout.to_tar());
    sandbox.write("saved.tar", image.saved_by_docker());
    sandbox.write("saved.tar.gz", gzip(&image.saved_by_docker()));

    for target in [
        "layout",
        "oci:layout",
        "oci.tar",
        "saved.tar",
        "saved.tar.gz",
    ] {
        assert_eq!(sandbox.check(target).rules(), ["stale-image"], "{target}");
    }
}

#[test]
fn an_altered_blob_in_a_layout_is_refused() {
    let sandbox = Sandbox::new();
    let image = Image::stale_bundle("1.1.0");
    Layout::of(&[&image]).write_folder(&sandbox, "layout");
    let other_layer = Image::stale_bundle("1.0.0").layer;
    sandbox.write(&format!("layout/{}", blob_path(&image.layer)), other_layer);

    let output = sandbox.check("layout");
    output.assert_failed_with("does not have the digest");
}

#[test]
fn a_catalog_takes_its_bundles_from_its_own_layout_and_asks_no_registry() {
    let sandbox = Sandbox::new();
    sandbox.write("olmscan.toml", "[registries]\nallow = []\n");
    // The catalog lists a third bundle, which the layout lacks.
    let catalog = Image {
        name: catalog::CATALOG.to_owned(),
        config: catalog::image_config(),
        layer: catalog::layer(&catalog::objects(3)),
    };
    let first = Image::stale_bundle("1.0.0");
    let second = Image::stale_bundle("1.1.0");
    let operator = Image {
        name: "operator".to_owned(),
        config: config(json!({})),
        layer: b"not a tar".to_vec(),
    };
    Layout::of(&[&first, &second, &catalog, &operator]).write_folder(&sandbox, "site");

    let output = sandbox.check("site");
    assert_eq!(output.code, 1);
    assert_eq!(output.each("source"), [second.name]);
    assert!(output.stdout.contains("--pull reads it"));

    let pulling = sandbox.check("site --pull");
    pulling.assert_failed_with("not among those that the config allows");
}
