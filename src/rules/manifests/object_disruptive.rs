use crate::kube::{Object, PolicyRule, Role, scheduling};
use crate::rbac::Request;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "object-disruptive",
    class: Class::Fault,
    severity: Warning,
    summary: "A shipped object can harm the whole cluster",
    doc: "\
The rule reports these objects:

- A PodDisruptionBudget that allows no eviction, and so keeps nodes from being drained.
- A PriorityClass that is the global default, and so applies to other people's pods.
- A role that names one of OpenShift's built-in security context constraints, and may change it.",
    sources: &[],
    requires: &[],
    check: Check::Bundle(check),
};

/// `defaultSCCs` in the object validator of operator-framework/api.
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
        if let Some(setting) = scheduling::eviction_ban(object) {
            out.report(describe_setting(object, setting, "blocks every node drain"));
        }
        if let Some(setting) = scheduling::default_priority(object) {
            let harm = "sets the priority of every pod in the cluster";
            out.report(describe_setting(object, setting, harm));
        }
    }
    for role in &cx.operator.grants.roles {
        for rule in &role.rules {
            check_constraints(role, rule, out);
        }
    }
}

/// `harm` is the rest of a sentence that starts with the object.
fn describe_setting(object: &Object, setting: Node, harm: &str) -> Draft {
    let message = format!("{object} {harm}");
    Draft::new(setting, message, "change or remove this value").cause(&object.cause())
}

fn check_constraints(role: &Role, rule: &PolicyRule, out: &mut Verdict) {
    let changes = rule.requests().filter(changes_constraint).collect_vec();
    let Some(first) = changes.first() else {
        return;
    };
    let Some(verb) = rule.locate_verb(first.verb) else {
        return;
    };
    let message = format!(
        "{} may change the built-in constraint `{}`",
        role.object, first.name
    );
    let draft = Draft::new(verb, message, "grant only `use`")
        .cause(&role.object.cause())
        .parts(changes.iter().map(|request| request.name).unique());
    out.report(draft);
}

fn changes_constraint(request: &Request) -> bool {
    request.resource == "securitycontextconstraints"
        && BUILT_IN_CONSTRAINTS.contains(&request.name)
        && matches!(request.verb, "*" | "update" | "patch" | "delete")
}
