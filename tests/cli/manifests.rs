//! Targets that are not bundles: plain manifests, their wrappers, and charts.

use serde_json::{Value, json};

use crate::support::{Output, Sandbox};

fn objects(image: &str) -> Vec<Value> {
    let pod =
        json!({"serviceAccountName": "demo", "containers": [{"name": "manager", "image": image}]});
    let rbac = "rbac.authorization.k8s.io/v1";
    let metadata = json!({"name": "demo", "namespace": "ops"});
    vec![
        json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": metadata,
            "spec": {"template": {"spec": pod}},
        }),
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}),
        json!({
            "apiVersion": rbac,
            "kind": "Role",
            "metadata": metadata,
            "rules": [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}],
        }),
        json!({
            "apiVersion": rbac,
            "kind": "RoleBinding",
            "metadata": metadata,
            "roleRef": {"kind": "Role", "name": "demo"},
            "subjects": [{"kind": "ServiceAccount", "name": "demo"}],
        }),
    ]
}

fn stream(image: &str) -> String {
    let mut text = String::new();
    for object in objects(image) {
        text += &format!("---\n{object:#}\n");
    }
    text
}

#[test]
fn every_wrapper_gives_the_same_findings_and_grants() {
    let sandbox = Sandbox::new();
    let floating = objects("demo/operator:latest");
    sandbox.write("stream.yaml", stream("demo/operator:latest"));
    for (at, object) in floating.iter().enumerate() {
        sandbox.write(&format!("folder/{at}.yml"), object.to_string());
    }
    sandbox.write(
        "list.json",
        json!({"apiVersion": "v1", "kind": "List", "items": floating}).to_string(),
    );
    let sync = json!({
        "apiVersion": "hive.openshift.io/v1",
        "kind": "SyncSet",
        "spec": {"resources": floating},
    });
    sandbox.write("sync.yaml", sync.to_string());
    let template = json!({
        "apiVersion": "template.openshift.io/v1",
        "kind": "Template",
        "objects": objects("demo/operator:${TAG}"),
        "parameters": [{"name": "TAG", "value": "latest"}],
    });
    sandbox.write("template.yaml", template.to_string());
    for target in [
        "stream.yaml",
        "folder",
        "list.json",
        "sync.yaml",
        "template.yaml",
    ] {
        assert_eq!(sandbox.check(target).rules(), ["floating-tag"], "{target}");
        for (namespace, code) in [("ops", 0), ("other", 1)] {
            let answer = sandbox.run(&format!("can-i get pods -n {namespace} --in {target}"));
            assert_eq!(answer.code, code, "{target}");
        }
    }
    let piped = Output::of(
        &mut sandbox.command("check - --format json"),
        &stream("demo/operator:latest"),
    );
    assert_eq!(piped.each("source"), ["-"]);
    sandbox.run("check -").assert_failed_with("found no");
}

fn chart() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "chart/Chart.yaml",
        "apiVersion: v2\nname: demo\nversion: 0.1.0\nappVersion: 1.2.0\n",
    );
    sandbox.write("chart/values.yaml", "tag: 1.2.0\n");
    sandbox.write(
        "chart/templates/all.yaml",
        stream("demo/operator:{{ .Values.tag }}"),
    );
    sandbox
}

#[test]
fn a_chart_is_rendered_with_the_given_values() {
    let sandbox = chart();
    sandbox.write("old.yaml", "tag: 1.1.0\n");
    assert_eq!(sandbox.check("chart").rules(), [""; 0]);
    assert_eq!(
        sandbox.check("chart --set tag=latest").rules(),
        ["floating-tag"]
    );
    let stale = sandbox
        .check("chart --values old.yaml")
        .findings()
        .remove(0);
    assert_eq!(
        (&stale["rule"], &stale["location"]["path"]),
        (&json!("stale-image"), &json!("chart/templates/all.yaml"))
    );
    let line = stale["location"]["line"].as_u64().unwrap() as usize;
    assert!(
        sandbox
            .read("chart/templates/all.yaml")
            .lines()
            .nth(line - 1)
            .unwrap()
            .contains(".Values.tag")
    );
}

#[test]
fn a_chart_that_cannot_be_rendered_is_a_failure() {
    let sandbox = chart();
    Output::of(sandbox.command("check chart").env("PATH", ""), "")
        .assert_failed_with("install Helm");
    sandbox.write("chart/templates/broken.yaml", "{{ fail \"no luck\" }}");
    sandbox.run("check chart").assert_failed_with("no luck");
}
