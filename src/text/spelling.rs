//! Finds the word that a misspelt one stands for.

/// The candidate that `typed` most likely misspells.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_ascii_lowercase();
    let allowed = if typed.len() < 8 { 1 } else { 2 };
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(typed.len()) <= allowed)
        .map(|candidate| {
            (
                distance(&typed, &candidate.to_ascii_lowercase(), allowed),
                candidate,
            )
        })
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// Exact up to `allowed`. Most candidates are ruled out without the full comparison.
fn distance(left: &str, right: &str, allowed: usize) -> usize {
    let shared = left.floor_char_boundary(
        left.bytes()
            .zip(right.bytes())
            .take_while(|(ours, theirs)| ours == theirs)
            .count(),
    );
    let (left, right) = (&left[shared..], &right[shared..]);
    // Each edit changes the counts of at most two letters.
    let mut surplus = [0i32; 128];
    left.bytes()
        .for_each(|byte| surplus[usize::from(byte % 128)] += 1);
    right
        .bytes()
        .for_each(|byte| surplus[usize::from(byte % 128)] -= 1);
    let least = surplus
        .iter()
        .map(|count| count.unsigned_abs() as usize)
        .sum::<usize>()
        .div_ceil(2);
    if least > allowed {
        least
    } else {
        strsim::osa_distance(left, right)
    }
}
