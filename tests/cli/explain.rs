//! `olmscan explain`

use crate::support::{CSV, Output, Sandbox, WATCH_ENV};

fn denial(verb: &str, resource: &str, group: &str, place: &str) -> String {
    format!(
        "{resource} is forbidden: User \"system:serviceaccount:ops:demo\" cannot {verb} resource \"{resource}\" \
         in API group \"{group}\" {place}\n"
    )
}

fn explain(sandbox: &Sandbox, arguments: &str, log: &str) -> Output {
    Output::of(&mut sandbox.command(&format!("explain {arguments}")), log)
}

#[test]
fn each_denial_is_shown_once_with_the_rbac_that_ends_it() {
    let list = denial("list", "secrets", "", "at the cluster scope");
    let log = [
        list.clone(),
        format!("{}\n", serde_json::json!({"error": list})),
        denial("get", "leases", "coordination.k8s.io", "in the namespace \"ops\""),
        "pods \"web\" is forbidden: exceeded quota: compute\n".into(),
        "secrets \"key\" is forbidden: cannot set an ownerRef on a resource you can't delete: , <nil>\n".into(),
    ];
    let output = explain(&Sandbox::new(), "", &log.concat());
    assert_eq!(output.code, 1);
    insta::assert_snapshot!(output.stdout);
}

#[test]
fn a_log_with_no_denial_is_clean_and_a_missing_one_is_not() {
    let sandbox = Sandbox::new();
    assert_eq!(
        explain(
            &sandbox,
            "-",
            "pods is forbidden: unable to validate against any constraint"
        )
        .code,
        0
    );
    sandbox
        .run("explain gone.log")
        .assert_failed_with("gone.log");
}

#[test]
fn a_target_leaves_what_is_still_missing_and_names_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.bundle("demo", "1.0.0");
    sandbox.edit(&format!("demo/{CSV}"), WATCH_ENV, "");
    let log = [
        ("widgets", "demo.example.com"),
        ("configmaps", ""),
        ("podsecuritypolicies", "policy"),
    ]
    .map(|(resource, group)| denial("list", resource, group, "at the cluster scope"));
    let found = explain(&sandbox, "--against demo --format json", &log.concat()).json();
    let cause = |at: usize| found["denials"][at]["cause"].as_str().unwrap();
    assert_eq!(found["granted"], 1);
    assert!(
        cause(0).contains("WATCH_NAMESPACE") && cause(1).contains("old binary"),
        "{found}"
    );
}
