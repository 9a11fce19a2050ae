//! An intended change to a file's tree, and the one check that lets an edit through: parsed again,
//! the file is the old tree with exactly that change.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use regex::Regex;
use serde_json::{Value, json};

use super::edit::{self, Edit};
use super::route::{Arrival, Step};
use super::{File, Node, Route};

#[derive(Clone, Debug)]
pub struct Change {
    route: Route,
    action: Action,
}

#[derive(Clone, Debug)]
enum Action {
    Replace {
        old: Value,
        new: Value,
    },
    /// Puts the items that a list lacks at its start. What the route lacks is created.
    Prepend(Vec<Value>),
}

/// The text edits for a change, and what the value that they touch must then be.
struct Attempt {
    edits: Option<Vec<Edit>>,
    wanted: Value,
}

impl Change {
    /// `None` for an absent node.
    pub fn replace(node: Node, new: Value) -> Option<Self> {
        let route = Route::to(node)?;
        let old = route.find(node.file.as_written())?.to_json();
        Some(Self {
            route,
            action: Action::Replace { old, new },
        })
    }

    pub fn prepend(list: Route, items: Vec<Value>) -> Self {
        Self {
            route: list,
            action: Action::Prepend(items),
        }
    }

    /// Whether it moves a list's items, and so must follow the changes that name one by its index.
    pub fn shifts_items(&self) -> bool {
        matches!(self.action, Action::Prepend(_))
    }

    /// The file with this change made, and no other.
    pub fn apply(&self, file: &File) -> Result<File> {
        let arrival = self.route.follow(file).context("its document is gone")?;
        let Attempt { edits, wanted } = self.attempt(&arrival)?;
        let edits = edits.context("the YAML there is in a form that cannot be edited")?;
        for edit in &edits {
            ensure_nothing_is_lost(file, edit, &edits)?;
        }
        let edited = File::new(
            file.path.clone(),
            edit::apply(file.text(), &edits).as_bytes(),
        );
        let mut expected = file.documents().map(Node::to_json).collect_vec();
        *value_at(&mut expected[self.route.document], &arrival.taken) = wanted;
        let is_as_intended = edited.problem().is_none()
            && edited.repeats().len() <= file.repeats().len()
            && edited.documents().map(Node::to_json).eq(expected);
        ensure!(
            is_as_intended,
            "the edit would change more than was intended, as when an anchor shares the value"
        );
        Ok(edited)
    }

    fn attempt(&self, arrival: &Arrival) -> Result<Attempt> {
        let node = arrival.node;
        match &self.action {
            Action::Replace { old, new } => {
                ensure!(
                    arrival.left.is_empty() && [old, new].contains(&&node.to_json()),
                    "another fix has changed the same value"
                );
                Ok(Attempt {
                    edits: edit::rewrite(node, new),
                    wanted: new.clone(),
                })
            }
            Action::Prepend(items) => match arrival.left {
                [Step::Key(key), below @ ..] => Ok(add_entry(node, key, wrapped(below, items))),
                left => Ok(add_items(node, wrapped(left, items))),
            },
        }
    }
}

/// A list of `items`, inside all that `steps` lead through.
fn wrapped(steps: &[Step], items: &[Value]) -> Value {
    match steps {
        [] => Value::from(items),
        [Step::Key(key), below @ ..] => json!({ key: wrapped(below, items) }),
        [Step::Index(_), below @ ..] => json!([wrapped(below, items)]),
        [Step::ItemWith { key, value }, below @ ..] => {
            let mut item = wrapped(below, items);
            if let Some(entries) = item.as_object_mut() {
                entries.insert(key.clone(), value.as_str().into());
            }
            json!([item])
        }
    }
}

fn add_entry(map: Node, key: &str, value: Value) -> Attempt {
    let edits = edit::set(map, key, key, &value).map(|edit| vec![edit]);
    let mut wanted = map.to_json();
    if let Some(entries) = wanted.as_object_mut() {
        entries.insert(key.to_owned(), value);
    }
    Attempt { edits, wanted }
}

fn add_items(list: Node, items: Value) -> Attempt {
    let old = list.items().map(Node::to_json).collect_vec();
    let items = items.as_array().into_iter().flatten();
    let added = items
        .filter(|item| !old.contains(item))
        .cloned()
        .collect_vec();
    let edits = if added.is_empty() {
        Some(Vec::new())
    } else {
        edit::prepend(list, &added).map(|edit| vec![edit])
    };
    Attempt {
        edits,
        wanted: added.into_iter().chain(old).collect(),
    }
}

/// `steps` must be those that were taken in the tree that `value` was made from.
fn value_at<'v>(mut value: &'v mut Value, steps: &[Step]) -> &'v mut Value {
    for step in steps {
        value = match step {
            Step::Key(key) => &mut value[key],
            Step::Index(index) => &mut value[index],
            Step::ItemWith { .. } => unreachable!("a step that was taken is a key or an index"),
        };
    }
    value
}

/// A tree does not show comments, nor which of its strings are a template's parameters.
fn ensure_nothing_is_lost(file: &File, edit: &Edit, all: &[Edit]) -> Result<()> {
    static COMMENT_OR_PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:^|\s)#[^\r\n]*|\$\{+\w+\}+").expect("the pattern is valid")
    });
    let removed = file.text().get(edit.range.clone()).unwrap_or("");
    for found in COMMENT_OR_PARAMETER.find_iter(removed) {
        let text = found.as_str().trim();
        ensure!(
            all.iter().any(|edit| edit.text.contains(text)),
            "the edit would lose `{text}`"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::yaml::block;

    fn file(text: &str) -> File {
        File::new(String::new(), text.as_bytes())
    }

    fn replaced(text: &str, path: &str, new: Value) -> Result<String> {
        let file = file(text);
        let change = Change::replace(file.root().at(path), new).unwrap();
        Ok(change.apply(&file)?.text().to_owned())
    }

    #[test]
    fn a_value_that_an_anchor_shares_is_left_alone_and_its_neighbour_is_not() {
        let text = "a: &shared old\nb: *shared\nc: old\n";
        assert!(replaced(text, "a", json!("new")).is_err());
        assert!(replaced(text, "b", json!("new")).is_err());
        assert_eq!(
            replaced(text, "c", json!("new")).unwrap(),
            "a: &shared old\nb: *shared\nc: new\n"
        );
    }

    #[test]
    fn no_comment_and_no_parameter_is_lost() {
        for (text, lost) in [
            ("a:\n  b:\n  - x # why\n  - y\n", "# why"),
            ("a:\n  b: ${{LIST}}\n", "${{LIST}}"),
        ] {
            let refusal = replaced(text, "a", json!({"c": "d"}))
                .unwrap_err()
                .to_string();
            assert!(refusal.contains(lost), "{refusal}");
        }
        let text = "a:\n  b: x # why\n  c: d\n";
        assert_eq!(
            replaced(text, "a", json!({"c": "d"})).unwrap(),
            "a:\n  # why\n  c: d\n"
        );
    }

    #[test]
    fn items_that_are_added_one_by_one_share_what_the_first_created() {
        let mut file = file("spec:\n  last: 1\n");
        let list = Route::to(file.root().get("spec"))
            .unwrap()
            .key("accounts")
            .item_with("name", "a")
            .key("rules");
        for rule in ["one", "two", "one"] {
            file = Change::prepend(list.clone(), vec![json!({"is": rule})])
                .apply(&file)
                .unwrap();
        }
        let accounts = json!([{"name": "a", "rules": [{"is": "two"}, {"is": "one"}]}]);
        assert_eq!(
            file.root().get("spec").to_json(),
            json!({"accounts": accounts, "last": 1})
        );
    }

    fn maps() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            "[a-c]{2}".prop_map(Value::from),
            Just(serde_json::json!(["x", "*"]))
        ];
        let value = leaf.prop_recursive(2, 8, 3, |inner| {
            let map = prop::collection::btree_map("[a-d]", inner, 1..4).prop_map(Value::from_iter);
            prop_oneof![
                map.clone(),
                prop::collection::vec(map, 1..3).prop_map(Value::from)
            ]
        });
        prop::collection::btree_map("[a-d]", value, 1..4).prop_map(Value::from_iter)
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_ordinary_map_is_always_rewritten_and_keeps_what_is_around_it(
            old in maps(),
            wanted in maps(),
            is_flow in any::<bool>(),
            line_end in prop::sample::select(&["\n", "\r\n"][..]),
        ) {
            let body = if is_flow { old.to_string() } else { block(&old, "  ") };
            let text = format!("# above\nmap:\n  {body}\n# below\nlast: 1");
            let edited = replaced(&text.replace('\n', line_end), "map", wanted.clone()).unwrap();
            prop_assert_eq!(file(&edited).root().get("map").to_json(), wanted);
            let lines = edited.split(line_end).collect_vec();
            prop_assert_eq!(&lines[..2], ["# above", "map:"]);
            prop_assert_eq!(&lines[lines.len() - 2..], ["# below", "last: 1"]);
            prop_assert!(lines.iter().all(|line| !line.contains('\n')));
        }
    }
}
