//! Most text recurs in every version of a package, so the page's data holds each string once and
//! refers to it by number.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;

use crate::text::inert;

#[derive(Default)]
pub struct Strings {
    /// The first string is number 1.
    numbers: HashMap<String, i64>,
}

impl Strings {
    /// Replaces each string by its number, made negative, since no other value in the data is.
    pub fn intern(&mut self, value: Value) -> Value {
        match value {
            Value::String(text) => {
                let next = self.numbers.len() as i64 + 1;
                let number = *self.numbers.entry(text).or_insert(next);
                Value::from(-number)
            }
            Value::Array(items) => items.into_iter().map(|item| self.intern(item)).collect(),
            Value::Object(map) => map
                .into_iter()
                .map(|(key, value)| (key, self.intern(value)))
                .collect(),
            other => other,
        }
    }

    pub fn in_order(self) -> Value {
        self.numbers
            .into_iter()
            .sorted_by_key(|(_, number)| *number)
            .map(|(text, _)| text.lines().map(inert).join("\n"))
            .collect()
    }
}
