use crate::kube::{Binding, Container, EnvVar, Subject};
use crate::olm::Mode;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "hardcoded-namespace",
    class: Class::Fault,
    severity: Warning,
    summary: "The bundle works only when it is installed in one particular namespace",
    doc: "\
The user picks the install namespace, and OLM rewrites neither env values nor the subjects of
shipped bindings. Two things are reported: a variable such as `OPERATOR_NAMESPACE` or
`POD_NAMESPACE` with a literal value, and a shipped ClusterRoleBinding that names a deployment's
account in a fixed namespace.

The namespace that the CSV suggests is accepted. When it suggests none and supports AllNamespaces, so
is the platform's global namespace: `openshift-operators`, or on Kubernetes `operators`.",
    sources: &[],
    requires: &[],
    check: Check::Bundle(check),
};

/// The variables that operators commonly read their own namespace from, also after `MY_`.
const OWN_NAMESPACE_NAMES: &[&str] = &[
    "OPERATOR_NAMESPACE",
    "POD_NAMESPACE",
    "CONTROLLER_NAMESPACE",
    "DEPLOYMENT_NAMESPACE",
];

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let suggested = bundle.csv.suggested_namespace();
    let expected = &match &suggested {
        Some(namespace) => vec![namespace.as_str()],
        None if bundle.supports(Mode::All) => cx.platform.possible_global_namespaces(),
        None => Vec::new(),
    };
    let variables = cx.operator.containers().flat_map(Container::env);
    for variable in variables.unique_by(|variable| variable.name.text()) {
        let name = variable.name.text().trim_start_matches("MY_");
        if OWN_NAMESPACE_NAMES.contains(&name) && is_unexpected(variable.value().text(), expected) {
            out.report(describe_variable(variable));
        }
    }
    for binding in cx
        .operator
        .grants
        .bindings
        .iter()
        .filter(|binding| binding.is_cluster)
    {
        for account in cx.operator.workload_accounts() {
            let subjects = binding
                .subjects
                .iter()
                .filter(|subject| subject.kind == Subject::ACCOUNT && subject.name == account)
                .collect_vec();
            if let Some(first) = subjects.first()
                && subjects
                    .iter()
                    .all(|subject| is_unexpected(subject.namespace, expected))
            {
                out.report(describe_binding(binding, first));
            }
        }
    }
}

/// `$(NAME)` is filled in by the kubelet, so it is no fixed namespace.
fn is_unexpected(namespace: &str, expected: &[&str]) -> bool {
    !namespace.is_empty() && !namespace.contains("$(") && !expected.contains(&namespace)
}

fn describe_variable(variable: EnvVar) -> Draft {
    let name = variable.name.text();
    let message = format!("`{name}` is fixed to `{}`", variable.value().text());
    let effect =
        "installed anywhere else, the operator looks for its own objects in the wrong namespace";
    let source = "valueFrom:\n    fieldRef:\n      fieldPath: metadata.namespace";
    Draft::new(variable.value(), message, "take the namespace from the pod")
        .about(name)
        .effect(effect)
        .yaml(format!("- name: {name}\n  {source}"))
}

fn describe_binding(binding: &Binding, subject: &Subject) -> Draft {
    let message = format!(
        "{} binds `{}` only in the namespace `{}`",
        binding.object, subject.name, subject.namespace
    );
    let help =
        "move the role's rules to `clusterPermissions`, which OLM binds wherever it installs";
    let role = binding.role_name.text();
    Draft::new(subject.namespace_node(), message, help)
        .about(binding.object.name)
        .effect(format!(
            "installed anywhere else, the account does not get `{role}`"
        ))
}
