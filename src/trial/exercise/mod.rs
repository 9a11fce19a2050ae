//! Gives the operator work: creates its examples, changes them, varies them and deletes them.

mod change;
mod create;
mod examples;
mod minimal;
mod references;
mod variations;

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

pub use examples::Examples;

use super::install::Site;
use super::session::{Pace, Session};
use super::stage::Kind;
use examples::Example;

/// From its first watch, until that of an example's kind.
const STARTING: Pace = Pace::new(8000, 30);
/// Until its first move on a new example.
const REACTING: Pace = Pace::new(1000, 10);
/// Longer than the 200 ms between the requests of a client with the default rate limit.
const WORKING: Pace = Pace::new(300, 10);
/// Longer than the 100 ms in which controller-runtime sees that a new cache is filled.
const ADJUSTING: Pace = Pace::new(130, 3);

/// An error makes the trial inconclusive.
pub fn in_full(
    session: &mut Session,
    site: &Site,
    examples: &mut Examples,
    start: &str,
    budget: Duration,
) -> Result<()> {
    let outcome = until_created(session, site, examples, start)
        .and_then(|()| after_creation(session, examples, budget));
    for example in &examples.all {
        if example.is_reconciled(session) {
            session.trial.reconciled.push(example.title());
        } else if example.is_own {
            session.trial.untouched.push(example.title());
        }
    }
    outcome
}

fn after_creation(session: &mut Session, examples: &mut Examples, budget: Duration) -> Result<()> {
    for example in examples.all.iter_mut().filter(|one| one.is_live()) {
        change::change(session, example)?;
    }
    ensure_some_work(session, examples)?;
    let live = examples.all.iter().filter(|one| one.is_live());
    let live = live.collect_vec();
    // A variation may well fail, so this comes first.
    session.trial.unready = live.iter().flat_map(|one| one.unready(session)).collect();
    change::vary(session, &live, budget)?;
    live.iter().rev().try_for_each(|one| delete(session, one))?;
    ensure_more_than_status(session, &live)
}

/// An operator whose playbook cannot even start still writes the status of each example.
fn ensure_more_than_status(session: &Session, examples: &[&Example]) -> Result<()> {
    let reconciled = examples.iter().filter(|one| one.is_reconciled(session));
    let unready = session.trial.unready.len();
    // The work on one that was there is done at the start, and cannot be told from the rest.
    let has_worked = if examples.iter().any(|one| one.was_there) {
        session.activity.other_work > 0
    } else {
        session.activity.other_work > session.activity.other_work_at_start
    };
    ensure!(
        has_worked || unready == 0 || unready < reconciled.count(),
        "the operator only wrote in each example's status that it is not ready; --keep saves its log"
    );
    Ok(())
}

pub fn until_created(
    session: &mut Session,
    site: &Site,
    examples: &mut Examples,
    start: &str,
) -> Result<()> {
    // What is not the operator's own is the world that it starts in.
    let (world, mut own): (Vec<_>, Vec<_>) = examples.all.iter_mut().partition(|one| !one.is_own);
    let mut later = Vec::new();
    for example in world {
        // A webhook of the operator's may have to see it.
        if create::put(session, example, &site.workspace).is_err() {
            later.push(example);
        }
    }
    session.begin(start.to_owned());
    start_up(session, &own)?;
    session.activity.other_work_at_start = session.activity.other_work;
    later.append(&mut own);
    for example in later {
        create::create(session, site, example)?;
    }
    Ok(())
}

pub fn ensure_some_work(session: &Session, examples: &Examples) -> Result<()> {
    ensure!(
        examples.all.iter().any(|one| one.is_reconciled(session)),
        "{}",
        why_nothing_was_done(examples)
    );
    Ok(())
}

fn why_nothing_was_done(examples: &Examples) -> &'static str {
    if examples.all.is_empty() {
        "it has no example and no CRD to make one of; give it work with --resources"
    } else if examples.all.iter().all(|one| one.path.is_none()) {
        "the server took none of the examples; give a valid one to --resources"
    } else {
        "the operator touched none of the examples; --keep saves its log, and --resources adds \
         what it waits for"
    }
}

fn ensure_up(session: &Session) -> Result<()> {
    match &session.down {
        Some(reason) => bail!("{reason}"),
        None => Ok(()),
    }
}

fn start_up(session: &mut Session, examples: &[&mut Example]) -> Result<()> {
    session.start()?;
    let has_asked = session.wait_for(STARTING, |session| !session.trial.requests.is_empty())?;
    if !has_asked {
        let reason = session.down.as_deref().unwrap_or("--keep saves its log");
        bail!("the operator never reached the API server; {reason}");
    }
    let api = &session.stage.api;
    let kinds = examples.iter().flat_map(|one| api.kind_of(&one.object));
    let kinds = kinds.collect_vec();
    if !kinds.is_empty() {
        session.wait_for(STARTING, |session| {
            kinds.iter().any(|kind| !watched(session, kind).is_empty())
        })?;
    }
    session.settle(WORKING)?;
    ensure_up(session)
}

/// The namespaces in which the operator sees a kind. An empty name stands for all.
fn watched(session: &Session, kind: &Kind) -> Vec<String> {
    let watches = session.trial.watches_of(kind.group(), &kind.plural);
    let allowed = watches.filter(|asked| asked.allowed);
    allowed.map(|asked| asked.namespace.clone()).collect()
}

fn delete(session: &mut Session, example: &Example) -> Result<()> {
    session.begin(format!("when {} was deleted", example.title()));
    // A webhook may refuse, and then there is nothing to see.
    let _ = session
        .stage
        .api
        .delete(example.path.as_deref().unwrap_or_default());
    session.activity.stir();
    session.settle(WORKING)?;
    ensure_up(session)
}
