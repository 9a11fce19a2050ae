use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "example-api-not-provided",
    severity: Error,
    summary: "An example is of a type that the CSV does not own",
    doc: "\
Its group, version and kind must be those of an owned CRD or API service. The bundle validators refuse any other.",
    requires: &[],
    check: Check::Listing(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let provided = bundle.provided_apis();
    for example in cx
        .examples()
        .iter()
        .flatten()
        .filter(|example| !provided.iter().any(|(api, _)| api == *example))
        .unique()
    {
        let draft = Draft::new(
            bundle.examples().key_span(),
            format!("the CSV does not own the example's type, {example}"),
            "correct its apiVersion and kind, or remove it",
        );
        let namesake = provided
            .iter()
            .find(|(api, _)| api.kind == example.kind)
            .map(|(_, node)| *node);
        out.report(
            draft
                .maybe_related(namesake, "owned in another group or version")
                .cause(&Cause::of(
                    "example-api",
                    &[&example.kind, &example.api_version],
                )),
        );
    }
}
