//! Changes the examples that the server has, and varies them.

use std::time::{Duration, Instant};

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::examples::Example;
use super::variations::{self, Variation};
use super::{ADJUSTING, WORKING, ensure_up, references};
use crate::trial::session::Session;
use crate::trial::stage::ApiError;

/// The budget fixes how many variations are tried, so that each run tries the same.
const VARIATIONS_PER_SECOND: u128 = 4;
/// A slow operator may overrun the budget by this factor, and then loses the rest.
const OVERRUN: f64 = 1.5;

fn set_spec(session: &mut Session, example: &Example, spec: &Value) -> Result<(), ApiError> {
    let path = example.path.as_deref().unwrap_or_default();
    let patch = json!([{"op": "add", "path": "/spec", "value": spec}]);
    let answer = session.stage.api.patch(path, &patch);
    session.activity.stir();
    answer.map(drop)
}

pub fn change(session: &mut Session, example: &mut Example) -> Result<()> {
    session.begin(format!("when {} was changed", example.title()));
    // It was created without them, which is how a user often meets it.
    session.has_made_up_input |=
        references::provide(session.stage, &example.namespace, &example.spec())?;
    let novelties = session.activity.novelties;
    let mark = json!({"olmscan/trial": "changed"});
    let mut patch = json!({"metadata": {"labels": mark, "annotations": mark}});
    let path = example.path.as_deref().unwrap_or_default();
    // The operator may have deleted it, and a webhook may refuse any change.
    let _ = session.stage.api.patch(path, &patch);
    if let Some(spec) = variations::grown(example) {
        session.has_made_up_input = true;
        patch["spec"] = spec;
        let _ = session.stage.api.patch(path, &patch);
    }
    session.activity.stir();
    session.settle(ADJUSTING)?;
    // One that was there is in order already, so this is its first chance to show an effect.
    example.has_had_effect |= example.was_there && session.activity.novelties > novelties;
    ensure_up(session)
}

pub fn vary(session: &mut Session, examples: &[&Example], budget: Duration) -> Result<()> {
    let all = variations::of(examples);
    session.trial.variations_possible = all.len();
    let most = (budget.as_millis() * VARIATIONS_PER_SECOND / 1000) as usize;

    let mut spent = Duration::ZERO;
    let mut varied = Vec::new();
    for variation in &all {
        if varied.len() == most || spent > budget.mul_f64(OVERRUN) {
            break;
        }
        let (start, grants) = (Instant::now(), session.granted().len());
        match offer(session, variation)? {
            Ok(()) => {
                varied.push(variation.example);
                session.trial.variations_tried += 1;
                see_through(session, variation.example)?;
            }
            // A made-up spec may well be invalid.
            Err(error) if error.is_refusal() => session.trial.variations_refused += 1,
            // It may have ended the operator's webhook.
            Err(_) => see_through(session, variation.example)?,
        }
        // The wait that follows a denial must not cost the next one its turn.
        if session.granted().len() == grants {
            spent += start.elapsed();
        }
    }
    session.begin("when the variations were undone".to_owned());
    for example in varied.iter().unique_by(|example| example.title()) {
        // A webhook may refuse any change.
        let _ = set_spec(session, example, &example.spec());
    }
    session.settle(ADJUSTING)?;
    ensure_up(session)
}

/// The inner error is the server's answer.
fn offer(session: &mut Session, variation: &Variation) -> Result<Result<(), ApiError>> {
    let example = variation.example;
    session.begin(format!("when {} had {}", example.title(), variation.what));
    let spec = variation.spec();
    references::provide(session.stage, &example.namespace, &spec)?;
    Ok(set_spec(session, example, &spec))
}

/// Waits for the operator's work on a variation, and revives it if that has ended it.
fn see_through(session: &mut Session, example: &Example) -> Result<()> {
    session.has_made_up_input = true;
    session.settle(ADJUSTING)?;
    if session.down.is_some() {
        // Its webhook is down with it, and would refuse the change back.
        if set_spec(session, example, &example.spec()).is_err() {
            return ensure_up(session);
        }
        session.begin(format!("when {} was changed back", example.title()));
        session.start()?;
        session.settle(WORKING)?;
    }
    ensure_up(session)
}
