use super::refusals;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "example-refused",
    class: Class::Fault,
    severity: Error,
    summary: "The API server refused one of the operator's examples",
    doc: "\
Runs in `olmscan trial`, for each entry of `alm-examples` and each object of `--resources`. The
console offers these examples to a new user. The finding has the server's words.

It is an error when the CRD's schema refuses the example. It is a warning when the operator's webhook
does, since a webhook may look for something that only a real cluster has. It is also a warning for an
example with an empty `spec`, which is a form to fill in. The trial fills it in and goes on.",
    sources: &[
        "kubernetes/apiextensions-apiserver pkg/registry/customresource/strategy.go Validate",
    ],
    requires: &[Requirement::Trial],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let help = "correct the example, so that a user can create it as it is offered";
    refusals::report(cx, out, |trial| &trial.example_refusals, help);
}
