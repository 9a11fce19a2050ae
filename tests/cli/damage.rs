//! For any damage to any file of a small repository, each narrowed scan fails if the whole scan
//! fails on something that it selects. `PROPTEST_CASES` asks for more cases than the usual.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use rayon::prelude::*;

use crate::support::catalog::objects;
use crate::support::{BUNDLE_FILES, CSV, Output, Sandbox, base};

const USUAL_CASES: u32 = 100;

/// A file of the repository, and which narrowed scans select its unit.
#[derive(Clone, Debug)]
struct File {
    path: String,
    content: String,
    /// The source that findings about its unit have.
    unit: String,
    package: &'static str,
    is_in_head: bool,
}

#[derive(Clone, Debug)]
enum Damage {
    Append(&'static str),
    Replace(&'static [u8]),
    CutAt(Index),
    DropLine(Index),
    RepeatLine(Index),
    SetValue(Index, &'static str),
    Delete,
    Link(&'static str),
}

/// `plain` builds its graph from its CSVs, and `demo` has a template and a catalog.
fn files() -> Vec<File> {
    let mut files = Vec::new();
    for package in ["plain", "demo"] {
        let folder = format!("operators/{package}");
        for (version, edge) in [("1.0.0", ""), ("1.1.0", "  replaces: demo.v1.0.0\n")] {
            let unit = format!("{folder}/{version}");
            for name in BUNDLE_FILES {
                let mut content = base(name, version);
                if name == CSV {
                    content = content.replace("  displayName", &format!("{edge}  displayName"));
                }
                let content = content
                    .replace("demo.v1.", &format!("{package}.v1."))
                    .replace("package.v1: demo", &format!("package.v1: {package}"));
                files.push(File {
                    path: format!("{unit}/{name}"),
                    content,
                    unit: unit.clone(),
                    package,
                    is_in_head: !edge.is_empty(),
                });
            }
        }
    }
    let catalog = objects(2)
        .iter()
        .map(|object| format!("{object:#}\n"))
        .join("");
    let template = "\
Schema: olm.semver
Stable:
  Bundles:
  - Image: registry.example/demo/bundle:1.0.0
  - Image: registry.example/demo/bundle:1.1.0
";
    let template_path = "operators/demo/catalog-templates/semver.yaml";
    for (path, content, unit, package) in [
        (
            "operators/plain/ci.yaml",
            "updateGraph: replaces-mode\n",
            "operators/plain",
            "plain",
        ),
        (
            "operators/demo/ci.yaml",
            "fbc:\n  enabled: true\n",
            "operators/demo",
            "demo",
        ),
        (template_path, template, template_path, "demo"),
        (
            "catalogs/v4.20/demo/catalog.json",
            &catalog,
            "catalogs/v4.20",
            "demo",
        ),
        (
            "config.yaml",
            "organization: community-operators\n",
            "config.yaml",
            "demo",
        ),
    ] {
        files.push(File {
            path: path.to_owned(),
            content: content.to_owned(),
            unit: unit.to_owned(),
            package,
            is_in_head: true,
        });
    }
    files
}

fn damage() -> impl Strategy<Value = Damage> {
    let contents: &[&[u8]] = &[
        b"",
        b"\xff\xfe\xfd",
        b"text",
        b"[]",
        b"version https://git-lfs.github.com/spec/v1\n",
    ];
    prop_oneof![
        1 => select(&["a: [", "\tb", "---\nkind: Pod\n"][..]).prop_map(Damage::Append),
        1 => select(contents.to_vec()).prop_map(Damage::Replace),
        1 => any::<Index>().prop_map(Damage::CutAt),
        2 => any::<Index>().prop_map(Damage::DropLine),
        1 => any::<Index>().prop_map(Damage::RepeatLine),
        2 => (any::<Index>(), select(&["", "\"\"", "[]", "7"][..]))
            .prop_map(|(line, value)| Damage::SetValue(line, value)),
        1 => Just(Damage::Delete),
        1 => select(&["gone", "/dev/null"][..]).prop_map(Damage::Link),
    ]
}

impl Damage {
    fn apply(&self, file: &File, sandbox: &Sandbox) {
        let mut lines = file.content.lines().map(String::from).collect_vec();
        let count = lines.len();
        match self {
            Self::Replace(bytes) => return sandbox.write(&file.path, bytes),
            Self::CutAt(at) => {
                return sandbox.write(&file.path, &file.content[..at.index(file.content.len())]);
            }
            Self::Delete => return sandbox.remove(&file.path),
            Self::Link(destination) => {
                sandbox.remove(&file.path);
                return sandbox.link(&file.path, destination);
            }
            Self::Append(text) => lines.push(text.to_string()),
            Self::DropLine(at) => {
                lines.remove(at.index(count));
            }
            Self::RepeatLine(at) => lines.insert(at.index(count), lines[at.index(count)].clone()),
            Self::SetValue(at, value) => {
                let line = &mut lines[at.index(count)];
                let comma = if line.ends_with(',') { "," } else { "" };
                *line = format!("{}: {value}{comma}", line.split(':').next().unwrap());
            }
        }
        sandbox.write(&file.path, lines.join("\n") + "\n");
    }
}

/// Whether an error or a failure is about the file's unit.
fn fails_on(output: &Output, file: &File) -> bool {
    let errors = output
        .findings()
        .into_iter()
        .filter(|finding| finding["severity"] == "error");
    let sources = errors.map(|finding| finding["source"].as_str().unwrap().to_owned());
    sources
        .chain(output.column("failures", "source"))
        .any(|source| {
            [&file.unit, &file.path]
                .iter()
                .any(|path| source.trim_start_matches("./") == *path)
        })
}

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in files() {
        sandbox.write(&file.path, &file.content);
    }
    sandbox.commit();
    sandbox
}

/// The narrowed scans that pass; `None` when the whole scan has nothing against the file's unit.
fn silent_passes(file: &File, damage: &Damage) -> Option<Vec<String>> {
    let sandbox = repository();
    damage.apply(file, &sandbox);
    if !fails_on(&sandbox.check("."), file) {
        return None;
    }
    let mut narrowings = vec![
        "--since main".to_owned(),
        "--channel stable".to_owned(),
        format!("--package {}", file.package),
    ];
    if file.is_in_head {
        narrowings.extend([
            "--heads".to_owned(),
            "--since main --heads --channel stable".to_owned(),
        ]);
    }
    narrowings.retain(|flags| sandbox.check(&format!(". {flags}")).code == 0);
    Some(
        narrowings
            .iter()
            .map(|flags| format!("{flags}: {} after {damage:?}", file.path))
            .collect(),
    )
}

#[test]
fn no_narrowed_scan_passes_what_the_whole_scan_fails() {
    assert_eq!(repository().check(".").code, 0);
    let count = std::env::var("PROPTEST_CASES").map_or(USUAL_CASES, |text| text.parse().unwrap());
    let mut runner = TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(1),
        ..Config::default()
    });
    let strategy = (select(files()), damage());
    let cases = (0..count)
        .map(|_| strategy.new_tree(&mut runner).unwrap().current())
        .collect_vec();
    let failing: Vec<_> = cases
        .par_iter()
        .filter_map(|(file, damage)| silent_passes(file, damage))
        .collect();
    assert!(
        failing.len() * 2 > cases.len(),
        "only {} kinds of damage did any harm",
        failing.len()
    );
    let silent = failing.concat().into_iter().unique().join("\n");
    assert!(silent.is_empty(), "these scans passed:\n{silent}");
}
