//! Tells what a file is by what it holds.

use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::layout;
use crate::limits;
use crate::olm::CSV_KIND;
use crate::olm::catalog::is_template;
use crate::system::disk;
use crate::yaml::File;

pub enum Content {
    Csv,
    CatalogObjects,
    Template,
    /// Kubernetes objects other than a CSV.
    Manifests,
    Other,
    /// It cannot be opened, for this cause.
    Unreadable(String),
}

/// A file that does not parse counts as what it looks like, so that it is reported and not left.
pub fn of(path: &Path, root: &Path) -> Content {
    let name = disk::name_of(path).to_ascii_lowercase();
    let is_named_as_csv = name.contains(".clusterserviceversion.");
    let is_in_templates = layout::package_of_template(path).is_some();
    // A catalog's keys are sorted, so its first `schema` may follow any amount of embedded objects.
    let file = match disk::read_up_to(path, root, limits::CATALOG_FILE_BYTES) {
        Ok(bytes) => File::new(String::new(), &bytes),
        Err(_) if is_named_as_csv => return Content::Csv,
        Err(_) if is_in_templates => return Content::Template,
        Err(error) => return Content::Unreadable(error.to_string()),
    };
    if let Some(content) = catalog_content(&file) {
        content
    } else if is_in_templates {
        Content::Template
    } else if is_csv(&file, is_named_as_csv) {
        Content::Csv
    } else if has_api_version(&file) {
        Content::Manifests
    } else if is_named_as_catalog(&name) && is_broken(&file) {
        Content::CatalogObjects
    } else {
        Content::Other
    }
}

fn catalog_content(file: &File) -> Option<Content> {
    static ANY_SCHEMA: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?i-u)schema["']?\s*:\s*["']?olm\."#));
    static TOP_SCHEMA: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?m)(?:^|["{]|, )[sS]chema"?\s*:\s*["']?(olm\.[a-z.]+)"#));
    if !ANY_SCHEMA.is_match(file.text()) {
        return None;
    }
    let found = TOP_SCHEMA
        .captures_iter(file.text())
        .filter_map(|found| found.get(1));
    let mut schemas: Vec<_> = found.map(|schema| schema.as_str()).collect();
    // The search settles it for what opm writes, and spares a parse. It misses other ways to write
    // a key, and is misled by a ConfigMap that holds a catalog as text.
    if schemas.is_empty() || has_api_version(file) {
        let written = file.documents().map(|root| root.get("schema").text());
        let parsed: Vec<_> = written
            .filter(|schema| schema.starts_with("olm."))
            .collect();
        if !parsed.is_empty() || file.problem().is_none() || !has_line_starting(file, "schema:") {
            schemas = parsed;
        }
    }
    if schemas.is_empty() {
        None
    } else if schemas.iter().any(|schema| is_template(schema)) {
        Some(Content::Template)
    } else {
        Some(Content::CatalogObjects)
    }
}

fn is_csv(file: &File, is_named_as_csv: bool) -> bool {
    static KIND: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"kind["']?\s*:\s*["']?ClusterServiceVersion"#));
    if !is_named_as_csv && !KIND.is_match(file.text()) {
        return false;
    }
    is_broken(file)
        || file
            .documents()
            .any(|root| root.get("kind").text() == CSV_KIND)
}

/// One that is past the size limit is not parsed here, since it will be refused.
fn is_broken(file: &File) -> bool {
    file.text().len() as u64 > limits::FILE_BYTES || file.problem().is_some()
}

/// The names that opm's documentation gives a catalog's files.
fn is_named_as_catalog(name: &str) -> bool {
    [
        "catalog.yaml",
        "catalog.yml",
        "catalog.json",
        "index.yaml",
        "index.yml",
        "index.json",
    ]
    .contains(&name)
}

fn has_api_version(file: &File) -> bool {
    has_line_starting(file, "apiVersion:")
}

fn has_line_starting(file: &File, start: &str) -> bool {
    let text = file.text();
    memchr::memmem::find_iter(text.as_bytes(), start)
        .any(|at| at == 0 || text[..at].ends_with(['\n', '\r']))
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

pub fn is_sqlite(path: &Path) -> bool {
    const HEADER: &[u8; 16] = b"SQLite format 3\0";
    let mut start = [0; HEADER.len()];
    path.is_file()
        && std::fs::File::open(path)
            .and_then(|mut file| file.read_exact(&mut start))
            .is_ok()
        && start == *HEADER
}
