//! Reads the API server's refusals out of logs, and says what would end them.
//!
//! A log is first flattened, which undoes its quoting and folding, and then searched for messages.

mod against;
mod collector;
mod flatten;
mod messages;
#[cfg(test)]
mod tests;
mod text_only;

use std::io::{self, Read};

use serde::Serialize;

use crate::rbac::Request;
use collector::Collector;
use flatten::Flattener;

pub use against::still_missing;
pub use text_only::text_only;

/// How much of a log is read at a time. Any size gives the same result.
const BLOCK_BYTES: usize = 1024 * 1024;

/// What a user was refused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A request that the user made.
    #[default]
    Access,
    /// A permission that the user tried to grant and does not hold.
    Escalation,
}

/// One permission that a log shows a user to lack.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Denial {
    pub kind: Kind,
    pub user: String,
    pub verb: String,
    pub group: String,
    /// With its subresource, as in `pods/log`. If `is_url` is set, a path.
    pub resource: String,
    /// The object of a request, or the `resourceNames` entry of a rule. Empty if there is none.
    pub name: String,
    /// Empty at cluster scope, and for an escalation, whose message names no namespace.
    pub namespace: String,
    /// Roles that the user is bound to and that the server could not find.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_roles: Vec<String>,
    #[serde(skip)]
    pub is_url: bool,
    /// With a target: a likelier cause than a missing rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// With a target: where in it the rule belongs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub add_to: Option<String>,
    /// The permission must be granted across the cluster.
    #[serde(skip)]
    pub is_cluster: bool,
    /// It is an informer's `list`, which a `watch` follows as soon as it succeeds.
    #[serde(skip)]
    pub is_of_informer: bool,
}

impl Denial {
    /// What was refused.
    pub fn request(&self) -> Request<'_> {
        Request {
            verb: &self.verb,
            group: &self.group,
            resource: &self.resource,
            name: &self.name,
            is_url: self.is_url,
        }
    }

    /// What to grant so that neither it nor the request that must follow it is refused.
    pub fn permissions_to_grant(&self) -> impl Iterator<Item = Request<'_>> {
        let refused = self.permission_to_grant();
        let watch = Request {
            verb: "watch",
            ..refused
        };
        std::iter::once(refused).chain(self.is_of_informer.then_some(watch))
    }

    /// What to grant so that it is not refused again.
    pub fn permission_to_grant(&self) -> Request<'_> {
        match self.kind {
            // The object that one request happened to name is no reason to limit the rule to it.
            Kind::Access => Request {
                name: "",
                ..self.request()
            },
            Kind::Escalation => self.request(),
        }
    }
}

/// A refusal that names no user or permission.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Hint {
    pub kind: &'static str,
    /// With `resource` and `name`, the object that was being written, if the log names it.
    pub group: String,
    pub resource: String,
    pub name: String,
    pub message: &'static str,
    pub help: String,
}

/// The distinct refusals in one log, in the order of their first appearance.
#[derive(Default, Serialize)]
pub struct Explanation {
    pub denials: Vec<Denial>,
    pub hints: Vec<Hint>,
    /// There were more distinct denials than the limit.
    pub truncated: bool,
    /// With a target: how many denials it already grants.
    pub granted: usize,
}

impl Explanation {
    /// Searches any bytes at all. Pass a user's file through [`text_only`] first.
    ///
    /// It reads in blocks, so that neither the log's size nor a line's counts toward memory.
    pub fn read(mut log: impl Read) -> io::Result<Self> {
        let mut collector = Collector::default();
        let mut flattener = Flattener::default();
        let mut block = Vec::new();
        // How much of the flattened text has been searched.
        let mut searched = 0;
        while read_block(&mut log, &mut block)? > 0 {
            flattener.push(&block);
            let text = &mut flattener.text;

            // A message that starts near the end may go on in the next block, so it must wait.
            let complete = text.len().saturating_sub(messages::LONGEST_MESSAGE);
            let complete = complete.max(searched);
            messages::find(text, searched..complete, &mut collector);

            // The words that lead up to such a message are kept with it.
            let finished = complete.saturating_sub(messages::LONGEST_LEAD);
            text.drain(..finished);
            searched = complete - finished;
        }
        let text = &flattener.text;
        messages::find(text, searched..text.len(), &mut collector);
        Ok(collector.finish())
    }
}

/// Replaces `block` with the next part of the log, and returns its length.
fn read_block(log: &mut impl Read, block: &mut Vec<u8>) -> io::Result<usize> {
    block.clear();
    log.take(BLOCK_BYTES as u64).read_to_end(block)
}
