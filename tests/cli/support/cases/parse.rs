//! Reads the text of a file of cases.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Case, Step, Target, bundle_folder};
use crate::support::{CSV, WATCH_ENV};

pub fn file(text: &str) -> Result<Vec<Case>, String> {
    let text = format!("\n{text}");
    text.split("\n=== ").skip(1).map(case).collect()
}

/// A case is a heading, lines of directives, and then a section for each file.
fn case(text: &str) -> Result<Case, String> {
    let mut sections = text.trim_end().split("\n--- ");
    let mut head = sections.next().unwrap_or_default().lines();
    let mut case = from_heading(head.next().unwrap_or_default())?;
    for line in head {
        add_directive(&mut case, line)?;
    }
    for section in sections {
        let (name, body) = section.split_once('\n').unwrap_or((section, ""));
        case.steps
            .extend(steps(name, &expand(body), case.fixture())?);
    }
    Ok(case)
}

fn from_heading(heading: &str) -> Result<Case, String> {
    let Some((severities, title)) = heading.split_once(": ") else {
        return Err(format!("`{heading}` is not `SEVERITIES: title`"));
    };
    let severities = severities.split(' ').filter(|&word| word != "quiet");
    Ok(Case {
        title: title.to_owned(),
        expected: severities.map(String::from).collect(),
        is_example: false,
        target: Target::Files {
            arguments: "demo".into(),
        },
        steps: Vec::new(),
        says: Vec::new(),
        is_alone: false,
    })
}

fn add_directive(case: &mut Case, line: &str) -> Result<(), String> {
    let (name, rest) = line.split_once(' ').unwrap_or((line, ""));
    let rest = rest.to_owned();
    match name {
        "" | "#" => {}
        "says" => case.says.push(rest),
        "alone" => case.is_alone = true,
        "example" => case.is_example = true,
        "check" => case.target = Target::Files { arguments: rest },
        "trial" => case.target = Target::Trial { arguments: rest },
        "image" => case.target = Target::Inspected { image: rest },
        "label" => {
            let Some((key, value)) = rest.split_once('=') else {
                return Err(format!("the label `{rest}` is not `KEY=VALUE`"));
            };
            case.target = Target::BundleImage {
                key: key.to_owned(),
                value: value.to_owned(),
            };
        }
        unknown => return Err(format!("`{unknown}` is not a directive")),
    }
    Ok(())
}

/// What the section `--- name` stands for.
fn steps(name: &str, body: &str, fixture: &'static str) -> Result<Vec<Step>, String> {
    if name == "commit" {
        return Ok(vec![Step::Commit]);
    }
    let is_in_bundle = name.starts_with(|c: char| c.is_ascii_digit());
    if !is_in_bundle {
        return changes(name, body);
    }
    let (version, file) = name.split_once('/').unwrap_or((name, CSV));
    let path = format!("{}/{file}", bundle_folder(version));
    let mut steps = vec![Step::AddBundle {
        version: version.to_owned(),
        fixture,
    }];
    steps.extend(changes(&path, body)?);
    Ok(steps)
}

/// What the body of a section does to its file.
fn changes(path: &str, body: &str) -> Result<Vec<Step>, String> {
    if body.is_empty() {
        return Ok(Vec::new());
    }
    if let Some(edits) = body.strip_prefix("~ ") {
        return edits.split("\n~ ").map(|text| edit(path, text)).collect();
    }
    let path = path.to_owned();
    if body == "deleted" {
        return Ok(vec![Step::Delete { path }]);
    }
    let text = format!("{body}\n");
    Ok(vec![Step::Write { path, text }])
}

fn edit(path: &str, text: &str) -> Result<Step, String> {
    let Some((from, to)) = text.split_once(" =>") else {
        return Err(format!("the edit `{text}` is not `FROM => TO`"));
    };
    Ok(Step::Edit {
        path: path.to_owned(),
        from: from.to_owned(),
        to: to.strip_prefix(' ').unwrap_or(to).to_owned(),
    })
}

/// Fills in the placeholders.
fn expand(body: &str) -> String {
    let body = body
        .replace("WATCH_ENV", WATCH_ENV)
        .replace("IMAGE:", "registry.example/demo/operator:")
        .replace("IMAGE@", "registry.example/demo/operator@")
        .replace("DIGEST_A", &digest_of_digit("a"))
        .replace("DIGEST_B", &digest_of_digit("b"))
        .replace("DIGEST_C", &digest_of_digit("c"));
    // `NOISE:KIB` ends its section.
    match body.split_once("NOISE:") {
        Some((before, kib)) => format!("{before}{}", noise(kib.parse().unwrap())),
        None => body,
    }
}

fn digest_of_digit(digit: &str) -> String {
    format!("sha256:{}", digit.repeat(64))
}

/// Text that does not compress below this many KiB.
fn noise(kib: usize) -> String {
    let mut bytes = vec![0; kib * 1024];
    blake3::Hasher::new().finalize_xof().fill(&mut bytes);
    BASE64_STANDARD.encode(bytes)
}

/// It would otherwise be a check that is silently not made.
#[test]
fn a_misspelt_directive_is_refused() {
    let problem = file("=== error: a title\nsay something\n--- 1.0.0\n").err();
    assert_eq!(problem.as_deref(), Some("`say` is not a directive"));
}
