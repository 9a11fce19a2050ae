use crate::rbac::resolve_role;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "dangling-role-ref",
    severity: Note,
    summary: "A binding for a deployment's account refers to a role that does not exist",
    doc: "\
The role is neither shipped nor one that Kubernetes or OpenShift provides, so the binding grants nothing. It is usually
left over from generating the bundle, which folds roles into the CSV and gives them new names.",
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let bundle = cx.bundle;
    for binding in bundle
        .bindings
        .iter()
        .filter(|binding| resolve_role(bundle, binding).is_none())
    {
        let Some(name) = binding.role_name.non_empty() else {
            continue;
        };
        if bundle
            .workload_accounts()
            .into_iter()
            .filter_map(|account| cx.access(account))
            .any(|access| binding.reaches(bundle, access.account, access.home))
        {
            let help = match bundle
                .roles
                .iter()
                .find(|role| role.object.name.ends_with(name))
            {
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
}
