use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "example-api-not-provided",
    class: Class::Policy,
    severity: Error,
    summary: "An example is of a type that the CSV does not own",
    doc: "\
Each example in `alm-examples` must have the group, version and kind of a CRD or an API service
that the CSV owns. The bundle validators refuse a bundle with any other example.",
    sources: &["operator-framework/api pkg/validation/internal/csv.go matchGVKProvidedAPIs"],
    requires: &[],
    check: Check::Listing(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    // Examples that cannot be read are for `examples-invalid-json` to report.
    let Ok(examples) = cx.examples() else {
        return;
    };
    let owned_apis = bundle.owned_apis();
    let foreign = examples
        .iter()
        .filter(|example| !owned_apis.iter().any(|owned| owned.api == **example));
    for example in foreign.unique() {
        let same_kind = owned_apis
            .iter()
            .find(|owned| owned.api.kind == example.kind)
            .map(|owned| owned.kind_node);
        let cause = Cause::of("example-api", &[&example.kind, &example.api_version]);
        let draft = Draft::new(
            bundle.csv.examples().key_span(),
            format!("the CSV does not own the example's type, {example}"),
            "correct the example's apiVersion and kind, or remove the example",
        )
        .maybe_related(same_kind, "owned in another group or version")
        .cause(&cause);
        out.report(draft);
    }
}
