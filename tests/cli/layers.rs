//! Imports point down the list of modules in docs/architecture.md, and never in a circle.

use std::fs;

use regex::Regex;

use crate::support::project;

/// The first column of the page's first table.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(project("docs/architecture.md")).unwrap();
    let rows = page
        .lines()
        .skip_while(|line| !line.starts_with("| `"))
        .take_while(|line| line.starts_with('|'));
    rows.map(|row| row.split('`').nth(1).unwrap().to_owned())
        .collect()
}

#[test]
fn each_module_uses_only_those_below_it() {
    let layers = layers();
    let import = Regex::new(r"crate::(?:\{([^}]*)\}|(\w+))").unwrap();
    let mut upward = Vec::new();
    for entry in fs::read_dir(project("src")).unwrap() {
        let folder = entry.unwrap().path();
        let module = folder.file_stem().unwrap().to_str().unwrap();
        if ["data", "fuzz", "lib", "main"].contains(&module) {
            continue;
        }
        let level = layers
            .iter()
            .position(|layer| layer == module)
            .unwrap_or_else(|| panic!("{module} is not in the list"));
        for file in ignore::Walk::new(&folder)
            .map(|entry| entry.unwrap().into_path())
            .filter(|path| path.is_file())
        {
            let source = fs::read_to_string(&file).unwrap();
            for found in import.captures_iter(&source) {
                let names = found.get(1).or(found.get(2)).unwrap().as_str();
                if names
                    .split(',')
                    .any(|name| layers[..level].iter().any(|above| above == name.trim()))
                {
                    upward.push(format!("{}: {}", file.display(), &found[0]));
                }
            }
        }
    }
    assert_eq!(upward, [""; 0]);
}
