//! Gives the operator work: creates its examples, changes them, varies them and deletes them.

mod examples;
mod minimal;
mod references;
mod variations;

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use serde_json::{Value, json};

pub use examples::Examples;

use super::install::{self, Site};
use super::session::{Pace, Session};
use super::stage::{ApiError, Kind, scenery, stand_in_api, text};
use crate::kube::CRD_KIND;
use crate::observed::Refusal;
use examples::{Example, Origin};
use variations::Variation;

/// From its first watch, until that of an example's kind.
const STARTING: Pace = Pace::new(8000, 30);
/// Until its first move on a new example.
const REACTING: Pace = Pace::new(1000, 10);
/// Longer than the 200 ms between the requests of a client with the default rate limit.
const WORKING: Pace = Pace::new(300, 10);
/// Longer than the 100 ms in which controller-runtime sees that a new cache is filled.
const ADJUSTING: Pace = Pace::new(130, 3);

/// The budget fixes how many variations are tried, so that each run tries the same.
const VARIATIONS_PER_SECOND: u128 = 4;
/// A slow operator may overrun the budget by this factor, and then loses the rest.
const OVERRUN: f64 = 1.5;
const WEBHOOK_READY_WITHIN: Duration = Duration::from_secs(10);

/// An error makes the trial inconclusive.
pub fn in_full(
    session: &mut Session,
    site: &Site,
    examples: &mut Examples,
    start: &str,
    budget: Duration,
) -> Result<()> {
    let outcome = until_created(session, site, examples, start).and_then(|()| {
        let live = examples.own().filter(|one| one.path.is_some());
        let live = live.collect_vec();
        for example in &live {
            change(session, example)?;
        }
        vary(session, &live, budget)?;
        live.iter().rev().try_for_each(|one| delete(session, one))
    });
    for example in &examples.all {
        if example.is_reconciled(session) {
            session.trial.reconciled.push(example.title());
        } else if example.is_own {
            session.trial.untouched.push(example.title());
        }
    }
    outcome
}

pub fn until_created(
    session: &mut Session,
    site: &Site,
    examples: &mut Examples,
    start: &str,
) -> Result<()> {
    // What is not the operator's own is the world that it starts in.
    let (mut world, mut own): (Vec<_>, Vec<_>) =
        examples.all.iter_mut().partition(|one| !one.is_own);
    let mut later = Vec::new();
    for example in world.drain(..) {
        match put(session, example, &site.workspace) {
            Ok(()) => {}
            // A webhook of the operator's may have to see it.
            Err(_) => later.push(example),
        }
    }
    session.begin(start.to_owned());
    start_up(session, &own)?;
    later.append(&mut own);
    for example in later {
        create(session, site, example)?;
    }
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

/// Where to try an example, in order. Some operators heed only those in their own namespace.
fn namespaces_for(session: &Session, site: &Site, example: &Example) -> Vec<String> {
    let Ok(kind) = session.stage.api.kind_of(&example.object) else {
        return vec![site.workspace.clone()];
    };
    let watched = watched(session, &kind);
    let is_placed = example.object["metadata"]["namespace"].is_string();
    if is_placed || !kind.is_namespaced || watched.is_empty() {
        return vec![site.workspace.clone()];
    }
    let is_seen = |name: &String| watched.contains(name) || watched.contains(&String::new());
    let mut namespaces = vec![site.workspace.clone(), site.home.clone()];
    namespaces.retain(is_seen);
    namespaces.dedup();
    if namespaces.is_empty() {
        namespaces.push(watched[0].clone());
    }
    namespaces
}

fn create(session: &mut Session, site: &Site, example: &mut Example) -> Result<()> {
    let mut refusal = None;
    for namespace in namespaces_for(session, site, example) {
        if let Some(unheeded) = example.path.take() {
            session.stage.api.delete(&unheeded)?;
        }
        session.begin(format!("when {} was created", example.title()));
        let novelties = session.activity.novelties;
        if namespace != site.workspace {
            scenery::add_namespace(session.stage, &namespace)?;
        }
        if let Err(error) = put_past_webhooks(session, example, &namespace)? {
            refusal = refusal.or(Some(error));
            continue;
        }
        session.activity.stir();
        let kind = session.stage.api.kind_of(&example.object)?;
        if example.is_own && !watched(session, &kind).is_empty() {
            example.has_had_effect = session.wait_for(REACTING, |session| {
                session.activity.novelties > novelties || example.is_reconciled(session)
            })?;
        }
        session.settle(WORKING)?;
        ensure_up(session)?;
        if example.is_reconciled(session) || namespace == site.home {
            return Ok(());
        }
    }
    if let Some(error) = refusal.filter(|_| example.path.is_none()) {
        record_refusal(session, example, error)?;
    }
    Ok(())
}

fn is_webhook_down(error: &ApiError) -> bool {
    error.message.contains("failed calling webhook") || error.message.contains("conversion webhook")
}

/// The inner error is the server's answer.
fn put_past_webhooks(
    session: &mut Session,
    example: &mut Example,
    namespace: &str,
) -> Result<Result<(), ApiError>> {
    let start = Instant::now();
    loop {
        let error = match put(session, example, namespace) {
            Err(error) if is_webhook_down(&error) => error,
            answer => return Ok(answer),
        };
        session.activity.stir();
        session.settle(ADJUSTING)?;
        ensure_up(session)?;
        if start.elapsed() > WEBHOOK_READY_WITHIN {
            ensure!(
                install::remove_webhooks(&session.stage.api)?,
                "cannot create {}: {error}",
                example.title()
            );
            let note = "the admission webhooks, since one did not answer";
            session.trial.left_out.insert(note.to_owned());
            session.settle(WORKING)?;
        }
    }
}

/// One that is there already, from the install or the previous version, stays as it is.
fn put(session: &Session, example: &mut Example, namespace: &str) -> Result<(), ApiError> {
    let api = &session.stage.api;
    let mut object = example.object.clone();
    let namespace = match example.origin {
        Origin::Shipped => &session.trial.namespace,
        _ => namespace,
    };
    install::place(session.stage, &mut object, namespace)?;
    let path = api.path_of(&object)?;
    if example.is_own {
        if let Some(node) = object["spec"]["nodeName"].as_str() {
            // What is no name for a node is the operator's to refuse.
            let _ = scenery::add_node(session.stage, node);
        }
        api.ensure(&object)?;
    } else if object["kind"] == "Node" {
        // The user gives only what sets it apart.
        scenery::add_node(session.stage, text(&object["metadata"]["name"]))?;
        api.patch(&path, &object)?;
        api.patch(&format!("{path}/status"), &object)?;
    } else {
        api.apply_with_status(&object)?;
    }
    if object["kind"] == CRD_KIND {
        stand_in_api::wait_until_served(api, &[object.clone()]);
    }
    example.namespace = object["metadata"]["namespace"]
        .as_str()
        .unwrap_or(namespace)
        .to_owned();
    example.path = Some(path);
    Ok(())
}

fn record_refusal(session: &mut Session, example: &Example, error: ApiError) -> Result<()> {
    let is_by_webhook = error.message.contains("denied the request");
    ensure!(
        is_by_webhook || error.is_refusal() || error.is_not_found(),
        "cannot create {}: {error}",
        example.title()
    );
    let excuse = if is_by_webhook {
        Some("the webhook may want something that a real cluster has")
    } else if error.is_not_found() && !example.is_own {
        Some("another cluster may serve this API")
    } else {
        None
    };
    if let Some(place) = &example.place {
        session.trial.example_refusals.push(Refusal {
            subject: example.title(),
            place: place.clone(),
            message: error.message,
            excuse,
        });
    }
    Ok(())
}

/// Returns whether the server took it. A made-up spec may well be invalid.
fn set_spec(session: &mut Session, example: &Example, spec: &Value) -> bool {
    let path = example.path.as_deref().unwrap_or_default();
    let patch = json!([{"op": "add", "path": "/spec", "value": spec}]);
    let is_taken = session.stage.api.patch(path, &patch).is_ok();
    session.activity.stir();
    is_taken
}

fn change(session: &mut Session, example: &Example) -> Result<()> {
    session.begin(format!("when {} was changed", example.title()));
    // It was created without them, which is how a user often meets it.
    references::provide(session.stage, &example.namespace, &example.spec())?;
    let mark = json!({"olmscan/trial": "changed"});
    let mut patch = json!({"metadata": {"labels": mark, "annotations": mark}});
    let path = example.path.as_deref().unwrap_or_default();
    // The operator may have deleted it, and a webhook may refuse any change.
    let _ = session.stage.api.patch(path, &patch);
    if let Some(spec) = variations::grown(example) {
        patch["spec"] = spec;
        let _ = session.stage.api.patch(path, &patch);
    }
    session.activity.stir();
    session.settle(ADJUSTING)?;
    ensure_up(session)
}

fn vary(session: &mut Session, examples: &[&Example], budget: Duration) -> Result<()> {
    let mut all = variations::of(examples);
    session.trial.variations_possible = all.len();
    all.truncate((budget.as_millis() * VARIATIONS_PER_SECOND / 1000) as usize);

    let mut spent = Duration::ZERO;
    for variation in &all {
        if spent > budget.mul_f64(OVERRUN) {
            break;
        }
        let (start, grants) = (Instant::now(), session.granted().len());
        try_variation(session, variation)?;
        session.trial.variations_tried += 1;
        // The wait that follows a denial must not cost the next one its turn.
        if session.granted().len() == grants {
            spent += start.elapsed();
        }
    }
    session.begin("when the variations were undone".to_owned());
    let varied = all.iter().map(|variation| variation.example);
    for example in varied.unique_by(|example| example.title()) {
        set_spec(session, example, &example.spec());
    }
    session.settle(ADJUSTING)?;
    ensure_up(session)
}

fn try_variation(session: &mut Session, variation: &Variation) -> Result<()> {
    let example = variation.example;
    session.begin(format!("when {} had {}", example.title(), variation.what));
    let spec = variation.spec();
    references::provide(session.stage, &example.namespace, &spec)?;
    if !set_spec(session, example, &spec) {
        return Ok(());
    }
    session.is_in_variation = true;
    session.settle(ADJUSTING)?;
    session.is_in_variation = false;
    if session.down.is_some() {
        // Its webhook is down with it, and would refuse the change back.
        if !set_spec(session, example, &example.spec()) {
            return ensure_up(session);
        }
        session.begin(format!("when {} was changed back", example.title()));
        session.start()?;
        session.settle(WORKING)?;
    }
    ensure_up(session)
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
