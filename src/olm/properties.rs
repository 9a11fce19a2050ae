//! A bundle's properties and dependencies, and what makes one unusable.
//!
//! Each is a map with a `type` and a `value`. The type decides which fields the value must have.

use super::VersionRange;
use crate::kube::{Cause, Fault};
use crate::yaml::{Kind, Node};

/// `maxConstraintSize` in `pkg/constraints` of operator-framework/api.
const MAX_CONSTRAINT_KIB: usize = 128;

/// The types of property by which a bundle depends on others.
pub const REQUIREMENT_TYPES: [&str; 3] =
    ["olm.constraint", "olm.gvk.required", "olm.package.required"];

/// The types whose values opm or OLM reads.
const READ_TYPES: &[&str] = &[
    "olm.bundle.object",
    "olm.constraint",
    "olm.csv.metadata",
    "olm.gvk",
    "olm.gvk.required",
    "olm.package",
    "olm.package.required",
];

/// The values of an `olm.bundle`'s properties of one type.
pub fn values_of_type<'a>(
    entry: Node<'a>,
    kind: &'static str,
) -> impl Iterator<Item = Node<'a>> + use<'a> {
    entry
        .get("properties")
        .items()
        .filter(move |property| property.get("type").text() == kind)
        .map(|property| property.get("value"))
}

/// The first thing that is wrong with an entry of `dependencies.yaml`.
pub fn dependency_fault(entry: Node<'_>) -> Option<Fault<'_>> {
    let type_node = entry.get("type");
    let kind = type_node.text();
    let value = entry.get("value");
    match kind {
        "olm.gvk" => absent_field(kind, value, &["group", "version", "kind"]),
        "olm.package" => absent_field(kind, value, &["packageName", "version"])
            .or_else(|| range_fault(value.get("version"))),
        "olm.label" => absent_field(kind, value, &["label"]),
        "olm.constraint" => constraint_fault(kind, value),
        _ => Some(fault(
            Cause::of("dependency-type-unknown", &[kind]),
            type_node,
            format!("`{kind}` is not a type of dependency"),
        )),
    }
}

/// The first thing that is wrong with a property. Unlike a dependency, it may be of any type.
pub fn property_fault(entry: Node<'_>) -> Option<Fault<'_>> {
    let type_node = entry.get("type");
    let kind = type_node.text();
    if kind.is_empty() {
        let cause = Cause::new("property-without-type");
        return Some(fault(cause, type_node, "a property has no type"));
    }
    let value = entry.get("value");
    // opm stores any other type's value unread, and an absent one as null.
    if !value.exists() && READ_TYPES.contains(&kind) {
        return Some(no_value(type_node));
    }
    match kind {
        // `group` is not asked for, since that of Kubernetes' core API is empty.
        "olm.gvk" | "olm.gvk.required" => absent_field(kind, value, &["version", "kind"]),
        "olm.package" => absent_field(kind, value, &["packageName", "version"]),
        "olm.package.required" => absent_field(kind, value, &["packageName", "versionRange"])
            .or_else(|| range_fault(value.get("versionRange"))),
        "olm.bundle.object" => absent_field(kind, value, &["data"]),
        "olm.csv.metadata" if value.kind() != Kind::Map => Some(fault(
            Cause::new("property-metadata-not-map"),
            value,
            "`olm.csv.metadata` is not a map",
        )),
        "olm.constraint" => constraint_fault(kind, value),
        _ => None,
    }
}

/// In a catalog, every property needs the key `value`, though it may be null.
pub fn absent_value_fault(entry: Node<'_>) -> Option<Fault<'_>> {
    (!has_value_key(entry)).then(|| no_value(entry.get("type")))
}

fn has_value_key(entry: Node) -> bool {
    let mut entries = entry.entries();
    entries.any(|(key, _)| key.eq_ignore_ascii_case("value"))
}

fn no_value(type_node: Node<'_>) -> Fault<'_> {
    let kind = type_node.text();
    fault(
        Cause::of("property-without-value", &[kind]),
        type_node,
        format!("the property `{kind}` has no value"),
    )
}

/// What comes of a malformed property.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Harm {
    /// opm cannot decode it.
    Refused,
    /// opm passes it on, and OLM's resolver fails on it or finds nothing that meets it.
    Unresolvable,
    Ignored,
}

impl Harm {
    pub fn of(entry: Node, fault: &Fault) -> Self {
        let is_mistyped = fault.at.exists() && fault.at.kind() != Kind::String;
        match entry.get("type").text() {
            "olm.constraint" => Self::Unresolvable,
            "olm.package" | "olm.csv.metadata" => Self::Refused,
            _ if is_mistyped => Self::Refused,
            "olm.gvk.required" | "olm.package.required" => Self::Unresolvable,
            _ => Self::Ignored,
        }
    }
}

/// A fault for the first of `fields` that holds no text. `kind` is the entry's type.
fn absent_field<'a>(kind: &str, value: Node<'a>, fields: &[&str]) -> Option<Fault<'a>> {
    for field in fields {
        let node = value.get(field);
        if node.kind() != Kind::String || node.text().is_empty() {
            return Some(fault(
                Cause::of("property-field-absent", &[kind, field]),
                node,
                format!("an `{kind}` has no text in `{field}`"),
            ));
        }
    }
    None
}

fn range_fault(range: Node<'_>) -> Option<Fault<'_>> {
    let error = VersionRange::parse(range.text()).err()?;
    let problem = format!("a version range cannot be read: {error}");
    Some(fault(error.cause, range, problem))
}

fn constraint_fault<'a>(kind: &str, constraint: Node<'a>) -> Option<Fault<'a>> {
    if constraint.extent().text().len() > MAX_CONSTRAINT_KIB * 1024 {
        return Some(fault(
            Cause::new("constraint-too-large"),
            constraint,
            format!("a constraint is over {MAX_CONSTRAINT_KIB} KiB"),
        ));
    }
    if let Some(cel) = constraint.get("cel").existing() {
        return absent_field(kind, cel, &["rule"]);
    }
    if let Some(package) = constraint.get("package").existing() {
        return range_fault(package.get("versionRange"));
    }
    if let Some(api) = constraint.get("gvk").existing() {
        return absent_field(kind, api, &["group", "version", "kind"]);
    }
    for operator in ["all", "any", "not"] {
        if let Some(compound) = constraint.get(operator).existing() {
            let mut operands = compound.get("constraints").items();
            return operands.find_map(|operand| constraint_fault(kind, operand));
        }
    }
    Some(fault(
        Cause::new("constraint-empty"),
        constraint,
        "a constraint has none of `cel`, `package`, `gvk`, `all`, `any` and `not`",
    ))
}

fn fault<'a>(cause: Cause, at: Node<'a>, problem: impl Into<String>) -> Fault<'a> {
    Fault::new(cause, at, problem, "correct the entry")
}
