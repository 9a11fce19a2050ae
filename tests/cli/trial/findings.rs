//! Each kind of fault in the widgets operator, and its sound form.

use serde_json::json;

use super::{Demo, QUICK, said};
use crate::support::{CSV, TRIAL};

const WEBHOOK: &str = "  webhookdefinitions:
  - type: ValidatingAdmissionWebhook
    generateName: widgets.demo.example.com
    deploymentName: demo-operator
    targetPort: 9443
    webhookPath: /validate
    sideEffects: None
    admissionReviewVersions: [v1]
    rules: [{apiGroups: [demo.example.com], apiVersions: [v1], resources: [widgets], operations: [CREATE]}]
  install:";

#[test]
fn the_sound_operator_passes_in_every_mode_and_the_report_says_how_far_it_got() {
    let output = Demo::widgets().trial("--platform openshift");

    assert_eq!((output.code, said(&output)), (0, vec![]), "{output:?}");
    let modes = [
        "OwnNamespace",
        "SingleNamespace",
        "MultiNamespace",
        "AllNamespaces",
    ];
    assert_eq!(output.column("trials", "mode"), modes);
    assert_eq!(output.column("trials", "outcome"), ["passed"; 4]);
    let trial = &output.json()["trials"][1];
    assert_eq!(trial["reconciled"], json!(["Widget `sample`"]));
    assert_eq!(trial["variations_tried"], 3);
    let deleted = json!({
        "verb": "delete", "group": "apps", "resource": "deployments",
        "namespace": "trial-target", "allowed": true, "account": "demo",
    });
    assert!(trial["requests"].as_array().unwrap().contains(&deleted));
    // It hands on `pods/log`, and needs `finalizers` for its owner references.
    let patch_events = json!({"apiGroups": [""], "resources": ["events"], "verbs": ["patch"]});
    assert_eq!(trial["unused"], json!([patch_events]));
}

#[test]
fn one_run_lists_all_that_is_missing_and_its_fixes_make_the_operator_pass() {
    let demo = Demo::widgets();
    for resource in [
        "configmaps",
        "events",
        "leases",
        "networkpolicies",
        "pods/log",
        "secrets",
    ] {
        demo.cut(resource);
    }
    demo.cut("widgets/finalizers");
    demo.edit("[list, watch, create, update, delete]", "[create]");

    let arguments = "--mode single --platform openshift --budget 30";
    let output = demo.trial(arguments);

    let lead = "permission-denied: the account `demo` was refused";
    let sample = "when Widget `sample`";
    let referring = format!("{sample} had `spec.credentialsSecretRef` filled in");
    assert_eq!(
        said(&output),
        [
            format!("error {lead} create on configmaps {referring}"),
            format!(
                "error {lead} list and watch on deployments.apps at the start, and later \
                 delete and update"
            ),
            format!(
                "error {lead} create on roles.rbac.authorization.k8s.io, as it lacks what they \
                 grant on pods/log, {sample} had `spec.colour` set to `green`"
            ),
            format!(
                "error {lead} get on leases.coordination.k8s.io at the start, and later \
                 create and update"
            ),
            format!(
                "error {lead} create on networkpolicies.networking.k8s.io {sample} had \
                 `spec.exposed` set to true"
            ),
            format!("error {lead} get on secrets {referring}"),
            format!(
                "error {lead} create on deployments.apps, as it may not update \
                 widgets.demo.example.com/finalizers, {sample} was created"
            ),
            format!("warning {lead} create on events at the start, so its events are lost"),
        ]
    );
    assert_eq!(output.code, 1);
    assert_eq!(output.column("trials", "outcome"), ["failed"]);

    let fixed = demo.trial(&format!("{arguments} --fix --unsafe-fixes"));
    assert_eq!((fixed.code, said(&fixed)), (0, vec![]), "{fixed:?}");
}

#[test]
fn what_the_operator_goes_on_to_grant_itself_is_no_fault() {
    let demo = Demo::with_quirk("binds-itself");
    demo.grant_across_cluster(
        "{apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings, clusterroles], verbs: [create, bind]}",
    );

    let output = demo.trial(QUICK);

    assert_eq!((output.code, said(&output)), (0, vec![]), "{output:?}");
    let requests = output.json()["trials"][0]["requests"].clone();
    let mut requests = requests.as_array().unwrap().iter();
    assert!(requests.any(|one| one["resource"] == "pods" && one["allowed"] == false));
}

#[test]
fn a_probe_is_a_warning_and_is_not_granted() {
    let output = Demo::with_quirk("probes").trial(QUICK);

    let expected = "warning permission-denied: the account `demo` was refused list on nodes at \
                    the start, and carried on";
    assert_eq!((output.code, said(&output)), (0, vec![expected.to_owned()]));
    assert!(output.each("help")[0].contains("clusterPermissions"));
}

#[test]
fn a_cache_across_the_cluster_exceeds_its_grants() {
    let output = Demo::with_quirk("watches-everything").trial(QUICK);

    let expected = "error watch-exceeds-rbac: `demo-operator` watched deployments.apps and \
                    widgets.demo.example.com in all namespaces at the start, but may list them \
                    only in some";
    assert_eq!(said(&output), [expected]);
    assert!(output.each("effect")[0].ends_with("at the cluster scope"));
}

#[test]
fn a_cache_across_the_cluster_puts_kinds_at_risk_that_it_has_not_read_yet() {
    let demo = Demo::with_quirk("watches-everything");
    demo.grant_across_cluster(
        "{apiGroups: [apps, demo.example.com], resources: [deployments, widgets], verbs: [list, watch]}",
    );
    demo.edit(
        "[configmaps], verbs: [create]",
        "[configmaps], verbs: [list]",
    );

    assert_eq!(
        said(&demo.trial("--mode single --budget 0")),
        [
            "warning watch-exceeds-rbac: `demo-operator` keeps a cache across the cluster, but may \
             list configmaps only in some namespaces",
            "note install-mode-ignored: in SingleNamespace, `demo-operator` watched its resources \
             in all namespaces",
        ]
    );
}

#[test]
fn an_operator_that_is_told_its_targets_may_still_ignore_them() {
    let output = Demo::with_quirk("watches-home").trial("--mode own,single --budget 0");

    let expected = "error install-mode-ignored: in SingleNamespace, `demo-operator` watched its \
                    resources only in its own namespace";
    assert_eq!(said(&output), [expected]);
    assert_eq!(output.column("trials", "outcome"), ["passed", "failed"]);
}

#[test]
fn the_webhook_is_called_and_its_refusal_is_a_warning() {
    let demo = Demo::widgets();
    demo.edit("--leader-elect", "--webhook");
    demo.edit("  install:", WEBHOOK);
    let unlucky =
        "{apiVersion: demo.example.com/v1, kind: Widget, metadata: {name: b}, spec: {size: 13}}";
    demo.files.write("more.yaml", unlucky);

    let output = demo.trial(&format!("{QUICK} --resources more.yaml"));

    assert_eq!(
        (output.code, output.rules()),
        (0, vec!["example-refused".into()])
    );
    assert!(output.each("effect")[0].ends_with("13 is an unlucky size"));
    assert_eq!(output.findings()[0]["location"]["path"], "more.yaml");
}

#[test]
fn a_blank_example_is_a_warning_and_is_filled_in() {
    let demo = Demo::widgets();
    demo.edit(r#"{"size": 1}"#, "{}");
    let required = "          spec:\n            required: [size]\n";
    demo.files
        .edit("demo/manifests/widgets.yaml", "          spec:\n", required);

    let output = demo.trial(QUICK);

    assert_eq!(
        (output.code, output.rules()),
        (0, vec!["example-refused".into()])
    );
    assert_eq!(output.column("trials", "outcome"), ["passed"]);
}

#[test]
fn a_panic_on_an_example_is_an_error_and_to_waive_it_makes_no_pass() {
    let demo = Demo::with_quirk("panics");

    let output = demo.trial(QUICK);

    let expected = "error operator-crashed: the container `manager` exited with status 2 when \
                    Widget `sample` was created";
    assert_eq!((output.code, said(&output)), (1, vec![expected.to_owned()]));
    assert!(output.each("effect")[0].starts_with("panic: this widget is too much"));

    let waiver = "[[waivers]]\nrule = \"operator-crashed\"\nreason = \"known\"\n";
    demo.files.append("olmscan.toml", waiver);
    demo.trial(QUICK)
        .assert_failed_with("is inconclusive: the container `manager` exited");
}

#[test]
fn an_operator_that_does_no_work_is_inconclusive() {
    let silent = Demo::with_quirk("sleeps").trial(QUICK);
    silent.assert_failed_with("the operator never reached the API server");
    assert_eq!(silent.column("trials", "outcome"), ["inconclusive"]);

    let idle = Demo::with_quirk("does-nothing").trial(QUICK);
    idle.assert_failed_with("the operator touched none of the examples");
}

#[test]
fn an_operator_that_only_reports_failure_is_inconclusive() {
    let demo = Demo::with_quirk("only-fails");
    let edit_crd = |from, to| demo.files.edit("demo/manifests/widgets.yaml", from, to);
    edit_crd("    schema:", "    subresources: {status: {}}\n    schema:");
    edit_crd(
        "          spec:",
        "          status: {x-kubernetes-preserve-unknown-fields: true}\n          spec:",
    );
    demo.edit("[widgets/finalizers]", "[widgets/status]");

    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: playbook}}";
    demo.files.write("secret.yaml", secret);

    let outputs = "--resources secret.yaml --format text --format json=report.json";
    let output = demo.files.run(&format!("trial demo {QUICK} {outputs}"));

    output.assert_failed_with("only wrote in each example's status that it is not ready");
    let line = "the status of Widget `sample` says that Failure is True: no ***";
    assert!(output.stdout.contains(line), "{output:?}");
    let said = json!({"resource": "Widget `sample`", "message": "Failure is True: no ***"});
    let report: serde_json::Value = serde_json::from_str(&demo.files.read("report.json")).unwrap();
    assert_eq!(report["trials"][0]["unready"], json!([said]));
}

#[test]
fn the_build_information_names_the_release_of_an_image() {
    let demo = Demo::widgets();
    demo.files.bundle_of(TRIAL, "demo", "1.1.0");
    let digest = format!("operator@sha256:{}", "a".repeat(64));
    demo.edit("operator:v1.1.0", &digest);

    let output = demo.trial(&format!(
        "{QUICK} --image registry.example/demo/operator:v1.0.0"
    ));

    let expected = "warning stale-image: version 1.1.0 runs a program that was built as 1.0.0";
    assert_eq!(said(&output), [expected]);
}

#[test]
fn an_upgrade_meets_the_objects_of_the_previous_version() {
    let demo = Demo::widgets();
    demo.files.bundle_of(TRIAL, "old/bundle", "0.9.0");
    demo.files.edit(
        &format!("old/bundle/{CSV}"),
        "operator:v0.9.0",
        "operator:v1.0.0",
    );
    demo.cut("services");

    let output = demo.trial(&format!("{QUICK} --previous old/bundle"));

    let expected = "error permission-denied: the account `demo` was refused create on services \
                    after the upgrade";
    assert_eq!(said(&output), [expected]);
}

#[test]
fn there_is_no_upgrade_in_a_mode_that_the_previous_version_lacks() {
    let demo = Demo::widgets();
    demo.files.bundle_of(TRIAL, "old/bundle", "1.0.0");
    demo.files.edit(
        &format!("old/bundle/{CSV}"),
        "OwnNamespace, supported: true",
        "OwnNamespace, supported: false",
    );
    demo.cut("leases");

    let output = demo.trial(&format!("{QUICK} --previous old/bundle"));

    let said = said(&output);
    assert!(said[0].contains(" at the start"), "{said:?}");
    let note = "the upgrade: the previous version does not support this mode";
    assert!(output.stdout.contains(note), "{output:?}");
}

#[test]
fn an_upgrade_of_the_sound_operator_passes() {
    let demo = Demo::widgets();
    demo.files.bundle_of(TRIAL, "old/bundle", "1.0.0");

    let output = demo.trial("--mode all --budget 0 --previous old/bundle");

    assert_eq!((output.code, said(&output)), (0, vec![]), "{output:?}");
}

#[test]
fn a_baseline_hides_a_denial_and_only_a_whole_trial_calls_it_fixed() {
    let demo = Demo::widgets();
    for mode in ["Single", "Multi"] {
        let claim = format!("{mode}Namespace, supported: ");
        demo.edit(&format!("{claim}true"), &format!("{claim}false"));
    }
    demo.edit("resources: [services]", "resources: [others]");
    assert_eq!(
        demo.trial(&format!("{QUICK} --write-baseline known.json"))
            .code,
        0
    );
    let known = demo.trial(&format!("{QUICK} --baseline known.json"));
    assert_eq!(
        (known.code, &known.json()["summary"]["suppressed"]),
        (0, &json!(1))
    );

    demo.edit("resources: [others]", "resources: [services]");
    let fixed = |output: crate::support::Output| output.column("fixed", "rule");
    assert_eq!(
        fixed(demo.files.check("demo --baseline known.json")),
        [""; 0]
    );
    assert_eq!(
        fixed(demo.trial(&format!("{QUICK} --baseline known.json"))),
        [""; 0]
    );
    let whole = demo.trial("--budget 0 --baseline known.json");
    assert_eq!(fixed(whole), ["permission-denied"]);
}
