//! What the two rules about refused objects share.

use std::collections::BTreeMap;

use crate::observed::{Refusal, Trial};
use crate::rules::prelude::*;

/// One finding for each object, with the modes in which it was refused.
pub fn report(cx: &Context, out: &mut Verdict, of: fn(&Trial) -> &[Refusal], help: &str) {
    let Some(trials) = cx.trials() else {
        return out.skip("the operator could not be run");
    };
    let mut by_subject: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for trial in &trials.each {
        for refusal in of(trial) {
            let alike = by_subject.entry(&refusal.subject).or_default();
            alike.push((refusal, trial.mode));
        }
    }
    for (subject, alike) in by_subject {
        let (refusal, _) = alike[0];
        let mut message = format!("the API server refused {subject}");
        if let Some(excuse) = refusal.excuse {
            message += &format!(", though {excuse}");
        }
        let draft = Draft::new(refusal.place.span(), message, help)
            .about(subject)
            .severity(if refusal.excuse.is_some() {
                Warning
            } else {
                Error
            })
            .modes(alike.iter().filter_map(|&(_, mode)| mode))
            .effect_lines(refusal.message.lines().map(String::from));
        out.report(draft);
    }
}
