//! Scalars: their type, their place and their value.

use std::ops::Range;

use granit_parser::ScalarStyle;

use super::Builder;
use crate::yaml::tree::Content;
use crate::yaml::{Kind, Problem, dialect};

impl Builder<'_> {
    /// Adds a scalar's slot to the tree, and returns its index.
    pub(super) fn push_scalar(
        &mut self,
        value: &str,
        style: ScalarStyle,
        has_string_tag: bool,
        mut span: Range<usize>,
    ) -> Result<u32, Problem> {
        let mut kind = Kind::String;
        match style {
            ScalarStyle::Plain { implicit: true, .. } => {
                return Ok(self.push_omitted_value(has_string_tag));
            }
            ScalarStyle::Plain { .. } => {
                if self.in_flow() {
                    dialect::check_plain_in_flow(value, span.start)?;
                }
                if !has_string_tag {
                    kind = dialect::plain_kind(value);
                }
            }
            ScalarStyle::DoubleQuoted { .. } if !self.is_json => {
                dialect::check_escapes(self.source(&span), span.start)?;
            }
            ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. } => {
                span = self.block_scalar_span(value, span);
            }
            _ => {}
        }
        self.advance(span.clone())?;
        Ok(self.push_value(kind, value, span))
    }

    fn source(&self, span: &Range<usize>) -> &str {
        self.text.get(span.clone()).unwrap_or("")
    }

    /// The value in `key:` has no text, so it is placed at the end of the token before it.
    fn push_omitted_value(&mut self, has_string_tag: bool) -> u32 {
        let kind = if has_string_tag {
            Kind::String
        } else {
            Kind::Null
        };
        self.push_slot(kind, self.last_end..self.last_end, Content::Text, 0..0)
    }

    /// The parser's span for a `|` or `>` scalar runs on to whatever follows, so it is cut back.
    fn block_scalar_span(&self, value: &str, span: Range<usize>) -> Range<usize> {
        if value.trim_matches('\n').is_empty() {
            return self.last_end..self.last_end;
        }
        let written = self.source(&span).trim_end_matches([' ', '\r', '\n']);
        span.start..span.start + written.len()
    }

    /// Most values are spelt exactly as their source, and so need no copy.
    fn push_value(&mut self, kind: Kind, value: &str, span: Range<usize>) -> u32 {
        if self.source(&span) == value {
            return self.push_slot(kind, span.clone(), Content::Text, span);
        }
        let start = self.tree.unescaped.len();
        self.tree.unescaped.push_str(value);
        self.push_slot(kind, span, Content::Unescaped, start..start + value.len())
    }
}
