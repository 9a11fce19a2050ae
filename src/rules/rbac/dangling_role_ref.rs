use crate::kube::Binding;
use crate::rbac::{BoundRole, bound_role};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "dangling-role-ref",
    class: Class::Fault,
    severity: Note,
    summary: "A binding for a deployment's account refers to a role that does not exist",
    doc: "\
The role is neither shipped nor one that Kubernetes or OpenShift provides, so the binding grants
nothing. Such a binding is usually left over from generating the bundle, which folds roles into the
CSV and gives them new names.",
    sources: &[],
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let operator = cx.operator;
    for binding in &operator.grants.bindings {
        let Some(name) = binding.role_name.non_empty() else {
            continue;
        };
        let role = bound_role(operator, &cx.platform, &[], binding);
        if !matches!(role, BoundRole::Absent) || !binds_a_running_account(cx, binding) {
            continue;
        }
        // kustomize gives a role a prefix, and misses the bindings that it does not know of.
        let mut roles = operator.grants.roles.iter();
        let help = match roles.find(|role| role.object.name.ends_with(name)) {
            Some(role) => format!("did you mean {}?", role.object),
            None => "ship the role, or remove the binding".to_owned(),
        };
        let message = format!(
            "{} refers to the {} `{name}`, which does not exist",
            binding.object, binding.role_kind
        );
        out.report(
            Draft::new(binding.role_name, message, help)
                .about(binding.object.name)
                .effect("it grants nothing"),
        );
    }
}

fn binds_a_running_account<'a>(cx: &Context<'a>, binding: &Binding<'a>) -> bool {
    let running = cx.narrowest_setup().running(cx.operator);
    running
        .iter()
        .any(|access| binding.reaches(cx.operator, access.account, access.home))
}
