//! Reads the API server's refusals out of logs, and says what would end them.

mod against;
mod flatten;
mod shapes;

use std::collections::HashSet;
use std::io::{self, Read};

use serde::Serialize;

use crate::limits;
use crate::rbac::Request;
use flatten::Flattener;

pub use against::still_missing;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Access,
    /// A permission that the user tried to grant and does not hold.
    Escalation,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Denial {
    pub kind: Kind,
    pub user: String,
    pub verb: String,
    pub group: String,
    pub resource: String,
    pub name: String,
    pub namespace: String,
    /// Roles that the user is bound to and that the server could not find.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_roles: Vec<String>,
    #[serde(skip)]
    pub is_url: bool,
    /// With a target: the likelier cause, and where the grant belongs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub add_to: Option<String>,
    #[serde(skip)]
    pub is_cluster: bool,
}

impl Denial {
    pub fn request(&self) -> Request<'_> {
        Request {
            verb: &self.verb,
            group: &self.group,
            resource: &self.resource,
            name: &self.name,
            is_url: self.is_url,
        }
    }

    /// What to grant. The object that one request happened to name is no reason to limit the rule to it.
    pub fn cure(&self) -> Request<'_> {
        Request {
            name: if self.kind == Kind::Access {
                ""
            } else {
                &self.name
            },
            ..self.request()
        }
    }
}

/// A refusal that RBAC causes, and that names no user or permission.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Hint {
    pub kind: &'static str,
    /// The object that was being written.
    pub group: String,
    pub resource: String,
    pub name: String,
    pub message: &'static str,
    pub help: String,
}

#[derive(Default, Serialize)]
pub struct Explanation {
    pub denials: Vec<Denial>,
    pub hints: Vec<Hint>,
    /// There were more distinct denials than the limit.
    pub truncated: bool,
    /// With a target: how many denials it already grants.
    pub granted: usize,
    #[serde(skip)]
    seen: HashSet<Denial>,
}

impl Explanation {
    /// Reads in blocks, so that neither the log's size nor a line's counts toward memory.
    pub fn read(log: impl Read) -> io::Result<Self> {
        const BLOCK: u64 = 1 << 20;
        let mut log = encoding_rs_io::DecodeReaderBytes::new(log);
        let (mut found, mut flattener) = (Self::default(), Flattener::default());
        let (mut block, mut done) = (Vec::new(), 0);
        loop {
            block.clear();
            let is_last = log.by_ref().take(BLOCK).read_to_end(&mut block)? == 0;
            flattener.push(&block);
            let text = &mut flattener.text;
            let until = if is_last {
                text.len()
            } else {
                text.len().saturating_sub(shapes::LONGEST_MESSAGE).max(done)
            };
            shapes::find(text, done..until, &mut found);
            if is_last {
                return Ok(found);
            }
            done = until
                - text
                    .drain(..until.saturating_sub(shapes::LONGEST_LEAD))
                    .len();
        }
    }

    fn add(&mut self, mut denial: Denial) {
        let roles = std::mem::take(&mut denial.missing_roles);
        // A log may name a new object on every line. Past half the limit such lines fold into one.
        if self.denials.len() >= limits::DENIALS / 2
            && denial.kind == Kind::Access
            && !self.seen.contains(&denial)
        {
            denial.name.clear();
            self.truncated = true;
        }
        if self.denials.len() >= limits::DENIALS {
            self.truncated = true;
        } else if self.seen.insert(denial.clone()) {
            self.denials.push(Denial {
                missing_roles: roles,
                ..denial
            });
        }
    }

    fn add_hint(&mut self, hint: Hint) {
        let is_known = self.hints.iter().any(|known| {
            (known.kind, &known.group, &known.resource) == (hint.kind, &hint.group, &hint.resource)
        });
        if !is_known && self.hints.len() < limits::DENIALS / 100 {
            self.hints.push(hint);
        }
    }
}
