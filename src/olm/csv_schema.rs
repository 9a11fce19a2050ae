//! Compares a CSV with the fields and types that OLM decodes it into.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::text::table_rows;
use crate::yaml::{Kind, Node};

type Fields = Vec<(&'static str, &'static str)>;

static STRUCTS: LazyLock<HashMap<&str, Fields>> = LazyLock::new(|| {
    let fields = |list: &'static str| {
        list.split(' ')
            .filter_map(|field| field.split_once(':'))
            .collect()
    };
    table_rows(include_str!("../data/csv-fields.tsv"))
        .map(|row| (row[0], fields(row[1])))
        .collect()
});

pub enum Flaw {
    WrongType(Kind),
    /// With the fields that could stand in its place.
    Unknown(&'static [(&'static str, &'static str)]),
    WrongCase(&'static str),
}

pub struct Mismatch<'a> {
    pub field: &'a str,
    pub node: Node<'a>,
    pub parent: Node<'a>,
    pub flaw: Flaw,
}

pub fn mismatches(csv: Node<'_>) -> Vec<Mismatch<'_>> {
    let mut found = Vec::new();
    visit("", csv, csv, "Root", &mut found);
    found
}

fn visit<'a>(
    field: &'a str,
    node: Node<'a>,
    parent: Node<'a>,
    type_name: &str,
    found: &mut Vec<Mismatch<'a>>,
) {
    let expected = match type_name {
        "any" => return,
        "string" => Kind::String,
        "integer" => Kind::Number,
        "boolean" => Kind::Bool,
        _ if type_name.starts_with("[]") => Kind::List,
        _ => Kind::Map,
    };
    if node.exists() && node.kind() != expected {
        found.push(Mismatch {
            field,
            node,
            parent,
            flaw: Flaw::WrongType(expected),
        });
    } else if let Some(item_type) = type_name.strip_prefix("[]") {
        node.items()
            .for_each(|item| visit(field, item, node, item_type, found));
    } else if let Some(value_type) = type_name.strip_prefix("{}") {
        node.entries()
            .for_each(|(key, value)| visit(key, value, node, value_type, found));
    } else if expected == Kind::Map {
        let fields = &STRUCTS[type_name];
        for (key, value) in node.entries() {
            let mut add = |flaw| {
                found.push(Mismatch {
                    field: key,
                    node: value,
                    parent: node,
                    flaw,
                })
            };
            let Some((name, field_type)) = fields
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(key))
            else {
                add(Flaw::Unknown(fields));
                continue;
            };
            if *name != key {
                add(Flaw::WrongCase(name));
            }
            visit(key, value, node, field_type, found);
        }
    }
}
