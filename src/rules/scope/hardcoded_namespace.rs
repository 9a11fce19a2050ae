use crate::kube::Subject;
use crate::olm::Mode;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "hardcoded-namespace",
    severity: Warning,
    summary: "The bundle works only when it is installed in one particular namespace",
    doc: "\
The user picks the install namespace, and OLM rewrites neither env values nor the subjects of shipped bindings. Reported
are a variable such as `OPERATOR_NAMESPACE` or `POD_NAMESPACE` with a literal value, and a shipped ClusterRoleBinding
that names a deployment's account in a fixed namespace.

The suggested namespace is accepted, and so is `openshift-operators` when AllNamespaces is supported and none is
suggested.",
    check: Check::Bundle(check),
};

const OWN_NAMESPACE_NAMES: &[&str] = &[
    "OPERATOR_NAMESPACE",
    "POD_NAMESPACE",
    "CONTROLLER_NAMESPACE",
    "DEPLOYMENT_NAMESPACE",
];

fn check(cx: &Context, out: &mut Verdict) {
    let bundle = cx.bundle;
    let expected = bundle.suggested_namespace().or(bundle
        .supports(Mode::All)
        .then(|| "openshift-operators".to_owned()));
    let is_foreign = |namespace: &str| {
        !namespace.is_empty() && !namespace.contains("$(") && Some(namespace) != expected.as_deref()
    };
    for env in bundle
        .containers()
        .flat_map(|container| container.env())
        .unique_by(|env| env.get("name").text())
    {
        let (name, value) = (env.get("name").text(), env.get("value"));
        if OWN_NAMESPACE_NAMES.contains(&name.trim_start_matches("MY_")) && is_foreign(value.text())
        {
            let draft = Draft::new(value, format!("`{name}` is fixed to `{}`", value.text()), "take it from the pod")
                .effect("installed anywhere else, the operator looks for its own objects in the wrong namespace")
                .yaml(format!("- name: {name}\n  valueFrom:\n    fieldRef:\n      fieldPath: metadata.namespace"));
            out.report(draft.about(name));
        }
    }
    for binding in bundle.bindings.iter().filter(|binding| binding.is_cluster) {
        for account in bundle.workload_accounts() {
            let subjects = binding
                .subjects
                .iter()
                .filter(|subject| subject.kind == Subject::ACCOUNT && subject.name == account);
            let subjects = subjects.collect_vec();
            let Some(subject) = subjects
                .first()
                .filter(|_| subjects.iter().all(|subject| is_foreign(subject.namespace)))
            else {
                continue;
            };
            let message = format!(
                "{} binds `{account}` only in the namespace `{}`",
                binding.object, subject.namespace
            );
            let help = "move the role's rules to `clusterPermissions`, which OLM binds wherever it installs";
            let effect = format!(
                "installed anywhere else, the account does not get `{}`",
                binding.role_name.text()
            );
            out.report(
                Draft::new(subject.node.get("namespace"), message, help)
                    .about(binding.object.name)
                    .effect(effect),
            );
        }
    }
}
