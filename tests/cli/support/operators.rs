//! The programs in tests/operators, built and packed as images.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};

use super::registry::{OCI, Registry};
use super::{Sandbox, project};

/// What the widgets operator says of itself in its build information.
pub const BUILT_AS: &str = "1.0.0";

/// It holds `widgets` and `intruder`.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("operators");
    fs::create_dir_all(&folder).unwrap();
    // With -trimpath, Go would leave the linker's flags out of the build information.
    let status = Command::new("go")
        .current_dir(project("tests/operators"))
        .env("CGO_ENABLED", "0")
        .args(["build", "-buildvcs=false", "-o"])
        .arg(&folder)
        .args([
            &format!("-ldflags=-s -w -X main.version={BUILT_AS}"),
            "./...",
        ])
        .status()
        .expect("go is not on PATH; scripts/test fetches it");
    assert!(status.success());
    folder
});

static TURNS: [Mutex<()>; 2] = [Mutex::new(()), Mutex::new(())];

/// Two trials run at a time. More would starve each other of the processor.
pub fn turn() -> MutexGuard<'static, ()> {
    loop {
        let wait = std::time::Duration::from_millis(50);
        if let Some(turn) = TURNS.iter().find_map(|turn| turn.try_lock_for(wait)) {
            return turn;
        }
    }
}

pub fn program(name: &str) -> PathBuf {
    BUILT.join(name)
}

/// A layer of files and folders of this machine, each by its path in the image.
pub fn layer(entries: &[(&str, &Path)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, path) in entries {
        if path.is_dir() {
            archive.follow_symlinks(false);
            archive.append_dir_all(name, path).unwrap();
        } else {
            archive.follow_symlinks(true);
            archive.append_path_with_name(path, name).unwrap();
        }
    }
    archive.into_inner().unwrap()
}

/// The config of an image for this machine.
pub fn runs(entrypoint: &[&str]) -> Value {
    let architecture = match std::env::consts::ARCH {
        "aarch64" => "arm64",
        _ => "amd64",
    };
    let config = json!({"Entrypoint": entrypoint, "User": "65532:65532"});
    json!({"os": "linux", "architecture": architecture, "config": config})
}

/// Starts the registry that the sandbox takes for `registry.example`, with one image in it.
pub fn publish(sandbox: &Sandbox, config: &Value, layer: Vec<u8>) -> Registry {
    let registry = Registry::start();
    registry.push_as("demo/operator:v1.0.0", OCI, config, &[layer]);
    sandbox.mirror_to(&registry.host);
    registry
}

pub fn publish_program(sandbox: &Sandbox, name: &str) -> Registry {
    let layer = layer(&[("manager", &program(name))]);
    publish(sandbox, &runs(&["/manager"]), layer)
}

pub fn publish_widgets(sandbox: &Sandbox) -> Registry {
    publish_program(sandbox, "widgets")
}
