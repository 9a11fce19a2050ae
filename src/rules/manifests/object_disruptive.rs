use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "object-disruptive",
    severity: Warning,
    summary: "A shipped object can harm the whole cluster",
    doc: "\
Reported are a PodDisruptionBudget that allows no eviction, a PriorityClass that is the global default, and a shipped
role that may change one of OpenShift's built-in security context constraints by name.",
    requires: &[],
    check: Check::Bundle(check),
};

const BUILT_IN_CONSTRAINTS: &[&str] = &[
    "anyuid",
    "hostaccess",
    "hostmount-anyuid",
    "hostnetwork",
    "node-exporter",
    "nonroot",
    "privileged",
    "restricted",
];

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    for object in &cx.operator.objects {
        let (path, values, effect): (_, &[&str], _) = match object.kind {
            "PodDisruptionBudget" if object.node.at("spec.minAvailable").exists() => {
                ("spec.minAvailable", &["100%"], "blocks every node drain")
            }
            "PodDisruptionBudget" => (
                "spec.maxUnavailable",
                &["0", "0%"],
                "blocks every node drain",
            ),
            "PriorityClass" => (
                "globalDefault",
                &["true"],
                "sets the priority of every pod in the cluster",
            ),
            _ => continue,
        };
        let node = object.node.at(path);
        if values.contains(&node.text()) {
            out.report(
                Draft::new(
                    node,
                    format!("{object} {effect}"),
                    "change or remove this value",
                )
                .cause(&object.cause()),
            );
        }
    }
    for (role, rule) in cx
        .operator
        .grants
        .roles
        .iter()
        .flat_map(|role| role.rules.iter().map(move |rule| (role, rule)))
    {
        let change = rule.requests().find(|request| {
            request.resource == "securitycontextconstraints"
                && BUILT_IN_CONSTRAINTS.contains(&request.name)
                && ["*", "update", "patch", "delete"].contains(&request.verb)
        });
        if let Some((request, at)) =
            change.and_then(|request| Some((request, rule.locate_verb(request.verb)?)))
        {
            let message = format!(
                "{} may change the built-in constraint `{}`",
                role.object, request.name
            );
            out.report(Draft::new(at, message, "grant only `use`").cause(&role.object.cause()));
        }
    }
}
