//! The RBAC engine, through `can-i`.

use crate::support::{CSV, Sandbox};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.bundle("b", "1.0.0");
    sandbox
}

#[track_caller]
fn assert_answers(sandbox: &Sandbox, questions: &[(&str, bool)]) {
    for (question, is_allowed) in questions {
        let output = sandbox.run(&format!("can-i {question} --in b"));
        assert_eq!(
            (output.code, output.stdout.as_str()),
            if *is_allowed {
                (0, "yes\n")
            } else {
                (1, "no\n")
            },
            "{question}"
        );
    }
}

#[test]
fn permissions_are_copied_and_lifted() {
    assert_answers(
        &sandbox(),
        &[
            ("list configmaps", true),
            ("list cm -A", false),
            ("list configmaps -A --mode AllNamespaces", true),
            ("list namespaces --mode AllNamespaces", true),
            ("list namespaces --mode OwnNamespace", false),
            ("list namespaces --mode all", true),
            ("list namespaces --mode own", false),
            (
                "list configmaps -n a --mode SingleNamespace --target-namespace a",
                true,
            ),
            ("list configmaps -n b --target-namespace a", false),
            (
                "list configmaps -n home --install-namespace home --target-namespace a",
                true,
            ),
            ("list widgets -A", true),
            ("get widgets.demo.example.com --subresource status", false),
            ("list configmaps --as other", false),
        ],
    );
}

#[test]
fn olm_and_the_cluster_add_their_own() {
    let sandbox = sandbox();
    let condition = "update operatorconditions.operators.coreos.com";
    assert_answers(
        &sandbox,
        &[
            (&format!("{condition}/demo.v1.0.0"), true),
            (condition, false),
            ("get /version", true),
            ("get /metrics", false),
            ("create tokenreviews", false),
        ],
    );
    sandbox.edit(
        &format!("b/{CSV}"),
        "  keywords:",
        "  webhookdefinitions: [{deploymentName: demo-operator}]\n  keywords:",
    );
    assert_answers(
        &sandbox,
        &[
            ("create tokenreviews", true),
            ("get secrets/demo-operator-service-cert", true),
            (
                "get configmaps/extension-apiserver-authentication -n kube-system \
                 --mode OwnNamespace",
                true,
            ),
        ],
    );
}

#[test]
fn the_namespaces_rule_is_not_promised_when_the_lift_may_be_skipped() {
    let sandbox = sandbox();
    let covering = "[\"*\"], resources: [configmaps, leases], verbs: [\"*\"]";
    sandbox.edit(
        &format!("b/{CSV}"),
        "[policy], resources: [poddisruptionbudgets], verbs: [create]",
        covering,
    );
    assert_answers(&sandbox, &[("list namespaces --mode AllNamespaces", false)]);
}

#[test]
fn shipped_roles_aggregate_and_keep_their_subjects() {
    let sandbox = sandbox();
    let rbac = "apiVersion: rbac.authorization.k8s.io/v1";
    for (name, body) in [
        (
            "whole",
            "kind: ClusterRole\n\
             metadata: {name: whole}\n\
             aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: of}}]}",
        ),
        (
            "part",
            "kind: ClusterRole\n\
             metadata: {name: part, labels: {part: of}}\n\
             rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]",
        ),
        (
            "bind",
            "kind: ClusterRoleBinding\n\
             metadata: {name: x}\n\
             roleRef: {kind: ClusterRole, name: whole}\n\
             subjects: [{kind: ServiceAccount, name: demo, namespace: fixed}]",
        ),
        (
            "edit",
            "kind: RoleBinding\n\
             metadata: {name: e, namespace: far}\n\
             roleRef: {kind: ClusterRole, name: edit}\n\
             subjects: [{kind: Group, name: 'system:serviceaccounts'}]",
        ),
    ] {
        sandbox.write(
            &format!("b/manifests/{name}.yaml"),
            format!("{rbac}\n{body}\n"),
        );
    }
    assert_answers(
        &sandbox,
        &[
            ("get pods -A --install-namespace fixed", true),
            ("get pods -A --install-namespace other", false),
            ("delete secrets", true),
            ("delete widgets", true),
            ("delete secrets -n far", false),
        ],
    );
}

#[test]
fn a_failing_plan_grants_nothing() {
    let sandbox = sandbox();
    sandbox.edit(&format!("b/{CSV}"), "apiGroups: [policy], ", "");
    assert_answers(&sandbox, &[("list configmaps", false)]);
}

#[test]
fn the_list_shows_scope_and_origin() {
    insta::assert_snapshot!(
        sandbox()
            .run("can-i --list --in b --mode AllNamespaces")
            .stdout
    );
}

#[test]
fn an_unclear_question_is_refused() {
    let sandbox = sandbox();
    sandbox.bundle("c", "1.1.0");
    sandbox
        .run("can-i get pods --in .")
        .assert_failed_with("2 bundles");
    sandbox
        .run("can-i get pods --in b --mode AllNamespaces --target-namespace a")
        .assert_failed_with("mean SingleNamespace");
}

#[test]
fn a_subresource_after_a_slash_gets_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.bundle("demo", "1.0.0");
    assert!(
        sandbox
            .run("can-i create pods/exec --in demo")
            .stderr
            .contains("`pods --subresource exec`")
    );
    assert!(
        !sandbox
            .run("can-i get pods/web --in demo")
            .stderr
            .contains("warning")
    );
}

#[test]
fn a_chart_s_grant_is_cited_by_its_template_s_line() {
    let sandbox = Sandbox::new();
    sandbox.chart("chart");
    let role = "\
{{/*



*/}}
kind: Role
apiVersion: rbac.authorization.k8s.io/v1
metadata: {name: a}
rules:
- {apiGroups: [''], resources: [pods], verbs: [get]}
---
kind: RoleBinding
apiVersion: rbac.authorization.k8s.io/v1
metadata: {name: a}
roleRef: {kind: Role, name: a}
subjects: [{kind: ServiceAccount, name: default}]
";
    sandbox.write("chart/templates/role.yaml", role);
    let output = sandbox.run("can-i get pods --in chart");
    assert!(
        output.stderr.contains("chart/templates/role.yaml:10"),
        "{output:?}"
    );
}
