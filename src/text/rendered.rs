//! Traces a line of rendered text back to its template. Helm keeps no such map, so it is a guess.

use super::Span;

/// The template's line with the same text, else with the same key, else its first.
pub fn template_line(span: Span, template: &str) -> usize {
    let rendered = span.line_text().trim();
    let key = rendered.split_inclusive(':').next().unwrap_or(rendered);
    line_starting_with(rendered, span, template)
        .or_else(|| line_starting_with(key, span, template))
        .unwrap_or(1)
}

/// The third rendered line with a prefix is taken to come from the template's third, or its last.
fn line_starting_with(prefix: &str, span: Span, template: &str) -> Option<usize> {
    let has_prefix = |line: &str| line.trim().starts_with(prefix);
    let above = span.source.text().lines().take(span.line_in_text() - 1);
    let earlier = above.filter(|line| has_prefix(line)).count();
    let candidates = template
        .lines()
        .enumerate()
        .filter(|(_, line)| has_prefix(line));
    let (index, _) = candidates.take(earlier + 1).last()?;
    Some(index + 1)
}
