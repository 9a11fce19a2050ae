use super::refusals;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "install-refused",
    class: Class::Fault,
    severity: Error,
    summary: "The API server refused an object of the install",
    doc: "\
Runs in `olmscan trial`, which sends the server each shipped object, what OLM makes of the CSV, and
the operator's pod. The finding has the server's words.

It is a warning where another cluster may take the object: this server does not serve its API, or
lacks a class that it names. The trial then goes on without it, and is inconclusive.",
    sources: &["kubernetes/apiserver pkg/registry/rest/create.go BeforeCreate"],
    requires: &[Requirement::Trial],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let help = "correct what the server names; the install stops at this object";
    refusals::report(cx, out, |trial| &trial.install_refusals, help);
}
