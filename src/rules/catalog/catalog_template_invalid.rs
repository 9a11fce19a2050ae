use super::{refusal, repeats};
use crate::olm::catalog::SEMVER_CHANNELS;
use crate::olm::shape::{Field, Shape};
use crate::rules::prelude::*;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "catalog-template-invalid",
    severity: Error,
    summary: "A catalog template cannot be rendered",
    doc: "\
A basic template needs `entries`, which the other catalog rules judge, and lists each image once. A semver template
needs bundles, each once in a channel, must generate the kind of channel that it prefers, and holds one package.",
    requires: &[],
    check: Check::Package(check),
};

const CHANNEL: Shape = Shape::Map(&[Field::optional("Bundles", Shape::List(&Shape::Map(&[])))]);
const SEMVER_FIELDS: &[Field] = &[
    Field::optional("Schema", Shape::Text),
    Field::optional("GenerateMajorChannels", Shape::Bool),
    Field::optional("GenerateMinorChannels", Shape::Bool),
    Field::optional(
        "DefaultChannelTypePreference",
        Shape::OneOf(&["major", "minor"]),
    ),
    Field::optional("Candidate", CHANNEL),
    Field::optional("Fast", CHANNEL),
    Field::optional("Stable", CHANNEL),
];

fn check(package: &Package, out: &mut Verdict) {
    super::each(package, out, |catalog, found| {
        let Some(root) = catalog.template else { return };
        let schema = root.get("schema");
        match schema.text() {
            "olm.semver" => {}
            "olm.template.basic" | "olm.template.substitutes" if !catalog.objects.is_empty() => {
                let repeated = repeats(catalog.listings.iter().map(|listing| listing.image));
                return found.extend(repeated.into_iter().map(|(second, first)| {
                    listed_twice("template-image-repeated", second, first, "the template")
                }));
            }
            "olm.template.basic" | "olm.template.substitutes" => {
                return found.push(refusal(
                    Cause::new("template-without-entries"),
                    schema,
                    "the template has no entries",
                    "list its objects under `entries`",
                ));
            }
            other => {
                return found.push(refusal(
                    Cause::of("template-schema-unknown", &[other]),
                    schema,
                    format!("`{other}` is not a kind of template"),
                    "use olm.template.basic or olm.semver",
                ));
            }
        }
        found.extend(
            Shape::Map(SEMVER_FIELDS)
                .faults("the template", root)
                .into_iter()
                .map(|fault| refusal(fault.cause, fault.at, fault.problem, fault.cure)),
        );
        let known = SEMVER_FIELDS.iter().map(|field| field.name);
        for (key, value) in root
            .entries()
            .filter(|(key, _)| !known.clone().any(|name| name.eq_ignore_ascii_case(key)))
        {
            found.push(refusal(
                Cause::of("template-key-unknown", &[key]),
                value,
                format!("a semver template has no key `{key}`"),
                closest(key, known.clone()).map_or("remove it".into(), |meant| {
                    format!("did you mean `{meant}`?")
                }),
            ));
        }
        let (minor, preference) = (
            root.get("GenerateMinorChannels"),
            root.get("DefaultChannelTypePreference"),
        );
        let (has_minor, has_major) = (
            !minor.exists() || minor.is_true(),
            root.get("GenerateMajorChannels").is_true(),
        );
        if !has_minor && !has_major {
            found.push(refusal(
                Cause::new("template-generates-nothing"),
                minor,
                "the template generates no channels",
                "turn on major or minor channels",
            ));
        } else if preference.text() == "minor" && !has_minor
            || preference.text() == "major" && !has_major
        {
            let message = format!(
                "the template prefers {} channels, and generates none",
                preference.text()
            );
            found.push(refusal(
                Cause::of("template-prefers-ungenerated", &[preference.text()]),
                preference,
                message,
                "generate them, or remove the preference",
            ));
        }
        if catalog.listings.is_empty() {
            found.push(refusal(
                Cause::new("template-without-bundles"),
                schema,
                "the template has no bundles",
                "list their images under Candidate, Fast or Stable",
            ));
        }
        for (second, first) in SEMVER_CHANNELS.iter().flat_map(|name| {
            repeats(
                root.get(name)
                    .get("bundles")
                    .items()
                    .map(|entry| entry.get("image")),
            )
        }) {
            found.push(listed_twice(
                "template-channel-image-repeated",
                second,
                first,
                "a channel",
            ));
        }
        if let Some((other, bundle)) = catalog
            .listings
            .iter()
            .filter_map(|listing| Some((listing, listing.bundle?)))
            .unique_by(|(_, bundle)| bundle.package)
            .nth(1)
        {
            found.push(refusal(
                Cause::of("template-of-two-packages", &[bundle.package]),
                other.image,
                format!("this bundle is of another package, `{}`", bundle.package),
                "keep one package to a template",
            ));
        }
    });
}

fn listed_twice(cause: &'static str, second: Node, first: Node, place: &str) -> Draft {
    refusal(
        Cause::of(cause, &[second.text()]),
        second,
        format!("`{}` is listed twice in {place}", second.text()),
        "remove one",
    )
    .related(first, "first here")
}
