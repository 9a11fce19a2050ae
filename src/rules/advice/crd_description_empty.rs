use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-description-empty",
    class: Class::Advice,
    severity: Note,
    summary: "An owned or required CRD has no description",
    doc: "\
The console shows the `description` of each entry in `customresourcedefinitions` on that API's
card.",
    sources: &[],
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let crds = bundle.csv.crd_descriptions();
    let undescribed = crds.filter(|crd| crd.text().is_empty()).collect_vec();
    let Some(first) = undescribed.first() else {
        return;
    };
    let names = undescribed.iter().map(|crd| crd.name.text()).collect_vec();
    let draft = Draft::new(
        first.name,
        format!("there is no description of {}", quoted_list(&names)),
        "give each CRD's entry a `description`",
    );
    out.report(draft.parts(names));
}
