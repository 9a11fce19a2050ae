use crate::rules::hub::listing_invalid;
use crate::rules::prelude::*;
use crate::text::decode_base64;

pub const RULE: Rule = Rule {
    id: "listing-incomplete",
    severity: Error,
    summary: "A field that the community pipeline asks for is absent or too short",
    doc: "\
The pipeline refuses a bundle without a display name, description, icon, maintainers, provider or links: those are
errors. It only advises on keywords and on the annotations `capabilities`, `categories`, `containerImage`,
`createdAt`, `repository`, `support` and `description`: those are one note.",
    requires: &[],
    check: Check::Bundle(check),
};

fn is_long(node: Node, least: usize) -> bool {
    node.text().chars().take(least).count() == least
}

fn is_icon(icon: Node) -> bool {
    decode_base64(icon.get("base64data").text()).is_some_and(|image| !image.is_empty())
}

fn is_timestamp(text: &str) -> bool {
    text.parse::<jiff::civil::Date>().is_ok() || text.parse::<jiff::Timestamp>().is_ok()
}

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let is_listed = |field| bundle.csv.spec(field).items().len() > 0;
    for (field, is_fine, wanted) in [
        (
            "displayName",
            is_long(bundle.csv.spec("displayName"), 3),
            "at least 3 characters",
        ),
        (
            "description",
            is_long(bundle.csv.spec("description"), 20),
            "at least 20 characters",
        ),
        (
            "provider.name",
            is_long(bundle.csv.spec("provider.name"), 3),
            "at least 3 characters",
        ),
        (
            "icon",
            is_listed("icon") && bundle.csv.spec("icon").items().all(is_icon),
            "an image in base64",
        ),
        (
            "maintainers",
            is_listed("maintainers"),
            "at least one maintainer",
        ),
        ("links", is_listed("links"), "at least one link"),
    ] {
        if !is_fine {
            let draft = Draft::new(
                bundle.csv.spec(field),
                format!("`spec.{field}` is absent or not usable"),
                format!("give {wanted}"),
            );
            out.report(
                draft
                    .about(field)
                    .effect("the community pipeline refuses the bundle")
                    .yields_to(&listing_invalid::RULE),
            );
        }
    }
    let annotation = |name| bundle.csv.annotation(name);
    let advised = [
        ("keywords", is_listed("keywords")),
        ("capabilities", annotation("capabilities").exists()),
        ("categories", annotation("categories").exists()),
        (
            "containerImage",
            cx.operator.annotated_image().is_some_and(|image| {
                image.repository.contains('/') && image.repository != image.text()
            }),
        ),
        ("createdAt", is_timestamp(annotation("createdAt").text())),
        (
            "repository",
            annotation("repository").text().starts_with("http"),
        ),
        ("support", is_long(annotation("support"), 3)),
        ("description", is_long(annotation("description"), 10)),
    ];
    let lacking = advised
        .iter()
        .filter(|(_, is_fine)| !is_fine)
        .map(|(name, _)| name)
        .collect_vec();
    if !lacking.is_empty() {
        let draft = Draft::new(
            bundle.csv.annotations(),
            format!("the listing has no usable {}", quoted_list(lacking)),
            "fill them in",
        );
        out.report(draft.severity(Note));
    }
}
