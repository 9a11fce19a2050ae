//! Creates one example, where the operator will heed it.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::examples::{Example, Origin};
use super::{ADJUSTING, REACTING, WORKING, ensure_up, watched};
use crate::kube::CRD_KIND;
use crate::observed::Refusal;
use crate::trial::install::{self, Site};
use crate::trial::session::Session;
use crate::trial::stage::{ApiError, scenery, stand_in_api, text};

const WITHOUT_WEBHOOKS: &str = "the admission webhooks, since one did not answer";
const WEBHOOK_READY_WITHIN: Duration = Duration::from_secs(10);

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

pub fn create(session: &mut Session, site: &Site, example: &mut Example) -> Result<()> {
    let mut refusal = None;
    for namespace in namespaces_for(session, site, example) {
        if let Some(unheeded) = example.path.take() {
            session.stage.api.delete(&unheeded)?;
        }
        session.begin(format!("when {} was created", example.title()));
        session.has_made_up_input |= example.origin == Origin::Schema;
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
        if example.is_own && !example.was_there && !watched(session, &kind).is_empty() {
            example.has_had_effect = session.wait_for(REACTING, |session| {
                session.activity.novelties > novelties || example.is_reconciled(session)
            })?;
        }
        session.settle(WORKING)?;
        ensure_up(session)?;
        if example.was_there || example.is_reconciled(session) || namespace == site.home {
            return Ok(());
        }
    }
    if let Some(error) = refusal.filter(|_| example.path.is_none()) {
        record_refusal(session, example, error)?;
        if example.is_blank() {
            example.fill_in();
            return create(session, site, example);
        }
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
            session.trial.left_out.insert(WITHOUT_WEBHOOKS.to_owned());
            session.settle(WORKING)?;
        }
    }
}

/// One that is there already, from the install or the previous version, stays as it is.
pub fn put(session: &Session, example: &mut Example, namespace: &str) -> Result<(), ApiError> {
    let api = &session.stage.api;
    let mut object = example.object.clone();
    let namespace = match example.origin {
        Origin::Shipped => &session.trial.namespace,
        _ => namespace,
    };
    install::place(session.stage, &mut object, namespace)?;
    let path = api.path_of(&object)?;
    let placed = object["metadata"]["namespace"].as_str();
    example.namespace = placed.unwrap_or(namespace).to_owned();
    if object["spec"].is_object() {
        object["spec"] = example.spec();
    }
    if example.is_own {
        if let Some(node) = object["spec"]["nodeName"].as_str() {
            // What is no name for a node is the operator's to refuse.
            let _ = scenery::add_node(session.stage, node);
        }
        match api.create(&object) {
            Err(error) if error.is_conflict() => example.was_there = true,
            other => drop(other?),
        }
    } else if object["kind"] == "Node" {
        // The user gives only what sets it apart.
        scenery::add_node(session.stage, text(&object["metadata"]["name"]))?;
        api.patch(&path, &object)?;
        api.patch(&format!("{path}/status"), &object)?;
    } else {
        api.apply_with_status(&object)?;
        copy_home(session, example);
    }
    if object["kind"] == CRD_KIND {
        stand_in_api::wait_until_served(api, &[object.clone()]);
    }
    example.path = Some(path);
    Ok(())
}

/// An example that the operator ignores is moved to its namespace, and must find its Secrets there.
fn copy_home(session: &Session, given: &Example) {
    let is_data = ["ConfigMap", "Secret"].contains(&text(&given.object["kind"]));
    if is_data && given.object["metadata"]["namespace"].is_null() {
        let mut copy = given.object.clone();
        copy["metadata"]["namespace"] = session.trial.namespace.as_str().into();
        // One that is there already stays.
        let _ = session.stage.api.create(&copy);
    }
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
    } else if example.is_blank() {
        Some("it is blank, and may be meant as a form to fill in")
    } else if session.trial.left_out.contains(WITHOUT_WEBHOOKS) {
        Some("a webhook that did not answer may fill in what it lacks")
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
