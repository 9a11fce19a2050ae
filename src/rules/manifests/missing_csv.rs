//! Says why a bundle has no CSV, for `manifest-invalid`.

use crate::kube::Object;
use crate::operator::Input;
use crate::rules::prelude::*;
use crate::yaml::{File, Kind, is_manifest_name};

const MESSAGE: &str = "the bundle has no ClusterServiceVersion";

/// How the file starts that git checks out in place of content which Git LFS has not fetched.
const LFS_POINTER_START: &str = "version https://git-lfs.github.com/spec/";

/// The finding has no key even where it names a file, so its fingerprint is the same either way.
pub fn describe(input: &Input) -> Draft {
    let draft = match intended_file(&input.manifests) {
        Some(file) => describe_file(file),
        None => Draft::new(input.whole.start(), MESSAGE, "put the CSV in `manifests/`"),
    };
    draft.effect("no csv in bundle")
}

/// The manifest that seems meant as the CSV, and that holds no object.
fn intended_file(manifests: &[File]) -> Option<&File> {
    if let [only] = manifests
        && is_manifest_name(only.name())
        && holds_no_object(only)
    {
        return Some(only);
    }
    let mut manifests = manifests.iter();
    manifests.find(|file| is_csv_name(file.name()) && holds_no_object(file))
}

fn holds_no_object(file: &File) -> bool {
    file.problem().is_none() && !Object::is_any_in(file)
}

/// As in `demo.clusterserviceversion.yaml`, `demo.csv.yaml` or `demo-csv.yaml`.
fn is_csv_name(file_name: &str) -> bool {
    let lower_case = file_name.to_ascii_lowercase();
    let mut words = lower_case.split(['.', '-', '_']);
    is_manifest_name(file_name) && words.any(|word| matches!(word, "clusterserviceversion" | "csv"))
}

fn describe_file(file: &File) -> Draft {
    let name = file.name();
    if file.text().starts_with(LFS_POINTER_START) {
        return Draft::new(
            file.start(),
            format!("{MESSAGE}: `{name}` holds a Git LFS pointer"),
            "fetch the file's content with `git lfs pull`",
        );
    }
    let content = match file.root().kind() {
        Kind::Null if has_comment(file) => "holds only comments".to_owned(),
        Kind::Null => "is empty".to_owned(),
        kind => format!("holds {} that is not a Kubernetes object", kind.describe()),
    };
    Draft::new(
        file.start(),
        format!("{MESSAGE}: `{name}` {content}"),
        "write the CSV into this file, or generate the bundle again",
    )
}

fn has_comment(file: &File) -> bool {
    let mut lines = file.text().lines();
    lines.any(|line| line.trim_start().starts_with('#'))
}
