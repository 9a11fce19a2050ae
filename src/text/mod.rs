//! Text: decoding it, places within it, and writing it safely.

mod decode;
mod escape;
pub mod json;
mod line_index;
mod prose;
mod rendered;
mod source;
mod span;
mod spelling;
mod table;

pub use decode::{decode, decode_base64};
pub use escape::{inert, markdown_text};
pub use prose::{and_list, counted, quoted_list};
pub use source::Source;
pub use span::{Position, Span};
pub use spelling::closest;
pub use table::{table, table_rows};
