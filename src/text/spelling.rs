//! Finds the word that a misspelt one stands for.

/// A word of this length may be two edits from its match, and a shorter word only one. The value is
/// a judgement: two edits turn too many short words into others, as `pods` into `nodes`.
const SHORTEST_WITH_TWO_EDITS: usize = 8;

/// The candidate that `typed` most likely misspells, whatever its case. Of two that are equally
/// near, it is the first in sorted order, so the order of the candidates does not matter.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_ascii_lowercase();
    let most_edits = if typed.len() < SHORTEST_WITH_TWO_EDITS {
        1
    } else {
        2
    };
    let near = candidates.into_iter().filter_map(|candidate| {
        let edits = edits_within(&typed, candidate, most_edits)?;
        Some((edits, candidate))
    });
    let (_, nearest) = near.min()?;
    Some(nearest)
}

/// How many edits turn the lower-case `typed` into `candidate`, unless it is over `most_edits`.
/// The full comparison is slow, so cheaper bounds rule out most candidates first.
fn edits_within(typed: &str, candidate: &str, most_edits: usize) -> Option<usize> {
    if candidate.len().abs_diff(typed.len()) > most_edits {
        return None;
    }
    let candidate = candidate.to_ascii_lowercase();
    let shared = shared_prefix_length(typed, &candidate);
    let typed = &typed[shared..];
    let candidate = &candidate[shared..];
    if fewest_edits(typed, candidate) > most_edits {
        return None;
    }
    let edits = strsim::osa_distance(typed, candidate);
    (edits <= most_edits).then_some(edits)
}

fn shared_prefix_length(left: &str, right: &str) -> usize {
    let equal_bytes = std::iter::zip(left.bytes(), right.bytes())
        .take_while(|(left, right)| left == right)
        .count();
    left.floor_char_boundary(equal_bytes)
}

/// A lower bound on the edits between two words, from how often each has each letter.
fn fewest_edits(left: &str, right: &str) -> usize {
    // Other bytes share the counters of ASCII, which can only lower the bound.
    const ASCII_CODES: usize = 128;
    let mut surplus = [0i32; ASCII_CODES];
    for byte in left.bytes() {
        surplus[usize::from(byte) % ASCII_CODES] += 1;
    }
    for byte in right.bytes() {
        surplus[usize::from(byte) % ASCII_CODES] -= 1;
    }
    let unmatched: u32 = surplus.iter().map(|count| count.unsigned_abs()).sum();
    // One edit changes the counts of at most two letters.
    unmatched.div_ceil(2) as usize
}
