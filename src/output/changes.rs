//! The output of `olmscan diff`.

use itertools::Itertools;

use crate::diff::{Change, Diff, Permission};
use crate::platform::resources;
use crate::text::{inert, markdown_text, table};

const NO_CHANGES: &str =
    "Nothing changed in images, install modes, watched namespaces, CRDs or permissions.\n";

const UNCERTAIN_GAIN: &str = "
A gain that is marked uncertain may be none: the old release binds the account to a role whose
rules olmscan does not know.
";
const UNCERTAIN_LOSS: &str = "
A loss that is marked uncertain may be none: the new release binds the account to a role whose
rules olmscan does not know.
";

pub fn text(diff: &Diff) -> String {
    let heading = inert(&format!("From {} to {}", diff.old, diff.new));
    document(&heading, diff, Style::Text)
}

pub fn markdown(diff: &Diff) -> String {
    let old = markdown_text(&diff.old);
    let new = markdown_text(&diff.new);
    document(&format!("## From {old} to {new}"), diff, Style::Markdown)
}

/// Fields are only ever added, so the version stays at 1.
pub fn json(diff: &Diff) -> String {
    let mut document = serde_json::json!(diff);
    document["version"] = 1.into();
    crate::text::json::to_string_pretty(&document) + "\n"
}

/// The formats that are for people.
#[derive(Clone, Copy)]
enum Style {
    Text,
    Markdown,
}

fn document(heading: &str, diff: &Diff, style: Style) -> String {
    let gained = diff.permissions_gained.iter();
    let sensitive = gained.clone().filter(|permission| permission.sensitive);
    let ordinary = gained.filter(|permission| !permission.sensitive);

    // What a reviewer must not miss comes first, and the long lists come last.
    let mut sections = Sections::new(style);
    sections.add_permissions("Sensitive permissions gained", sensitive);
    sections.add_changes("Images", &diff.images);
    sections.add_changes("Install modes", &diff.install_modes);
    sections.add_changes("Watched namespaces", &diff.watch);
    sections.add_changes("CRD versions", &diff.crd_versions);
    sections.add_sentences("Schema changes that may break objects", &diff.schemas);
    sections.add_permissions("Permissions gained", ordinary);
    sections.add_permissions("Permissions lost", &diff.permissions_lost);

    if sections.rendered.is_empty() {
        return format!("{heading}\n\n{NO_CHANGES}");
    }
    let mut document = format!("{heading}\n\n{}", sections.rendered.join("\n"));
    if any_uncertain(&diff.permissions_gained) {
        document += UNCERTAIN_GAIN;
    }
    if any_uncertain(&diff.permissions_lost) {
        document += UNCERTAIN_LOSS;
    }
    document
}

fn any_uncertain(permissions: &[Permission]) -> bool {
    permissions.iter().any(|permission| permission.uncertain)
}

/// The titled tables of a document. One with no rows is left out.
struct Sections {
    style: Style,
    rendered: Vec<String>,
}

impl Sections {
    fn new(style: Style) -> Self {
        Self {
            style,
            rendered: Vec::new(),
        }
    }

    fn add_changes(&mut self, title: &str, changes: &[Change]) {
        let rows = changes.iter().map(change_row).collect();
        self.add(title, ["Name", "Old", "New"], rows);
    }

    fn add_permissions<'a>(
        &mut self,
        title: &str,
        permissions: impl IntoIterator<Item = &'a Permission>,
    ) {
        let rows = permissions.into_iter().map(permission_row).collect();
        self.add(title, ["Resource", "Verbs", "Account", "Where"], rows);
    }

    fn add_sentences(&mut self, title: &str, sentences: &[String]) {
        let rows = sentences.iter().map(|text| [text.clone()]).collect();
        self.add(title, ["Change"], rows);
    }

    fn add<const N: usize>(&mut self, title: &str, columns: [&str; N], rows: Vec<[String; N]>) {
        if rows.is_empty() {
            return;
        }
        self.rendered.push(match self.style {
            Style::Text => format!("{title}\n{}", text_table(columns, rows)),
            Style::Markdown => format!("### {title}\n\n{}", markdown_table(columns, &rows)),
        });
    }
}

fn change_row(change: &Change) -> [String; 3] {
    const ABSENT: &str = "-";
    [
        change.name.clone(),
        change.old.as_deref().unwrap_or(ABSENT).to_owned(),
        change.new.as_deref().unwrap_or(ABSENT).to_owned(),
    ]
}

fn permission_row(permission: &Permission) -> [String; 4] {
    let mut resource = resources::qualified(&permission.group, &permission.resource);
    if !permission.name.is_empty() {
        resource += &format!(" {}", permission.name);
    }
    let mut scope = permission.scope.clone();
    if !permission.modes.is_empty() {
        scope += &format!(" ({})", permission.modes.iter().join(", "));
    }
    let mut verbs = permission.verbs.join(", ");
    if permission.uncertain {
        verbs += " (uncertain)";
    }
    [resource, verbs, permission.account.clone(), scope]
}

fn text_table<const N: usize>(columns: [&str; N], mut rows: Vec<[String; N]>) -> String {
    rows.insert(0, columns.map(str::to_uppercase));
    // The bar keeps a name from starting a line, where GitHub Actions would obey a `::` in it.
    table(&rows)
        .lines()
        .map(|line| format!("|  {line}\n"))
        .collect()
}

fn markdown_table<const N: usize>(columns: [&str; N], rows: &[[String; N]]) -> String {
    let mut text = format!("| {} |\n", columns.join(" | "));
    text += &format!("| {} |\n", ["---"; N].join(" | "));
    for row in rows {
        let cells = row.iter().map(|cell| markdown_text(cell)).join(" | ");
        text += &format!("| {cells} |\n");
    }
    text
}
