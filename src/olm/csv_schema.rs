//! Compares a CSV with the fields and types that OLM decodes it into.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::text::{closest, table_rows};
use crate::yaml::{Kind, Node};

/// A place where a CSV departs from what OLM knows.
pub struct Mismatch<'a> {
    /// The field's name as it is written. An item of a list goes by the name of the list.
    pub field: &'a str,
    pub node: Node<'a>,
    pub flaw: Flaw<'a>,
}

pub enum Flaw<'a> {
    /// The value should be of this kind. OLM cannot decode the CSV.
    WrongType(Kind),
    /// OLM drops the field.
    Unknown(Siblings<'a>),
    /// OLM reads the field all the same. This is its proper spelling.
    WrongCase(&'static str),
}

/// What stands, and what could stand, beside an unknown field.
pub struct Siblings<'a> {
    parent: Node<'a>,
    known: &'static [Field],
}

impl Siblings<'_> {
    /// The field that `name` most likely misspells, unless that field is set too.
    pub fn misspelt_by(&self, name: &str) -> Option<&'static str> {
        let meant = closest(name, self.known.iter().map(|field| field.name))?;
        if self.parent.get(meant).exists() {
            return None;
        }
        Some(meant)
    }
}

/// In the order of the document.
pub fn mismatches(csv: Node<'_>) -> Vec<Mismatch<'_>> {
    let mut found = Vec::new();
    visit("", csv, &Type::Struct("Root"), &mut found);
    found
}

fn visit<'a>(field: &'a str, node: Node<'a>, expected: &Type, found: &mut Vec<Mismatch<'a>>) {
    // Go decodes a null into any type.
    if !node.exists() {
        return;
    }
    if let Some(kind) = expected.kind()
        && kind != node.kind()
    {
        let flaw = Flaw::WrongType(kind);
        found.push(Mismatch { field, node, flaw });
        return;
    }
    match expected {
        Type::Any | Type::Scalar(_) => {}
        Type::List(item_type) => {
            for item in node.items() {
                visit(field, item, item_type, found);
            }
        }
        Type::Map(value_type) => {
            for (key, value) in node.entries() {
                visit(key, value, value_type, found);
            }
        }
        Type::Struct(name) => visit_fields(node, &STRUCTS[name], found),
    }
}

fn visit_fields<'a>(parent: Node<'a>, known: &'static [Field], found: &mut Vec<Mismatch<'a>>) {
    for (field, node) in parent.entries() {
        let declared = known
            .iter()
            .find(|declared| declared.name.eq_ignore_ascii_case(field));
        let Some(declared) = declared else {
            let flaw = Flaw::Unknown(Siblings { parent, known });
            found.push(Mismatch { field, node, flaw });
            continue;
        };
        if declared.name != field {
            let flaw = Flaw::WrongCase(declared.name);
            found.push(Mismatch { field, node, flaw });
        }
        visit(field, node, &declared.value_type, found);
    }
}

/// The fields of each of the Go structs that make up a CSV, by the struct's name.
static STRUCTS: LazyLock<HashMap<&str, Vec<Field>>> = LazyLock::new(|| {
    let mut structs = HashMap::default();
    for row in table_rows(include_str!("../data/csv-fields.tsv")) {
        let [name, fields] = row.try_into().expect("csv-fields.tsv has two columns");
        structs.insert(name, fields.split(' ').filter_map(Field::parse).collect());
    }
    structs
});

struct Field {
    name: &'static str,
    value_type: Type,
}

impl Field {
    /// Reads `NAME:TYPE`.
    fn parse(text: &'static str) -> Option<Self> {
        let (name, value_type) = text.split_once(':')?;
        let value_type = Type::parse(value_type);
        Some(Self { name, value_type })
    }
}

enum Type {
    Any,
    Scalar(Kind),
    List(Box<Type>),
    /// A map with keys of the author's choice, such as labels.
    Map(Box<Type>),
    /// A key of [`STRUCTS`].
    Struct(&'static str),
}

impl Type {
    fn parse(text: &'static str) -> Self {
        if let Some(item_type) = text.strip_prefix("[]") {
            return Self::List(Box::new(Self::parse(item_type)));
        }
        if let Some(value_type) = text.strip_prefix("{}") {
            return Self::Map(Box::new(Self::parse(value_type)));
        }
        match text {
            "any" => Self::Any,
            "string" => Self::Scalar(Kind::String),
            "integer" => Self::Scalar(Kind::Number),
            "boolean" => Self::Scalar(Kind::Bool),
            name => Self::Struct(name),
        }
    }

    /// The kind of node that a value of this type is written as. `None` if any will do.
    fn kind(&self) -> Option<Kind> {
        match self {
            Self::Any => None,
            Self::Scalar(kind) => Some(*kind),
            Self::List(_) => Some(Kind::List),
            Self::Map(_) | Self::Struct(_) => Some(Kind::Map),
        }
    }
}
