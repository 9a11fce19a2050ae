use crate::kube::Image;
use crate::olm::{Csv, Icon};
use crate::rules::hub::listing_invalid;
use crate::rules::prelude::*;
use crate::text::decode_base64;

pub const RULE: Rule = Rule {
    id: "listing-incomplete",
    class: Class::Policy,
    severity: Error,
    summary: "A field that the community pipeline asks for is absent or too short",
    doc: "\
The community pipeline refuses a bundle that lacks a display name, a description, a provider, an
icon, a maintainer or a link. Each of these is an error.

The pipeline only warns when a bundle lacks keywords, or one of the annotations `capabilities`,
`categories`, `containerImage`, `createdAt`, `repository`, `support` and `description`. One note
lists all of those that are lacking.",
    sources: &[
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/community/bundle.py check_required_fields",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

// The fewest characters that the pipeline's `check_required_fields` accepts.
const SHORTEST_NAME: usize = 3;
const SHORTEST_DESCRIPTION: usize = 20;
const SHORTEST_SHORT_DESCRIPTION: usize = 10;

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    check_required(&bundle.csv, out);
    check_advised(&bundle.csv, out);
}

fn check_required(csv: &Csv, out: &mut Verdict) {
    require_text("displayName", csv.display_name(), SHORTEST_NAME, out);
    require_text("description", csv.description(), SHORTEST_DESCRIPTION, out);
    require_text("provider.name", csv.provider_name(), SHORTEST_NAME, out);
    if !has_items(csv.icon_list()) || !csv.icons().all(holds_image) {
        out.report(describe("icon", csv.icon_list(), "give an image in base64"));
    }
    if !has_items(csv.maintainer_list()) {
        let help = "give at least one maintainer";
        out.report(describe("maintainers", csv.maintainer_list(), help));
    }
    if !has_items(csv.link_list()) {
        out.report(describe("links", csv.link_list(), "give at least one link"));
    }
}

fn require_text(path: &str, field: Node, shortest: usize, out: &mut Verdict) {
    if !has_length(field, shortest) {
        let help = format!("give at least {shortest} characters");
        out.report(describe(path, field, &help));
    }
}

/// `path` is how the finding names the field, within `spec`.
fn describe(path: &str, field: Node, help: &str) -> Draft {
    let message = format!("`spec.{path}` is absent or not usable");
    Draft::new(field, message, help)
        .about(path)
        .effect("the community pipeline refuses the bundle")
        .yields_to(&listing_invalid::RULE)
}

fn check_advised(csv: &Csv, out: &mut Verdict) {
    let lacking = lacking_advised_fields(csv);
    if lacking.is_empty() {
        return;
    }
    let draft = Draft::new(
        csv.annotations(),
        format!("the listing has no usable {}", quoted_list(&lacking)),
        "fill these fields in",
    );
    out.report(draft.parts(lacking).severity(Note));
}

fn lacking_advised_fields(csv: &Csv) -> Vec<&'static str> {
    let mut lacking = Vec::new();
    if !has_items(csv.keyword_list()) {
        lacking.push("keywords");
    }
    if !csv.capabilities().exists() {
        lacking.push("capabilities");
    }
    if !csv.categories().exists() {
        lacking.push("categories");
    }
    if !csv.annotated_image().is_some_and(is_full_reference) {
        lacking.push("containerImage");
    }
    if !is_date_or_timestamp(csv.created_at().text()) {
        lacking.push("createdAt");
    }
    if !csv.repository().text().starts_with("http") {
        lacking.push("repository");
    }
    if !has_length(csv.support(), SHORTEST_NAME) {
        lacking.push("support");
    }
    if !has_length(csv.short_description(), SHORTEST_SHORT_DESCRIPTION) {
        lacking.push("description");
    }
    lacking
}

fn has_items(list: Node) -> bool {
    list.items().next().is_some()
}

/// A description can be very long, so no more of it is counted than is needed.
fn has_length(field: Node, shortest: usize) -> bool {
    field.text().chars().take(shortest).count() == shortest
}

fn holds_image(icon: Icon) -> bool {
    decode_base64(icon.base64_data.text()).is_some_and(|image| !image.is_empty())
}

/// The pipeline asks for a slash in the repository, and for a tag or a digest after it.
fn is_full_reference(image: Image) -> bool {
    image.repository.contains('/') && image.repository != image.text()
}

fn is_date_or_timestamp(text: &str) -> bool {
    text.parse::<jiff::civil::Date>().is_ok() || text.parse::<jiff::Timestamp>().is_ok()
}
