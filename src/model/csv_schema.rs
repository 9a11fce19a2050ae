//! Compares a CSV with the fields and types that OLM decodes it into.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::table_rows;
use crate::yaml::{Kind, Node};

type Fields = Vec<(&'static str, &'static str)>;

static STRUCTS: LazyLock<HashMap<&str, Fields>> = LazyLock::new(|| {
    let fields = |list: &'static str| list.split(' ').filter_map(|field| field.split_once(':')).collect();
    table_rows(include_str!("../data/csv-fields.tsv")).map(|row| (row[0], fields(row[1]))).collect()
});

pub struct WrongType<'a> {
    pub field: &'a str,
    pub node: Node<'a>,
    pub expected: Kind,
}

pub fn wrong_types(csv: Node<'_>) -> Vec<WrongType<'_>> {
    let mut found = Vec::new();
    visit("", csv, "Root", &mut found);
    found
}

fn visit<'a>(field: &'a str, node: Node<'a>, type_name: &str, found: &mut Vec<WrongType<'a>>) {
    let expected = match type_name {
        "any" => return,
        "string" => Kind::String,
        "integer" => Kind::Number,
        "boolean" => Kind::Bool,
        _ if type_name.starts_with("[]") => Kind::List,
        _ => Kind::Map,
    };
    if node.exists() && node.kind() != expected {
        found.push(WrongType { field, node, expected });
    } else if let Some(item_type) = type_name.strip_prefix("[]") {
        node.items().for_each(|item| visit(field, item, item_type, found));
    } else if let Some(value_type) = type_name.strip_prefix("{}") {
        node.entries().for_each(|(key, value)| visit(key, value, value_type, found));
    } else if expected == Kind::Map {
        let fields = &STRUCTS[type_name];
        for (key, value) in node.entries() {
            if let Some((_, field_type)) = fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)) {
                visit(key, value, field_type, found);
            }
        }
    }
}
