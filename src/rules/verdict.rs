//! What one rule has to say of one operator, or of one package.

use super::Draft;
use crate::outcome::Reason;

#[derive(Default)]
pub struct Verdict {
    pub(super) drafts: Vec<Draft>,
    pub(super) skips: Vec<Unjudged>,
    pub(super) is_partial: bool,
}

pub(super) struct Unjudged {
    pub reason: Reason,
    /// For a rule about a package, the one unit that it could not judge.
    pub source: Option<String>,
}

impl Verdict {
    pub fn report(&mut self, draft: Draft) {
        self.drafts.push(draft);
    }

    /// Records something that could not be judged for lack of evidence.
    pub fn skip(&mut self, reason: impl Into<Reason>) {
        self.skips.push(Unjudged {
            reason: reason.into(),
            source: None,
        });
    }

    /// Records that the rule has not seen all that it could. Use it only where the report says why
    /// already, as for a bundle that was passed over.
    pub fn judged_in_part(&mut self) {
        self.is_partial = true;
    }

    /// For a rule that goes by a trial in place of the manifests. What `of_manifests` would report
    /// is not reported, and a baseline must not call it fixed.
    pub fn set_aside(&mut self, of_manifests: impl FnOnce(&mut Self)) {
        let mut other = Self::default();
        of_manifests(&mut other);
        self.is_partial |= !other.drafts.is_empty();
    }

    /// As [`Self::skip`], where a rule about a package judged all of it but one bundle or catalog.
    pub fn skip_in(&mut self, source: &str, reason: impl Into<Reason>) {
        self.skips.push(Unjudged {
            reason: reason.into(),
            source: Some(source.to_owned()),
        });
    }
}

impl Extend<Draft> for Verdict {
    fn extend<T: IntoIterator<Item = Draft>>(&mut self, drafts: T) {
        self.drafts.extend(drafts);
    }
}
