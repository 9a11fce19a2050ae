//! Walks a v1 CRD's schema for what the API server refuses. CEL rules are not compiled.

use foldhash::HashSet;
use parking_lot::Mutex;

use super::flaw::Flaw;
use super::{defaults, junctors, keywords, resource_fields};
use crate::kube::{Cause, Fault};
use crate::yaml::{Kind, Node};

/// A smaller schema is quicker to check again than to look up.
const LEAST_BYTES_REMEMBERED: usize = 1024;

/// A schema that is wrong throughout would otherwise give thousands.
const MOST_FAULTS: usize = 20;

/// Remembers the schemas that it found sound, since a package's versions share most of theirs. It
/// must not outlive their files.
#[derive(Default)]
pub struct Validator {
    /// By [`Node::address`].
    sound: Mutex<HashSet<usize>>,
}

impl Validator {
    /// `has_status` says that the version has the status subresource. Each fault's `problem` is a
    /// sentence in which "it" is the CRD.
    pub fn faults<'a>(&self, root: Node<'a>, has_status: bool) -> Vec<Fault<'a>> {
        let mut walk = Walk {
            validator: self,
            path: Vec::new(),
            is_in_map: false,
            faults: Vec::new(),
        };
        let mut flaws = Vec::new();
        resource_fields::check_root(root, has_status, &mut flaws);
        junctors::check_root_is_complete(root, &mut flaws);
        walk.record(flaws);
        walk.visit(root);
        walk.faults
    }
}

struct Walk<'v, 'a> {
    validator: &'v Validator,
    /// The steps to the field at hand, such as `spec`, `ports` and `[]`.
    path: Vec<&'a str>,
    /// It lies under `additionalProperties`, where the API server does not look at defaults.
    is_in_map: bool,
    faults: Vec<Fault<'a>>,
}

impl<'a> Walk<'_, 'a> {
    fn visit(&mut self, schema: Node<'a>) {
        let is_large = schema.extent().text().len() >= LEAST_BYTES_REMEMBERED;
        let is_known = is_large && self.validator.sound.lock().contains(&schema.address());
        if is_known || self.faults.len() >= MOST_FAULTS {
            return;
        }
        let count = self.faults.len();
        let mut flaws = Vec::new();
        let children = keywords::check(schema, &mut flaws);
        if flaws.is_empty() && children.has_default && !self.is_in_map {
            flaws.extend(defaults::flaw(schema));
        }
        self.record(flaws);

        for (name, property) in children.properties.into_iter().flat_map(Node::entries) {
            self.visit_child(name, property);
        }
        if let Some(items) = children.items.filter(|items| items.kind() == Kind::Map) {
            self.visit_child("[]", items);
        }
        if let Some(values) = children.values.filter(|values| values.kind() == Kind::Map) {
            let was_in_map = std::mem::replace(&mut self.is_in_map, true);
            self.visit_child("*", values);
            self.is_in_map = was_in_map;
        }
        if is_large && !self.is_in_map && self.faults.len() == count {
            self.validator.sound.lock().insert(schema.address());
        }
    }

    fn visit_child(&mut self, step: &'a str, schema: Node<'a>) {
        self.path.push(step);
        self.visit(schema);
        self.path.pop();
    }

    fn record(&mut self, flaws: Vec<Flaw<'a>>) {
        // One slip in a field often breaks several of the server's rules.
        let Some(flaw) = flaws.into_iter().next() else {
            return;
        };
        let path = self.path.join(".").replace(".[]", "[]");
        let problem = if path.is_empty() {
            format!("the root of its schema {}", flaw.problem)
        } else {
            format!("in its schema, `{path}` {}", flaw.problem)
        };
        let cause = Cause::of(flaw.cause, &[&path]);
        self.faults
            .push(Fault::new(cause, flaw.at, problem, flaw.cure));
    }
}
