//! Names a value by the keys that lead to it, so that it can be found again in another parse.

use super::{File, Node};

#[derive(Clone, Debug)]
pub struct Route {
    /// Among the file's documents that are not empty.
    pub(super) document: usize,
    pub(super) steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    Key(String),
    Index(usize),
    /// The first item of a list that is a map with this entry. It stays right when the list grows.
    ItemWith {
        key: String,
        value: String,
    },
}

/// How far a route leads in one file.
pub(super) struct Arrival<'a, 'r> {
    /// The last value on the way that exists.
    pub node: Node<'a>,
    /// The way to `node`, by indexes and by keys as they are spelt there.
    pub taken: Vec<Step>,
    pub left: &'r [Step],
}

impl Route {
    /// `None` for an absent node.
    pub fn to(target: Node) -> Option<Self> {
        for (document, root) in target.file.documents().enumerate() {
            let mut steps = Vec::new();
            if search(root, target, &mut steps) {
                return Some(Self { document, steps });
            }
        }
        None
    }

    /// Goes on to a key, which need not exist yet.
    #[must_use]
    pub fn key(mut self, key: &str) -> Self {
        self.steps.push(Step::Key(key.to_owned()));
        self
    }

    /// Goes on to the item whose `key` is `value`, which need not exist yet.
    #[must_use]
    pub fn item_with(mut self, key: &str, value: &str) -> Self {
        self.steps.push(Step::ItemWith {
            key: key.to_owned(),
            value: value.to_owned(),
        });
        self
    }

    pub fn find<'a>(&self, file: &'a File) -> Option<Node<'a>> {
        let arrival = self.follow(file)?;
        arrival.left.is_empty().then_some(arrival.node)
    }

    pub(super) fn follow<'a>(&self, file: &'a File) -> Option<Arrival<'a, '_>> {
        let mut node = file.documents().nth(self.document)?;
        let mut taken = Vec::new();
        for step in &self.steps {
            let Some((exact, child)) = step.take(node) else {
                break;
            };
            taken.push(exact);
            node = child;
        }
        Some(Arrival {
            node,
            left: &self.steps[taken.len()..],
            taken,
        })
    }
}

impl Step {
    /// The child that it leads to, with the step that names just that child.
    fn take<'a>(&self, parent: Node<'a>) -> Option<(Step, Node<'a>)> {
        match self {
            Self::Key(key) => {
                let exact = parent.entries().rfind(|(name, _)| name == key);
                let (name, child) = exact.or_else(|| {
                    parent
                        .entries()
                        .rfind(|(name, _)| name.eq_ignore_ascii_case(key))
                })?;
                Some((Self::Key(name.to_owned()), child.existing()?))
            }
            Self::Index(index) => Some((self.clone(), parent.items().nth(*index)?)),
            Self::ItemWith { key, value } => {
                let (index, child) = parent
                    .items()
                    .enumerate()
                    .find(|(_, item)| item.get(key).text() == value)?;
                Some((Self::Index(index), child))
            }
        }
    }
}

/// Whether `target` is `node` or lies below it. If so, `steps` has gained the way there.
fn search(node: Node, target: Node, steps: &mut Vec<Step>) -> bool {
    if node.is_same(target) {
        return true;
    }
    // An alias stands for text that lies elsewhere.
    let may_hold_target = node.file.has_aliases()
        || (node.extent().start..=node.extent().end).contains(&target.extent().start);
    if !may_hold_target {
        return false;
    }
    let entries = node
        .entries()
        .map(|(key, value)| (Step::Key(key.to_owned()), value));
    let items = node
        .items()
        .enumerate()
        .map(|(index, item)| (Step::Index(index), item));
    for (step, child) in entries.chain(items) {
        steps.push(step);
        if search(child, target, steps) {
            return true;
        }
        steps.pop();
    }
    false
}
