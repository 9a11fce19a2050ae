//! The real API server, set up for a trial, answers as `can-i` does.

use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use super::{Demo, result};

/// Roles that reach the account by aggregation, through a group, and from the cluster's own.
const SHIPPED: [&str; 5] = [
    "kind: ClusterRole, metadata: {name: gathers},
     aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: of-it}}]}",
    "kind: ClusterRole, metadata: {name: part, labels: {part: of-it}},
     rules: [{apiGroups: [batch], resources: ['*/status'], verbs: [patch]}]",
    "kind: ClusterRoleBinding, metadata: {name: gathers}, roleRef: {kind: ClusterRole, name: gathers},
     subjects: [{kind: Group, name: 'system:serviceaccounts:trial-operator'}]",
    "kind: RoleBinding, metadata: {name: views}, roleRef: {kind: ClusterRole, name: view},
     subjects: [{kind: ServiceAccount, name: demo}]",
    "kind: ClusterRole, metadata: {name: unbound}, rules: [{apiGroups: ['*'], resources: ['*'], verbs: ['*']}]",
];

/// A verb, a group, a resource, a subresource and a name.
const REQUESTS: [[&str; 5]; 13] = [
    ["list", "demo.example.com", "widgets", "", ""],
    ["delete", "demo.example.com", "widgets", "", ""],
    ["update", "demo.example.com", "widgets", "finalizers", ""],
    ["patch", "batch", "jobs", "status", ""],
    ["patch", "batch", "jobs", "", ""],
    ["list", "", "pods", "", ""],
    ["list", "", "secrets", "", ""],
    ["watch", "", "namespaces", "", ""],
    ["delete", "", "services", "", "named"],
    ["delete", "", "services", "", "other"],
    [
        "patch",
        "operators.coreos.com",
        "operatorconditions",
        "",
        "demo.v1.0.0",
    ],
    [
        "patch",
        "operators.coreos.com",
        "operatorconditions",
        "",
        "other",
    ],
    ["list", "project.openshift.io", "projects", "", ""],
];
const NAMESPACES: [&str; 5] = [
    "",
    "trial-operator",
    "trial-target",
    "trial-target-2",
    "default",
];

fn question(request: [&str; 5], namespace: &str) -> String {
    format!("may {},{namespace}", request.join(","))
}

/// `can-i` asks about what has no namespace across the cluster, as kubectl does.
fn questions() -> impl Iterator<Item = ([&'static str; 5], &'static str)> {
    iproduct!(REQUESTS, NAMESPACES).filter(|(request, namespace)| {
        namespace.is_empty() || !["namespaces", "projects"].contains(&request[2])
    })
}

fn can_i(demo: &Demo, install: &str, request: [&str; 5], namespace: &str) -> bool {
    let [verb, group, resource, subresource, name] = request;
    let with = |lead: &str, part: &str| match part {
        "" => String::new(),
        _ => format!("{lead}{part}"),
    };
    let target = format!("{resource}{}{}", with(".", group), with("/", name));
    let place = if namespace.is_empty() { "-A" } else { "-n" };
    let subresource = with("--subresource ", subresource);
    let command = format!("can-i {verb} {target} {subresource} {place} {namespace} {install}");
    let output = demo.files.run(&command);
    assert!(output.code < 2, "{output:?}");
    output.code == 0
}

#[test]
fn the_server_answers_as_the_engine_does() {
    let tries = questions().map(|(request, namespace)| question(request, namespace));
    let demo = Demo::intruder(&tries.collect_vec());
    demo.grant_across_cluster(
        "{apiGroups: [''], resources: [services], resourceNames: [named], verbs: [delete]}",
    );
    for (at, fields) in SHIPPED.iter().enumerate() {
        let object = format!("{{apiVersion: rbac.authorization.k8s.io/v1, {fields}}}");
        demo.files
            .write(&format!("demo/manifests/{at}.yaml"), object);
    }
    let installs = [
        ("kubernetes", "OwnNamespace", ""),
        (
            "kubernetes",
            "MultiNamespace",
            "trial-target trial-target-2",
        ),
        ("kubernetes", "AllNamespaces", ""),
        ("openshift", "SingleNamespace", "trial-target"),
    ];
    for (platform, mode, targets) in installs {
        let cluster = format!("--platform {platform} --mode {mode}");
        demo.trial(&format!("{cluster} --namespace trial-operator --keep kept"));
        let log = demo.log(mode);

        let targets = targets.split_whitespace();
        let targets = targets
            .map(|name| format!("--target-namespace {name}"))
            .join(" ");
        let install = format!("--in demo {cluster} --install-namespace trial-operator {targets}");
        let answers = questions().par_bridge().map(|(request, namespace)| {
            let question = question(request, namespace);
            let is_allowed = result(&log, &question) == "yes";
            let expected = can_i(&demo, &install, request, namespace);
            assert_eq!(is_allowed, expected, "{mode}: {question}");
            is_allowed
        });
        let answers: Vec<bool> = answers.collect();
        assert!(answers.contains(&true) && answers.contains(&false));
    }
}
