//! What an operator expects every cluster to have.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::stand_in_api::{self, StandInApi};
use super::{ApiError, Stage, text};
use crate::operator::Operator;
use crate::platform::{Release, constraints, monitoring, resources};
use crate::yaml::File;

pub const NODE: &str = "trial-node";

const A_NODE: &str = include_str!("../../data/node.yaml");
const ON_KUBERNETES: &str = include_str!("../../data/scenery.yaml");
const ON_OPENSHIFT: &str = include_str!("../../data/openshift/scenery.yaml");

/// Those that the scenery has objects of, and those by which operators recognize OpenShift. Any
/// other is served once the operator is granted it or looks for it, since all of them take seconds.
const ALWAYS_SERVED: [&str; 15] = [
    "apiservers.config",
    "authentications.config",
    "clusteroperators.config",
    "clusterversions.config",
    "consoleplugins.console",
    "consoles.operator",
    "deploymentconfigs.apps",
    "dnses.config",
    "infrastructures.config",
    "ingresses.config",
    "networks.config",
    "projects.project",
    "proxies.config",
    "routes.route",
    "securitycontextconstraints.security",
];

pub fn set_up(stage: &Stage, operator: &Operator) -> Result<()> {
    stand_in_api::serve(&stage.api, &platform_apis(stage, operator));
    let mut scenery = ON_KUBERNETES.to_owned();
    if stage.platform.is_openshift() {
        scenery += ON_OPENSHIFT;
        for constraint in constraints::built_in() {
            let mut object = constraint.0.to_json();
            object["apiVersion"] = format!("{}/v1", constraints::GROUP).into();
            object["kind"] = constraints::KIND.into();
            stage.api.apply_with_status(&object)?;
        }
    }
    let release = stage.platform.openshift;
    let release = release.unwrap_or(Release::NEWEST_OPENSHIFT);
    let scenery = scenery
        .replace("$OPENSHIFT", &format!("{release}.0"))
        .replace("$NOW", &now());
    for document in File::new(String::new(), scenery.as_bytes()).documents() {
        let object = document.to_json();
        let name = text(&object["metadata"]["name"]);
        let outcome = if object["kind"] == "Namespace" {
            add_namespace(stage, name)
        } else {
            stage.api.apply_with_status(&object).map(drop)
        };
        match outcome {
            // An older server has no admission policies.
            Err(error) if error.is_not_found() => {}
            other => other.with_context(|| format!("cannot make the stand-in `{name}`"))?,
        }
    }
    Ok(add_node(stage, NODE)?)
}

/// Unless there is one of that name.
pub fn add_node(stage: &Stage, name: &str) -> Result<(), ApiError> {
    let version = stage.api.get("/version")?;
    let written = A_NODE
        .replace("$KUBERNETES", text(&version["gitVersion"]))
        .replace("$ARCHITECTURE", crate::trial::image::architecture())
        .replace("$NOW", &now());
    let mut node = File::new(String::new(), written.as_bytes())
        .root()
        .to_json();
    node["metadata"]["name"] = name.into();
    node["metadata"]["labels"]["kubernetes.io/hostname"] = name.into();
    // It is the only one, so it has every role. One that an example names is a worker.
    if name == NODE {
        for role in ["control-plane", "master"] {
            node["metadata"]["labels"][format!("node-role.kubernetes.io/{role}")] = "".into();
        }
    }
    stage.api.ensure(&node)
}

fn platform_apis(stage: &Stage, operator: &Operator) -> Vec<StandInApi> {
    let mut apis = Vec::new();
    for resource in resources::served_on(stage.platform) {
        let (group, plural) = (resource.group, resource.plural);
        let name = format!("{plural}.{}", group.trim_end_matches(".openshift.io"));
        let mut rules = operator.written_rules();
        let is_wanted = ALWAYS_SERVED.contains(&name.as_str())
            || rules.any(|rule| rule.groups.contains(&group) && rule.lists_resource(group, plural));
        if resource.is_openshift && is_wanted {
            apis.push(StandInApi::of_resource(resource));
        }
    }
    if !operator.is_applied_directly() || stage.platform.is_openshift() {
        let of_olm = resources::in_group("operators.coreos.com").iter();
        apis.extend(of_olm.map(|resource| StandInApi::of_resource(resource)));
    }
    if stage.platform.is_openshift() {
        apis.extend(monitoring::KINDS.map(|kind| StandInApi {
            group: monitoring::GROUP.to_owned(),
            version: monitoring::VERSION.to_owned(),
            kind: kind.to_owned(),
            plural: resources::plural_of(kind),
            is_namespaced: true,
        }));
    }
    apis
}

pub fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}

/// With what the controller manager puts in every namespace. It may exist already.
pub fn add_namespace(stage: &Stage, name: &str) -> Result<(), ApiError> {
    let mut namespace =
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
    let authority = stage.authority.pem();
    let mut contents = vec![
        object("ServiceAccount", name, "default"),
        config_map(name, "kube-root-ca.crt", json!({"ca.crt": authority})),
    ];
    if stage.platform.is_openshift() {
        namespace["metadata"]["annotations"] = json!({
            "openshift.io/sa.scc.mcs": "s0:c26,c5",
            "openshift.io/sa.scc.supplemental-groups": "1000660000/10000",
            "openshift.io/sa.scc.uid-range": "1000660000/10000",
        });
        let data = json!({"service-ca.crt": authority});
        contents.push(config_map(name, "openshift-service-ca.crt", data));
    }
    stage.api.ensure(&namespace)?;
    contents.iter().try_for_each(|item| stage.api.ensure(item))
}

/// Of a kind in the core group.
pub fn object(kind: &str, namespace: &str, name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}})
}

fn config_map(namespace: &str, name: &str, data: Value) -> Value {
    let mut config_map = object("ConfigMap", namespace, name);
    config_map["data"] = data;
    config_map
}

/// It has a serving certificate, a login, and these keys.
pub fn secret(stage: &Stage, namespace: &str, name: &str, keys: &[&str]) -> Result<Value> {
    let serving = stage.authority.issue(namespace)?;
    let mut data = json!({
        "tls.crt": serving.certificate,
        "tls.key": serving.key,
        "ca.crt": stage.authority.pem(),
    });
    for &key in ["username", "password", "token"].iter().chain(keys) {
        if data[key].is_null() {
            data[key] = "stand-in".into();
        }
    }
    let mut secret = object("Secret", namespace, name);
    secret["stringData"] = data;
    Ok(secret)
}

/// A Secret or a ConfigMap that something names, with these keys.
pub fn referenced(
    stage: &Stage,
    kind: &str,
    namespace: &str,
    name: &str,
    keys: &[&str],
) -> Result<Value> {
    if kind == "Secret" {
        return secret(stage, namespace, name, keys);
    }
    let data = keys.iter().map(|&key| {
        let is_certificate = key.ends_with(".crt") || key.ends_with(".pem");
        let value = is_certificate.then(|| stage.authority.pem());
        (key, value.unwrap_or_default())
    });
    Ok(config_map(namespace, name, data.collect()))
}

/// An entry of `ownerReferences` that names a stored object.
pub fn owner(object: &Value) -> Value {
    json!({
        "apiVersion": object["apiVersion"],
        "kind": object["kind"],
        "name": object["metadata"]["name"],
        "uid": object["metadata"]["uid"],
        "controller": true,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_proxy_has_the_empty_field_that_a_real_one_has() {
        let file = File::new(String::new(), ON_OPENSHIFT.as_bytes());
        let mut objects = file.documents().map(|document| document.to_json());
        let proxy = objects.find(|object| object["kind"] == "Proxy").unwrap();
        assert_eq!(proxy["spec"]["trustedCA"]["name"], "");
    }
}
