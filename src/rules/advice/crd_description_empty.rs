use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-description-empty",
    severity: Note,
    summary: "An owned or required CRD has no description",
    doc: "\
The console shows it on the API's card.",
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let entries = ["owned", "required"].into_iter().flat_map(|list| {
        bundle
            .csv
            .spec("customresourcedefinitions")
            .get(list)
            .items()
    });
    let bare = entries
        .filter(|entry| entry.get("description").text().is_empty())
        .map(|entry| entry.get("name"))
        .collect_vec();
    if let Some(&first) = bare.first() {
        out.report(Draft::new(
            first,
            format!(
                "there is no description of {}",
                quoted_list(bare.iter().map(|name| name.text()))
            ),
            "give each a `description`",
        ));
    }
}
