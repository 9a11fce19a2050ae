//! Aliases, and the limits on what they may stand for.
//!
//! An alias only repeats its anchor's index, so it costs the tree nothing. But whatever walks the
//! tree, or copies text out of it, pays for every use, and a small file can hold very many.

use std::ops::{AddAssign, Range};

use super::{Builder, NO_ANCHOR};
use crate::limits;
use crate::yaml::Problem;

/// How much some nodes would be if each alias in them were written out.
#[derive(Clone, Copy, Default)]
pub struct Size {
    nodes: u64,
    /// The bytes of their scalars, keys included.
    bytes: u64,
}

impl Size {
    pub fn of_one_node(bytes: usize) -> Self {
        Self {
            nodes: 1,
            bytes: bytes as u64,
        }
    }
}

impl AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        self.nodes += other.nodes;
        self.bytes += other.bytes;
    }
}

impl Builder<'_> {
    pub(super) fn attach_alias(
        &mut self,
        anchor: usize,
        span: Range<usize>,
    ) -> Result<(), Problem> {
        // The parser refuses an unknown anchor, so one that is missing here is still open.
        let Some(&target) = self.anchors.get(&anchor) else {
            let cause = "an alias refers to the node that holds it";
            return Err(Problem::new(span.start, cause));
        };
        self.tree.has_aliases = true;
        self.aliased += target.size;
        self.check_aliased_size(span.start)?;
        self.check_depth(target.depth, span.start)?;
        self.advance(span)?;
        self.attach(target, NO_ANCHOR);
        Ok(())
    }

    fn check_aliased_size(&self, offset: usize) -> Result<(), Problem> {
        let limit = if self.aliased.nodes > limits::ALIAS_NODES {
            format!("{} nodes", limits::ALIAS_NODES)
        } else if self.aliased.bytes > limits::EXPANSION_BYTES {
            format!("{} MiB", limits::EXPANSION_BYTES / limits::MIB)
        } else {
            return Ok(());
        };
        let cause = format!("aliases expand past the limit of {limit}");
        Err(Problem::new(offset, cause))
    }
}
