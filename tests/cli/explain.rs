//! `olmscan explain`

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::support::{CSV, Output, Sandbox, WATCH_ENV};

const CLUSTER: &str = "at the cluster scope";

/// The line that the API server refuses the account `demo` with.
fn denial(verb: &str, resource: &str, group: &str, scope: &str) -> String {
    format!(
        "{resource} is forbidden: User \"system:serviceaccount:ops:demo\" cannot {verb} \
         resource \"{resource}\" in API group \"{group}\" {scope}\n"
    )
}

/// Runs the command with `log` on standard input.
fn explain(sandbox: &Sandbox, arguments: &str, log: &str) -> Output {
    Output::of(&mut sandbox.command(&format!("explain {arguments}")), log)
}

/// Runs the command on a file `pod.log` that holds `log`.
fn explain_file(log: &[u8]) -> Output {
    let sandbox = Sandbox::new();
    sandbox.write("pod.log", log);
    sandbox.run("explain pod.log")
}

#[test]
fn each_denial_is_shown_once_with_the_rbac_that_ends_it() {
    let list = denial("list", "secrets", "", CLUSTER);
    let in_ops = "in the namespace \"ops\"";
    let log = [
        list.clone(),
        format!("{}\n", serde_json::json!({"error": list})),
        denial("get", "leases", "coordination.k8s.io", in_ops),
        "pods \"web\" is forbidden: exceeded quota: compute\n".into(),
        "secrets \"key\" is forbidden: cannot set an ownerRef on a resource you can't delete: \
         , <nil>\n"
            .into(),
    ];
    let output = explain(&Sandbox::new(), "", &log.concat());
    assert_eq!(output.code, 1);
    insta::assert_snapshot!(output.stdout);
}

#[test]
fn a_log_with_no_denial_is_clean_and_a_missing_one_is_not() {
    let sandbox = Sandbox::new();
    let log = "pods is forbidden: unable to validate against any constraint";
    assert_eq!(explain(&sandbox, "-", log).code, 0);
    let missing = sandbox.run("explain gone.log");
    missing.assert_failed_with("gone.log");
}

#[test]
fn a_target_leaves_what_is_still_missing_and_names_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.bundle("demo", "1.0.0");
    sandbox.edit(&format!("demo/{CSV}"), WATCH_ENV, "");
    let log = [
        denial("list", "widgets", "demo.example.com", CLUSTER),
        denial("list", "configmaps", "", CLUSTER),
        denial("list", "podsecuritypolicies", "policy", CLUSTER),
    ];
    let found = explain(&sandbox, "--against demo --format json", &log.concat()).json();
    assert_eq!(found["granted"], 1);
    let config_maps = found["denials"][0]["cause"].as_str().unwrap();
    assert!(config_maps.contains("WATCH_NAMESPACE"), "{found}");
    let policies = found["denials"][1]["cause"].as_str().unwrap();
    assert!(policies.contains("old binary"), "{found}");
}

#[test]
fn a_compressed_log_is_refused_with_the_command_that_unpacks_it() {
    let log = denial("list", "secrets", "", CLUSTER);
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(log.as_bytes()).unwrap();
    explain_file(&gzip.finish().unwrap()).assert_failed_with(
        "pod.log: the log is compressed with gzip; unpack it first, as in \
         `gzip -dc FILE | olmscan explain`",
    );
    let zstd = zstd::encode_all(log.as_bytes(), 1).unwrap();
    explain_file(&zstd).assert_failed_with("`zstd -dc FILE | olmscan explain`");
}

#[test]
fn binary_input_is_refused() {
    let output = explain(&Sandbox::new(), "", "\x7fELF\x02\x01\x01\0\0\0");
    output.assert_failed_with("standard input: the log holds binary data");
    assert_eq!(output.stdout, "");
}

#[test]
fn a_log_with_stray_bytes_or_in_utf_16_is_read() {
    let log = denial("list", "secrets", "", CLUSTER);
    let with_stray_bytes = [b"start\0\xff\n", log.as_bytes()].concat();
    let utf_16: Vec<u8> = format!("\u{feff}{log}")
        .encode_utf16()
        .flat_map(u16::to_be_bytes)
        .collect();
    for log in [with_stray_bytes, utf_16] {
        let output = explain_file(&log);
        assert!(output.stdout.ends_with("Found 1 denial.\n"), "{output:?}");
    }
}

#[test]
fn no_name_in_a_log_becomes_a_command_to_a_ci_runner() {
    let log = "User \"::error::a\" cannot get path \"/##vso[task.complete]\"\n\
               User \" \u{3000}::error::b\" cannot get path \"/##[error]\"\n\
               user \"c\" is attempting to grant RBAC permissions not currently held:\n\
               {Resources:[\"pods\"], Verbs:[\"::error::d\"]}\n";
    let stdout = explain(&Sandbox::new(), "", log).stdout;
    assert!(stdout.contains("\\::error::a may not:\n"), "{stdout}");
    assert!(stdout.ends_with("Found 3 denials.\n"), "{stdout}");
    for line in stdout.lines() {
        assert!(!line.trim_start().starts_with("::"), "{line}");
        assert!(!line.contains("##[") && !line.contains("##vso["), "{line}");
    }
}

fn explained(log: &str, flags: &str) -> serde_json::Value {
    let sandbox = Sandbox::new();
    sandbox.bundle("demo", "1.0.0");
    sandbox.write("log", log);
    sandbox
        .run(&format!("explain log --format json {flags}"))
        .json()
}

#[test]
fn a_refusal_by_admission_the_resolver_or_a_crd_check_gets_a_hint() {
    for (line, kind) in [
        (
            r#"pods "a-" is forbidden: unable to validate against any security context constraint: ["#,
            "scc",
        ),
        (
            r#"pods "a" is forbidden: violates PodSecurity "restricted:latest": runAsNonRoot != true"#,
            "pod_security",
        ),
        (
            "constraints not satisfiable: no operators found",
            "resolution",
        ),
        (
            "error validating existing CRs against new CRD's schema",
            "crd_upgrade",
        ),
        (
            r#"risk of data loss updating "a.example.com": new CRD"#,
            "crd_stored_version",
        ),
        (
            r#"validating upgrade for CRD "a.example.com": v1"#,
            "crd_upgrade_safety",
        ),
        (
            r#"CustomResourceDefinition.apiextensions.k8s.io \"a.example.com\" is invalid: spec"#,
            "crd_invalid",
        ),
    ] {
        assert_eq!(explained(line, "")["hints"][0]["kind"], kind, "{line}");
    }
    for harmless in [
        r#"Warning: would violate PodSecurity "restricted:latest""#,
        r#"CustomResourceDefinition.apiextensions.k8s.io "a.example.com" not found"#,
    ] {
        assert_eq!(explained(harmless, "")["hints"], serde_json::json!([]));
    }
}

#[test]
fn an_informers_list_is_granted_with_its_watch() {
    let refusal = r#"pods is forbidden: User "system:serviceaccount:ops:demo" cannot list resource "pods" in API group "" in the namespace "ops""#;
    let of_informer = format!("{refusal}\nfailed to list *v1.Pod: {refusal}\n");
    let found = explained(&of_informer, "");
    assert_eq!(found["denials"].as_array().unwrap().len(), 1);
    assert!(found["rbac"].as_str().unwrap().contains("[list, watch]"));

    let of_a_call = format!("failed to list pods: {refusal}");
    assert!(
        explained(&of_a_call, "")["rbac"]
            .as_str()
            .unwrap()
            .contains("[list]")
    );
}

#[test]
fn a_target_that_grants_an_informers_list_still_lacks_its_watch() {
    let log = r#"failed to list *v1.StorageClass: storageclasses.storage.k8s.io is forbidden: User "system:serviceaccount:ops:demo" cannot list resource "storageclasses" in API group "storage.k8s.io" at the cluster scope"#;
    let found = explained(log, "--against demo --platform openshift");
    assert_eq!(found["denials"][0]["verb"], "watch");
}
