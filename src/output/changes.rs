//! The output of `olmscan diff`.

use itertools::Itertools;

use crate::diff::{Change, Diff, Permission};
use crate::platform::resources;
use crate::text::{inert, markdown_text, table};

struct Section {
    title: &'static str,
    columns: [&'static str; 4],
    rows: Vec<[String; 4]>,
}

fn of_changes(title: &'static str, changes: &[Change]) -> Section {
    let side = |value: &Option<String>| value.clone().unwrap_or("-".into());
    let rows = changes.iter().map(|change| {
        [
            change.name.clone(),
            side(&change.old),
            side(&change.new),
            String::new(),
        ]
    });
    Section {
        title,
        columns: ["Name", "Old", "New", ""],
        rows: rows.collect(),
    }
}

fn of_permissions<'a>(
    title: &'static str,
    permissions: impl Iterator<Item = &'a Permission>,
) -> Section {
    let rows = permissions.map(|permission| {
        let resource = format!(
            "{} {}",
            resources::qualified(&permission.group, &permission.resource),
            permission.name
        );
        let modes = if permission.modes.is_empty() {
            String::new()
        } else {
            format!(" ({})", permission.modes.iter().join(", "))
        };
        [
            resource.trim_end().to_owned(),
            permission.verbs.join(", "),
            permission.account.clone(),
            format!("{}{modes}", permission.scope),
        ]
    });
    Section {
        title,
        columns: ["Resource", "Verbs", "Account", "Where"],
        rows: rows.collect(),
    }
}

fn sections(diff: &Diff) -> Vec<Section> {
    let gained = |sensitive| {
        diff.permissions_gained
            .iter()
            .filter(move |permission| permission.sensitive == sensitive)
    };
    let schemas = diff
        .schemas
        .iter()
        .map(|line| [line.clone(), String::new(), String::new(), String::new()]);
    let all = [
        of_permissions("Sensitive permissions gained", gained(true)),
        of_changes("Images", &diff.images),
        of_changes("Install modes", &diff.install_modes),
        of_changes("Watch setting", &diff.watch),
        of_changes("CRD versions", &diff.crd_versions),
        Section {
            title: "Schemas",
            columns: ["Change", "", "", ""],
            rows: schemas.collect(),
        },
        of_permissions("Permissions gained", gained(false)),
        of_permissions("Permissions lost", diff.permissions_lost.iter()),
    ];
    all.into_iter()
        .filter(|section| !section.rows.is_empty())
        .collect()
}

fn document(heading: String, sections: Vec<String>) -> String {
    let body = if sections.is_empty() {
        "Nothing changed in images, modes, watch, CRDs or permissions.\n".into()
    } else {
        sections.join("\n")
    };
    format!("{heading}\n\n{body}")
}

pub fn text(diff: &Diff) -> String {
    let sections = sections(diff).into_iter().map(|section| {
        let rows = std::iter::once(section.columns.map(str::to_uppercase)).chain(section.rows);
        let rows =
            rows.map(|[first, second, third, fourth]| ["|".into(), first, second, third, fourth]);
        format!("{}\n{}", section.title, table(&rows.collect_vec()))
    });
    document(
        inert(&format!("From {} to {}", diff.old, diff.new)),
        sections.collect(),
    )
}

pub fn markdown(diff: &Diff) -> String {
    let sections = sections(diff).into_iter().map(|section| {
        let columns = section
            .columns
            .into_iter()
            .filter(|name| !name.is_empty())
            .collect_vec();
        let mut rows = section.rows.iter().map(|row| {
            format!(
                "| {} |\n",
                row[..columns.len()]
                    .iter()
                    .map(|cell| markdown_text(cell))
                    .join(" | ")
            )
        });
        format!(
            "### {}\n\n| {} |\n|{}\n{}",
            section.title,
            columns.join(" | "),
            " --- |".repeat(columns.len()),
            rows.join("")
        )
    });
    document(
        format!(
            "## From {} to {}",
            markdown_text(&diff.old),
            markdown_text(&diff.new)
        ),
        sections.collect(),
    )
}

pub fn json(diff: &Diff) -> String {
    let mut document = serde_json::json!(diff);
    document["version"] = 1.into();
    format!("{document:#}\n")
}
