//! The fix that puts one image reference in the place of another, and when that is safe.

use crate::kube::Image;
use crate::outcome::Safety;
use crate::rules::prelude::*;
use crate::yaml::Change;

/// Words in a variable's or a container's name which say that its image is old on purpose.
const WORDS_FOR_OLD: &[&str] = &["old", "older", "prev", "previous", "legacy"];

/// Adds the fix that replaces `stale` with `current`.
pub fn with_fix(draft: Draft, stale: Image, current: Image) -> Draft {
    // A digest is there so that the image cannot change, and so that a mirror can serve it.
    let drops_digest = stale.digest.is_some() && current.digest.is_none();
    // A mirror or a private copy is where it is for a reason: it may be all that a cluster reaches.
    let changes_repository = stale.repository != current.repository;
    let safety = if drops_digest || changes_repository {
        Safety::Unsafe
    } else {
        Safety::Safe
    };
    let change = Change::replace(stale.node, current.text().into());
    draft.fix(stale.node.file, change, safety)
}

/// As [`with_fix`], but with no fix where the name that the image goes by says that it is meant.
pub fn with_fix_unless_meant(draft: Draft, name: &str, stale: Image, current: Image) -> Draft {
    if says_old_on_purpose(name) {
        draft
    } else {
        with_fix(draft, stale, current)
    }
}

/// Such as `RELATED_IMAGE_AGENT_V0_1`, `agent-1.2` or `PREVIOUS_IMAGE`.
fn says_old_on_purpose(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.split(['_', '-', '.']).any(|word| {
        // A digit that ends a word is a version; one within it, as in `k8s`, is not.
        word.ends_with(|c: char| c.is_ascii_digit()) || WORDS_FOR_OLD.contains(&word)
    })
}
