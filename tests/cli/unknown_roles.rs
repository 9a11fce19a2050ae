//! A binding to a role of the cluster's, whose rules are not known.

use crate::support::{CSV, Sandbox, WATCH_ENV};

const NODES: &str =
    "        - {apiGroups: [''], resources: [nodes], verbs: [list]}\n      clusterPermissions:";

/// 1.1.0 has lost its watch setting and its leases, and has nodes in a Role.
fn faulty_package(binding_kind: &str, role: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for version in ["1.0.0", "1.1.0"] {
        sandbox.bundle(&format!("demo/{version}"), version);
    }
    let csv = format!("demo/1.1.0/{CSV}");
    sandbox.edit(&csv, WATCH_ENV, "");
    sandbox.edit(&csv, "[leases]", "[leasecandidates]");
    sandbox.edit(
        &csv,
        "[poddisruptionbudgets], verbs: [create]",
        "[poddisruptionbudgets], verbs: [get]",
    );
    sandbox.edit(&csv, "      clusterPermissions:", NODES);
    let binding = format!(
        "apiVersion: rbac.authorization.k8s.io/v1\n\
         kind: {binding_kind}\n\
         metadata: {{name: extra}}\n\
         roleRef: {{kind: ClusterRole, name: '{role}'}}\n\
         subjects: [{{kind: ServiceAccount, name: demo, namespace: openshift-operators}}]\n"
    );
    sandbox.write("demo/1.1.0/manifests/binding.yaml", binding);
    sandbox
}

#[test]
fn a_role_binding_leaves_doubt_only_in_its_namespace() {
    for role in ["cluster-monitoring-view", "system:no-such-role"] {
        let output = faulty_package("RoleBinding", role).check("demo/1.1.0");
        for rule in [
            "watch-exceeds-rbac",
            "cluster-resource-in-role",
            "permission-dropped",
        ] {
            output.assert_found(rule);
        }
        assert!(
            !output
                .rules()
                .contains(&"leader-election-not-granted".to_owned())
        );
        assert!(output.skips_of("leader-election-not-granted")[0].contains(role));
    }
}

#[test]
fn a_cluster_role_binding_makes_each_rule_say_that_it_could_not_judge() {
    let output =
        faulty_package("ClusterRoleBinding", "cluster-monitoring-view").check("demo/1.1.0");
    for rule in [
        "watch-exceeds-rbac",
        "cluster-resource-in-role",
        "leader-election-not-granted",
        "permission-dropped",
    ] {
        assert!(!output.rules().contains(&rule.to_owned()), "{rule}");
        assert!(
            output.skips_of(rule)[0].contains("`cluster-monitoring-view`"),
            "{rule}"
        );
    }
}

#[test]
fn needs_can_i_and_explain_agree_on_what_is_denied_and_what_is_unknown() {
    let sandbox = faulty_package("RoleBinding", "cluster-monitoring-view");
    let role = |kind| {
        format!("kind: {kind}\nrules: [{{apiGroups: [''], resources: [secrets], verbs: [list]}}]")
    };
    sandbox.write("wide.yaml", role("ClusterRole"));
    sandbox.write("own.yaml", role("Role"));
    sandbox
        .check("demo/1.1.0 --needs wide.yaml")
        .assert_found("permission-missing");
    let doubtful = sandbox.check("demo/1.1.0 --needs own.yaml --select permission-missing");
    assert_eq!(
        (doubtful.code, doubtful.skips_of("permission-missing").len()),
        (0, 1)
    );

    let ask = "can-i list secrets --in demo/1.1.0 --install-namespace openshift-operators";
    assert!(
        sandbox
            .run(ask)
            .stderr
            .contains("`cluster-monitoring-view`")
    );
    assert!(
        !sandbox
            .run(&format!("{ask} -A"))
            .stderr
            .contains("cluster-monitoring-view")
    );

    let denial = "User \"system:serviceaccount:openshift-operators:demo\" \
                  cannot list resource \"secrets\" in API group \"\"";
    for (place, is_in_doubt) in [
        ("at the cluster scope", false),
        ("in the namespace \"openshift-operators\"", true),
    ] {
        sandbox.write("pod.log", format!("{denial} {place}"));
        let output = sandbox.run("explain pod.log --against demo/1.1.0");
        assert_eq!(
            (
                output.code,
                output.stdout.contains("cluster-monitoring-view")
            ),
            (1, is_in_doubt)
        );
    }
}
