//! Images on disk.

use serde_json::{Value, json};

use crate::support::registry::{OCI, bundle_layer, config, descriptor, digest, gzip, tar};
use crate::support::{Sandbox, catalog, stale_csv};

/// The files of an OCI layout that holds these images: a name, a config and one layer each.
fn layout(images: &[(String, Value, Vec<u8>)]) -> Vec<(String, Vec<u8>)> {
    let mut files = vec![(
        "oci-layout".to_owned(),
        br#"{"imageLayoutVersion": "1.0.0"}"#.to_vec(),
    )];
    let mut blob = |bytes: &[u8]| {
        files.push((
            format!("blobs/{}", digest(bytes).replace(':', "/")),
            bytes.to_vec(),
        ));
        descriptor(OCI, bytes)
    };
    let entries = images.iter().map(|(name, config, layer)| {
        let manifest =
            json!({"schemaVersion": 2, "config": blob(config.to_string().as_bytes()), "layers": [blob(layer)]});
        let mut entry = blob(manifest.to_string().as_bytes());
        entry["annotations"] = json!({"org.opencontainers.image.ref.name": name});
        entry
    });
    let index = json!({"schemaVersion": 2, "manifests": entries.collect::<Vec<_>>()});
    files.push(("index.json".into(), index.to_string().into_bytes()));
    files
}

fn bundle(version: &str) -> (String, Value, Vec<u8>) {
    let labels = json!({"operators.operatorframework.io.bundle.package.v1": "demo"});
    (
        format!("registry.example/demo/bundle:{version}"),
        config(labels),
        bundle_layer(&stale_csv(version)),
    )
}

#[test]
fn a_bundle_reads_the_same_from_a_layout_and_from_every_archive() {
    let (sandbox, image) = (Sandbox::new(), bundle("1.1.0"));
    let files = layout(std::slice::from_ref(&image));
    files
        .iter()
        .for_each(|(path, bytes)| sandbox.write(&format!("layout/{path}"), bytes));
    sandbox.write(
        "oci.tar",
        tar(&files
            .iter()
            .map(|(path, bytes)| (path.as_str(), bytes))
            .collect::<Vec<_>>()),
    );
    let list = json!([{"Config": "config.json", "RepoTags": null, "Layers": ["id/layer.tar"]}])
        .to_string();
    let saved = tar(&[
        ("id/layer.tar", &image.2[..]),
        ("config.json", b"{}"),
        ("manifest.json", list.as_bytes()),
    ]);
    sandbox.write("saved.tar", &saved);
    sandbox.write("saved.tar.gz", gzip(&saved));
    for target in [
        "layout",
        "oci:layout",
        "oci.tar",
        "saved.tar",
        "saved.tar.gz",
    ] {
        assert_eq!(sandbox.check(target).rules(), ["stale-image"], "{target}");
    }
    sandbox.write(
        &format!("layout/blobs/{}", digest(&image.2).replace(':', "/")),
        bundle("1.0.0").2,
    );
    sandbox
        .check("layout")
        .assert_failed_with("does not have the digest");
}

#[test]
fn a_catalog_takes_its_bundles_from_its_own_layout_and_asks_no_registry() {
    let sandbox = Sandbox::new();
    sandbox.write("olmscan.toml", "[registries]\nallow = []\n");
    let index = (
        catalog::CATALOG.to_owned(),
        catalog::image_config(),
        catalog::layer(&catalog::objects(3)),
    );
    let operator = (
        "operator".to_owned(),
        config(json!({})),
        b"not a tar".to_vec(),
    );
    for (path, bytes) in layout(&[bundle("1.0.0"), bundle("1.1.0"), index, operator]) {
        sandbox.write(&format!("site/{path}"), bytes);
    }
    let output = sandbox.check("site");
    assert_eq!(
        (output.code, output.each("source")),
        (1, vec![bundle("1.1.0").0])
    );
    assert!(output.stdout.contains("--pull reads it"));
    sandbox
        .check("site --pull")
        .assert_failed_with("not among those that the config allows");
}
