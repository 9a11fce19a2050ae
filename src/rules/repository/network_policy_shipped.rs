use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "network-policy-shipped",
    class: Class::Policy,
    severity: Error,
    summary: "The bundle ships a NetworkPolicy",
    doc: "\
The pipelines refuse a bundle that ships a NetworkPolicy, since OLM installs that kind only in
recent OpenShift releases.",
    sources: &[
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/common/bundle.py check_network_policy_presence",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    for object in &cx.operator.objects {
        if object.kind == "NetworkPolicy" && object.group == "networking.k8s.io" {
            let message = format!("the bundle ships {object}");
            let help = "remove the NetworkPolicy, and let the operator create it";
            out.report(Draft::new(object.kind_node(), message, help).about(object.name));
        }
    }
}
