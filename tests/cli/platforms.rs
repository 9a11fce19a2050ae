//! Which platform a target is judged for, and what Helm is told of it.

use crate::support::{CSV, Sandbox};

const LIST_CLASSES: &str = "can-i list storageclasses --in";

fn platform(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    sandbox.check(arguments).column("checked", "platform")
}

fn with_range(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.bundle(folder, "1.0.0");
    sandbox.append(
        &format!("{folder}/metadata/annotations.yaml"),
        "  com.redhat.openshift.versions: v4.14\n",
    );
    sandbox
}

#[test]
fn a_flag_wins_over_a_profile_and_a_profile_over_the_bundles_range() {
    let sandbox = with_range("demo");
    for (flags, expected) in [
        ("", "openshift"),
        ("--profile operatorhub", "kubernetes"),
        (
            "--profile operatorhub --openshift-version 4.18",
            "openshift",
        ),
        ("--profile certified --platform kubernetes", "kubernetes"),
    ] {
        assert_eq!(platform(&sandbox, &format!("demo {flags}")), [expected]);
    }
    assert!(
        sandbox
            .run("check demo")
            .stdout
            .contains("Judged for OpenShift.")
    );
    sandbox
        .run("check demo --platform kubernetes --openshift-version 4.18")
        .assert_failed_with("does not go with");
}

#[test]
fn a_repository_gives_the_platform_to_check_and_to_can_i() {
    let sandbox = Sandbox::new();
    let bundle = "operators/demo/1.0.0";
    sandbox.bundle(bundle, "1.0.0");
    sandbox.write("operators/demo/ci.yaml", "updateGraph: semver-mode\n");
    assert_eq!(platform(&sandbox, bundle), ["kubernetes"]);
    assert_eq!(sandbox.run(&format!("{LIST_CLASSES} {bundle}")).code, 1);

    sandbox.write("config.yaml", "organization: community-operators\n");
    assert_eq!(platform(&sandbox, bundle), ["openshift"]);
    assert_eq!(sandbox.run(&format!("{LIST_CLASSES} {bundle}")).code, 0);
}

#[test]
fn can_i_knows_what_openshift_gives_every_account() {
    let sandbox = with_range("demo");
    for (question, code) in [
        ("list storageclasses", 0),
        ("list storageclasses --platform kubernetes", 1),
        ("watch storageclasses", 1),
        ("use securitycontextconstraints/restricted-v2", 0),
        ("use securitycontextconstraints/anyuid", 1),
        ("get imagestreams --subresource layers", 0),
        ("get imagestreams --subresource layers -n other", 1),
        ("get templates.template.openshift.io -n openshift", 0),
        (
            "get configmaps -n openshift-operators --mode OwnNamespace",
            0,
        ),
    ] {
        let output = sandbox.run(&format!("can-i {question} --in demo"));
        assert_eq!(output.code, code, "{question}: {}", output.stderr);
    }
}

#[test]
fn the_roles_of_openshift_are_known_there() {
    for (role, question, answer) in [
        ("view", "list routes", "allowed by"),
        ("cluster-monitoring-view", "list secrets", "no rule of"),
        ("cluster-reader", "list nodes", "allowed by"),
        ("cluster-reader", "list secrets", "does not know"),
    ] {
        let sandbox = with_range("demo");
        sandbox.write(
            "demo/manifests/binding.yaml",
            format!(
                "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding\n\
                 metadata: {{name: extra}}\nroleRef: {{kind: ClusterRole, name: {role}}}\n\
                 subjects: [{{kind: ServiceAccount, name: demo, namespace: openshift-operators}}]\n"
            ),
        );
        let said = sandbox.run(&format!("can-i {question} --in demo")).stderr;
        assert!(said.contains(answer), "{role}, {question}: {said}");
    }
}

#[test]
fn explain_leaves_out_what_the_platform_grants() {
    let sandbox = with_range("demo");
    sandbox.write(
        "log",
        "User \"system:serviceaccount:ops:demo\" cannot list resource \"storageclasses\" \
         in API group \"storage.k8s.io\" at the cluster scope",
    );
    let explain = "explain log --against demo";
    assert_eq!(sandbox.run(explain).code, 0);
    assert_eq!(
        sandbox
            .run(&format!("{explain} --platform kubernetes"))
            .code,
        1
    );
}

#[test]
fn a_constraint_that_is_not_known_is_a_skip_and_not_a_pass() {
    let sandbox = with_range("demo");
    let csv = format!("demo/{CSV}");
    sandbox.edit(
        &csv,
        "containers:",
        "hostNetwork: true\n              containers:",
    );
    sandbox.edit(
        &csv,
        "{apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [create]}",
        "{apiGroups: [security.openshift.io], resources: [securitycontextconstraints], \
         resourceNames: [custom], verbs: [use]}",
    );
    assert_eq!(sandbox.check("demo").skips_of("scc-not-granted").len(), 1);
}

/// Whether a chart renders under these flags, when it insists on `condition`.
fn renders(condition: &str, flags: &str) -> bool {
    let sandbox = Sandbox::new();
    sandbox.chart("chart");
    let guard = format!("{{{{ if not ({condition}) }}}}{{{{ fail \"unmet\" }}}}{{{{ end }}}}");
    sandbox.write("chart/templates/guard.yaml", guard);
    let output = sandbox.run(&format!("check chart {flags}"));
    assert!(
        output.code != 2 || output.stderr.contains("unmet"),
        "{}",
        output.stderr
    );
    output.code != 2
}

#[test]
fn helm_is_told_the_cluster() {
    let has = |api: &str| format!(".Capabilities.APIVersions.Has \"{api}\"");
    let is_1_26 = "eq .Capabilities.KubeVersion.Minor \"26\"".to_owned();
    for (condition, flags) in [
        (is_1_26.clone(), "--kube-version 1.26"),
        (is_1_26, "--openshift-version 4.13"),
        (
            has("policy/v1beta1/PodSecurityPolicy"),
            "--kube-version 1.24",
        ),
        (has("route.openshift.io/v1"), "--platform openshift"),
        (
            "eq .Capabilities.KubeVersion.Version \"v1.26.5\"".to_owned(),
            "--kube-version 1.26.5",
        ),
        (has("monitoring.coreos.com/v1"), "--platform openshift"),
        (has("example.com/v1"), "--api-versions example.com/v1"),
        (
            "eq .Release.Namespace \"ops\"".to_owned(),
            "--namespace ops",
        ),
        (
            "eq .Release.Name \"mine\"".to_owned(),
            "--release-name mine",
        ),
    ] {
        assert!(renders(&condition, flags), "{flags}");
        assert!(!renders(&condition, ""), "{condition}");
    }
    assert!(renders(&has("policy/v1/PodDisruptionBudget"), ""));
}
