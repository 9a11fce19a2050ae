//! What makes a dependency or a property unusable.

use super::VersionRange;
use crate::kube::{Cause, Fault};
use crate::yaml::{Kind, Node};

const CONSTRAINT_BYTES: usize = 128 * 1024;
const API_FIELDS: &[&str] = &["group", "version", "kind"];

pub fn dependency_fault(entry: Node<'_>) -> Option<Fault<'_>> {
    let (kind, value) = (entry.get("type"), entry.get("value"));
    match kind.text() {
        "olm.gvk" => lacks(kind, value, API_FIELDS),
        "olm.package" => lacks(kind, value, &["packageName", "version"])
            .or_else(|| bad_range(value.get("version"))),
        "olm.label" => lacks(kind, value, &["label"]),
        "olm.constraint" => bad_constraint(kind, value),
        other => Some(fault(
            Cause::of("dependency-type-unknown", &[other]),
            kind,
            format!("`{other}` is not a type of dependency"),
        )),
    }
}

pub fn property_fault(entry: Node<'_>) -> Option<Fault<'_>> {
    let (kind, value) = (entry.get("type"), entry.get("value"));
    match kind.text() {
        "" => Some(fault(
            Cause::new("property-without-type"),
            kind,
            "a property has no type",
        )),
        name if !value.exists() => Some(fault(
            Cause::of("property-without-value", &[name]),
            kind,
            format!("the property `{name}` has no value"),
        )),
        "olm.gvk" | "olm.gvk.required" => lacks(kind, value, &API_FIELDS[1..]),
        "olm.package" => lacks(kind, value, &["packageName", "version"]),
        "olm.package.required" => lacks(kind, value, &["packageName", "versionRange"])
            .or_else(|| bad_range(value.get("versionRange"))),
        "olm.bundle.object" => lacks(kind, value, &["data"]),
        "olm.csv.metadata" if value.kind() != Kind::Map => Some(fault(
            Cause::new("property-metadata-not-map"),
            value,
            "`olm.csv.metadata` is not a map",
        )),
        "olm.constraint" => bad_constraint(kind, value),
        _ => None,
    }
}

fn lacks<'a>(kind: Node, value: Node<'a>, fields: &[&str]) -> Option<Fault<'a>> {
    let field = fields.iter().find(|field| {
        value.get(field).text().is_empty() || value.get(field).kind() != Kind::String
    })?;
    Some(fault(
        Cause::of("property-field-absent", &[kind.text(), field]),
        value.get(field),
        format!("an `{}` has no text in `{field}`", kind.text()),
    ))
}

fn bad_range(node: Node<'_>) -> Option<Fault<'_>> {
    let error = VersionRange::parse(node.text()).err()?;
    let problem = format!("a version range cannot be read: {error}");
    Some(fault(error.cause, node, problem))
}

fn bad_constraint<'a>(kind: Node, value: Node<'a>) -> Option<Fault<'a>> {
    if value.extent().text().len() > CONSTRAINT_BYTES {
        return Some(fault(
            Cause::new("constraint-too-large"),
            value,
            "a constraint is over 128 KiB",
        ));
    }
    let form = ["cel", "package", "gvk", "all", "any", "not"]
        .into_iter()
        .find(|form| value.get(form).exists());
    match form.map(|form| (form, value.get(form))) {
        None => Some(fault(
            Cause::new("constraint-empty"),
            value,
            "a constraint has none of cel, package, gvk, all, any and not",
        )),
        Some(("cel", cel)) => lacks(kind, cel, &["rule"]),
        Some(("gvk", api)) => lacks(kind, api, API_FIELDS),
        Some(("package", package)) => bad_range(package.get("versionRange")),
        Some((_, compound)) => compound
            .get("constraints")
            .items()
            .find_map(|inner| bad_constraint(kind, inner)),
    }
}

fn fault<'a>(cause: Cause, at: Node<'a>, problem: impl Into<String>) -> Fault<'a> {
    Fault::new(cause, at, problem, "correct the entry")
}
