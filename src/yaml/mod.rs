//! Located trees: YAML and JSON as OLM's decoder reads them, with the place of every node.

mod builder;
mod change;
mod dialect;
mod edit;
mod emit;
mod file;
mod node;
mod outline;
mod pool;
mod reuse;
mod route;
mod tree;

pub use change::Change;
pub use emit::{block, scalar};
pub use file::File;
pub use node::Node;
pub use pool::FilePool;
pub use route::Route;
pub use tree::Kind;

/// Why a file could not be read, and where.
#[derive(Clone, Debug)]
pub struct Problem {
    pub offset: usize,
    pub cause: String,
}

impl Problem {
    fn new(offset: usize, cause: impl Into<String>) -> Self {
        Self {
            offset,
            cause: cause.into(),
        }
    }
}

/// Whether a file's name says that it is YAML or JSON.
pub fn is_manifest_name(name: &str) -> bool {
    let Some((_, ending)) = name.rsplit_once('.') else {
        return false;
    };
    ["yaml", "yml", "json"]
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
}

#[cfg(test)]
mod tests;
