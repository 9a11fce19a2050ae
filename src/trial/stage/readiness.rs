//! Makes workloads look ready, as their controllers and a kubelet would, so that an operator which
//! waits for one goes on to its next step.

use itertools::Itertools;
use serde_json::{Value, json};

use super::scenery::{self, NODE, now, owner};
use super::{Api, ApiError, Entry, Kind, Stage, items, text};

/// An operator may ask for any number of replicas.
const MOST_PODS: u64 = 5;

/// Reacts to something that the operator has written. Returns whether that changed anything.
pub fn follow(stage: &Stage, write: &Entry) -> bool {
    let asked = &write.asked;
    let plural = asked.resource.trim_end_matches("/scale");
    let api_version = match (asked.group.as_str(), plural) {
        ("", "namespaces") => return scenery::add_namespace(stage, &write.name).is_ok(),
        ("", "pods" | "persistentvolumeclaims" | "services") => "v1",
        ("apps", "deployments" | "statefulsets" | "daemonsets") => "apps/v1",
        ("batch", "jobs") => "batch/v1",
        ("route.openshift.io", "routes") => "route.openshift.io/v1",
        _ => return false,
    };
    let kind = Kind {
        api_version: api_version.to_owned(),
        plural: plural.to_owned(),
        is_namespaced: true,
    };
    let objects = if write.name.is_empty() {
        let list = stage.api.list(&kind.list_path(&asked.namespace), "");
        list.unwrap_or_default()
    } else {
        Vec::from_iter(stage.api.get(&kind.path(&asked.namespace, &write.name)))
    };
    // What cannot be made ready stays as it is, which also happens on a cluster.
    let changes = objects.iter().map(|object| tend(&stage.api, &kind, object));
    changes.filter(|change| matches!(change, Ok(true))).count() > 0
}

fn tend(api: &Api, kind: &Kind, object: &Value) -> Result<bool, ApiError> {
    let metadata = &object["metadata"];
    let path = kind.path(text(&metadata["namespace"]), text(&metadata["name"]));
    if metadata["deletionTimestamp"].is_string() {
        // No garbage collector or kubelet will finish it.
        let mut finalizers = items(&metadata["finalizers"]).to_vec();
        finalizers.retain(|name| name != "foregroundDeletion" && name != "orphan");
        api.patch(&path, &json!({"metadata": {"finalizers": finalizers}}))?;
        api.delete(&format!("{path}?gracePeriodSeconds=0"))?;
        return Ok(true);
    }
    let Some(status) = ready_status(&kind.plural, object) else {
        return Ok(false);
    };
    if ["deployments", "statefulsets", "daemonsets"].contains(&kind.plural.as_str()) {
        add_pods(api, object);
    }
    api.set_status(&path, &status)?;
    Ok(true)
}

fn condition(name: &str, reason: &str) -> Value {
    json!({"type": name, "status": "True", "reason": reason, "lastTransitionTime": now()})
}

/// `None` for what looks ready already.
pub fn ready_status(plural: &str, object: &Value) -> Option<Value> {
    let (spec, status) = (&object["spec"], &object["status"]);
    let generation = &object["metadata"]["generation"];
    let is_behind = status["observedGeneration"] != *generation;
    let replicas = &spec["replicas"];
    let mut rolled_out = json!({
        "observedGeneration": generation,
        "replicas": replicas,
        "readyReplicas": replicas,
        "availableReplicas": replicas,
        "updatedReplicas": replicas,
    });
    Some(match plural {
        "deployments" if is_behind => {
            rolled_out["conditions"] = json!([
                condition("Available", "MinimumReplicasAvailable"),
                condition("Progressing", "NewReplicaSetAvailable"),
            ]);
            rolled_out
        }
        "statefulsets" if is_behind => {
            rolled_out["currentReplicas"] = replicas.clone();
            rolled_out["currentRevision"] = "trial".into();
            rolled_out["updateRevision"] = "trial".into();
            rolled_out
        }
        "daemonsets" if is_behind => json!({
            "observedGeneration": generation,
            "desiredNumberScheduled": 1,
            "currentNumberScheduled": 1,
            "updatedNumberScheduled": 1,
            "numberAvailable": 1,
            "numberReady": 1,
        }),
        "jobs" if status["succeeded"].is_null() => json!({
            "succeeded": spec["completions"].as_u64().unwrap_or(1),
            "startTime": now(),
            "completionTime": now(),
            "conditions": [
                condition("SuccessCriteriaMet", "CompletionsReached"),
                condition("Complete", "CompletionsReached"),
            ],
        }),
        "pods" if status["phase"] != "Running" => running_status(object),
        "persistentvolumeclaims" if status["phase"] != "Bound" => json!({
            "phase": "Bound",
            "accessModes": spec["accessModes"],
            "capacity": spec["resources"]["requests"],
        }),
        "services" if spec["type"] == "LoadBalancer" => {
            json!({"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}})
        }
        "routes" if status["ingress"].is_null() => json!({"ingress": [{
            "host": spec["host"].as_str().unwrap_or("route.apps.trial.example"),
            "routerName": "default",
            "conditions": [condition("Admitted", "")],
        }]}),
        _ => return None,
    })
}

/// The address is loopback, where a connection is refused at once.
pub fn running_status(pod: &Value) -> Value {
    let containers = items(&pod["spec"]["containers"]).iter().map(|container| {
        json!({
            "name": container["name"],
            "image": container["image"],
            "imageID": container["image"],
            "ready": true,
            "started": true,
            "restartCount": 0,
            "state": {"running": {"startedAt": now()}},
        })
    });
    let conditions = ["PodScheduled", "Initialized", "ContainersReady", "Ready"];
    json!({
        "phase": "Running",
        "hostIP": "127.0.0.1",
        "podIP": "127.0.0.1",
        "startTime": now(),
        "conditions": conditions.map(|name| condition(name, "")),
        "containerStatuses": containers.collect_vec(),
    })
}

/// A pod of a stored workload's template.
pub fn pod_of(workload: &Value, name: &str) -> Value {
    let template = &workload["spec"]["template"];
    let mut pod = scenery::object("Pod", text(&workload["metadata"]["namespace"]), name);
    pod["metadata"]["labels"] = template["metadata"]["labels"].clone();
    pod["metadata"]["annotations"] = template["metadata"]["annotations"].clone();
    pod["metadata"]["ownerReferences"] = json!([owner(workload)]);
    pod["spec"] = template["spec"].clone();
    pod["spec"]["nodeName"] = NODE.into();
    let mut volumes = items(&pod["spec"]["volumes"]).to_vec();
    for claim in items(&workload["spec"]["volumeClaimTemplates"]) {
        let volume = text(&claim["metadata"]["name"]);
        let source = json!({"claimName": format!("{volume}-{name}")});
        volumes.retain(|other| other["name"] != volume);
        volumes.push(json!({"name": volume, "persistentVolumeClaim": source}));
    }
    pod["spec"]["volumes"] = volumes.into();
    pod
}

fn add_pods(api: &Api, workload: &Value) {
    let replicas = workload["spec"]["replicas"].as_u64().unwrap_or(1);
    for number in 0..replicas.min(MOST_PODS) {
        let name = format!("{}-{number}", text(&workload["metadata"]["name"]));
        let mut pod = pod_of(workload, &name);
        if let Ok(stored) = api.create(&pod) {
            pod["status"] = running_status(&stored);
            if let Ok(path) = api.path_of(&pod) {
                let _ = api.set_status(&path, &pod["status"]);
            }
        }
    }
}
