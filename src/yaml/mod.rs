//! Located trees: YAML and JSON as OLM's decoder reads them, with the place of every node.

mod builder;
mod dialect;
pub mod edit;
mod file;
mod node;
mod outline;
mod pool;
mod reuse;
mod tree;

pub use file::File;
pub use node::Node;
pub use pool::FilePool;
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

/// `text` as a YAML scalar that reads back as the same string.
pub fn scalar(text: &str) -> String {
    let is_bare = text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '/')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-./_:@".contains(c))
        && !text.ends_with(':')
        && dialect::plain_kind(text) == Kind::String;
    if is_bare {
        text.to_owned()
    } else {
        serde_json::Value::from(text).to_string()
    }
}

#[cfg(test)]
mod tests;
