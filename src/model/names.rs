//! The API server's rules for names.

fn is_dns_part(text: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    text.starts_with(is_edge) && text.ends_with(is_edge) && text.chars().all(|c| is_edge(c) || c == '-')
}

pub fn is_dns_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_part)
}

pub fn is_dns_label(text: &str) -> bool {
    text.len() <= 63 && is_dns_part(text)
}

pub fn is_label_value(text: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    let is_word =
        text.starts_with(is_edge) && text.ends_with(is_edge) && text.chars().all(|c| is_edge(c) || "-_.".contains(c));
    text.is_empty() || is_word && text.len() <= 63
}

/// The key of a label or, in lower case, of an annotation.
pub fn is_qualified_name(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').unwrap_or(("none", text));
    is_dns_subdomain(prefix) && !name.is_empty() && is_label_value(name)
}

/// Keys often share a long prefix, which costs time and changes nothing.
fn distance(left: &str, right: &str) -> usize {
    let shared =
        left.floor_char_boundary(left.bytes().zip(right.bytes()).take_while(|(ours, theirs)| ours == theirs).count());
    strsim::osa_distance(&left[shared..], &right[shared..])
}

/// The candidate that `typed` most likely misspells.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_ascii_lowercase();
    let letters = |text: &str| text.bytes().filter(u8::is_ascii).fold(0u32, |set, byte| set | 1 << (byte % 32));
    let allowed = if typed.len() < 8 { 1 } else { 2 };
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(typed.len()) <= allowed)
        // One edit brings in at most one letter, and takes out at most one.
        .filter(|candidate| (letters(candidate) ^ letters(&typed)).count_ones() as usize <= 2 * allowed)
        .map(|candidate| (distance(&typed, &candidate.to_ascii_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}
