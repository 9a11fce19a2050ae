use super::{Repeat, check_each, refusal, refusal_for};
use crate::olm::catalog::{Catalog, SEMVER_CHANNELS, Template, TemplateKind};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "catalog-template-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "A catalog template cannot be rendered",
    doc: "\
A basic template may list each image only once, and gives no bundle a `package`, `properties` or
`relatedImages`. The other catalog rules judge its entries as they judge a catalog's objects. A
template without entries is a warning.

A semver template needs at least one bundle, and all its bundles must be of one package. Each of
its channels may list an image only once. The template must generate the type of channel that its
`DefaultChannelTypePreference` names. It generates minor channels if it asks for them, or for none.

The entries of a substitutes template must be a whole catalog. Each substitution needs a `name`
and a `base` that no other has, and the base must be one of the bundles.",
    sources: &[
        "operator-framework/operator-registry alpha/template/basic/basic.go isBundleTemplate",
        "operator-framework/operator-registry alpha/template/semver/semver.go readFile",
        "operator-framework/operator-registry alpha/template/substitutes/substitutes.go validateSubstitution",
    ],
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    check_each(package, out, check_catalog);
}

fn check_catalog(catalog: &Catalog, out: &mut Verdict) {
    let Some(template) = catalog.as_template() else {
        return;
    };
    match template.kind() {
        Some(TemplateKind::Basic) => {
            check_entries(catalog, template, out);
            check_only_images(catalog, out);
        }
        Some(TemplateKind::Substitutes) => {
            check_entries(catalog, template, out);
            check_substitutions(catalog, template, out);
        }
        Some(TemplateKind::Semver) => check_semver(catalog, template, out),
        None => {
            let schema = template.schema();
            out.report(refusal(
                Cause::of("template-schema-unknown", &[schema.text()]),
                schema,
                format!("`{}` is not a kind of template", schema.text()),
                "use `olm.template.basic` or `olm.semver`",
            ));
        }
    }
}

fn check_entries(catalog: &Catalog, template: Template, out: &mut Verdict) {
    if catalog.objects.is_empty() {
        let draft = refusal(
            Cause::new("template-without-entries"),
            template.schema(),
            "the template has no entries",
            "list the catalog's objects under `entries`",
        );
        out.report(
            draft
                .severity(Warning)
                .effect("opm renders an empty catalog"),
        );
        return;
    }
    for repeat in Repeat::all_in(catalog.listings.iter().map(|listing| listing.image)) {
        out.report(repeat.refusal(
            Cause::of("template-image-repeated", &[repeat.name()]),
            format!("`{}` is listed twice in the template", repeat.name()),
            "remove one of the two entries",
        ));
    }
}

fn check_only_images(catalog: &Catalog, out: &mut Verdict) {
    for listing in &catalog.listings {
        let Some(field) = listing.first_rendered_field() else {
            continue;
        };
        let image = listing.image.text();
        let draft = refusal(
            Cause::of("template-bundle-rendered", &[image]),
            field,
            format!("the template says more of `{image}` than its image"),
            "remove the bundle's `package`, `properties` and `relatedImages`",
        )
        .effect("opm cannot render it: unexpected fields present in basic template bundle");
        out.report(draft.kin("rendered", image));
    }
}

fn check_substitutions(catalog: &Catalog, template: Template, out: &mut Verdict) {
    let images = template.substitutions().map(|entry| entry.image);
    let bases = template.substitutions().map(|entry| entry.base);
    for repeat in itertools::chain(Repeat::all_in(images), Repeat::all_in(bases)) {
        out.report(repeat.refusal(
            Cause::of("substitution-repeated", &[repeat.name()]),
            format!("`{}` is in two substitutions", repeat.name()),
            "remove one of the two",
        ));
    }
    // A later substitution may build on an earlier one, whose name only its image shows.
    let mut may_follow_another = false;
    for entry in template.substitutions() {
        let base = entry.base.text();
        let is_listed = catalog
            .listings
            .iter()
            .any(|listing| listing.name() == base);
        if entry.image.text().is_empty() || base.is_empty() {
            out.report(refusal(
                Cause::of("substitution-incomplete", &[entry.image.text(), base]),
                entry.image.existing().unwrap_or(entry.base),
                "a substitution lacks its `name` or its `base`",
                "give the new bundle's image as `name`, and the old bundle's name as `base`",
            ));
        } else if !is_listed && may_follow_another {
            out.skip("a substitution's base may be the bundle of an earlier substitution");
        } else if !is_listed {
            out.report(refusal(
                Cause::of("substitution-base-unknown", &[base]),
                entry.base,
                format!("the template has no bundle `{base}` to substitute"),
                "name one of the bundles under `entries`",
            ));
        }
        may_follow_another = true;
    }
}

fn check_semver(catalog: &Catalog, template: Template, out: &mut Verdict) {
    for fault in template.semver_shape_faults() {
        out.report(refusal_for(fault));
    }
    check_generated_channels(template, out);
    if catalog.listings.is_empty() {
        out.report(refusal(
            Cause::new("template-without-bundles"),
            template.schema(),
            "the template has no bundles",
            "list the bundles' images under `Candidate`, `Fast` or `Stable`",
        ));
    }
    for channel in SEMVER_CHANNELS {
        check_repeated_images(template, channel, out);
    }
    check_one_package(catalog, out);
}

fn check_generated_channels(template: Template, out: &mut Verdict) {
    let preference = template.default_channel_preference();
    let preferred = preference.text();
    let is_generated = match preferred {
        "minor" => template.generates_minor_channels(),
        "major" => template.generates_major_channels(),
        // There is no preference, or one that breaks the template's shape.
        _ => return,
    };
    if !is_generated {
        out.report(refusal(
            Cause::of("template-prefers-ungenerated", &[preferred]),
            preference,
            format!("the template prefers {preferred} channels, but generates none"),
            format!("generate {preferred} channels, or remove the preference"),
        ));
    }
}

fn check_repeated_images(template: Template, channel: &str, out: &mut Verdict) {
    let images = template.listings_in(channel).map(|listing| listing.image);
    for repeat in Repeat::all_in(images) {
        out.report(repeat.refusal(
            Cause::of("template-channel-image-repeated", &[repeat.name()]),
            format!("`{}` is listed twice in `{channel}`", repeat.name()),
            "remove one of the two entries",
        ));
    }
}

/// A bundle's image, and the package that the bundle is of.
struct Member<'a> {
    image: Node<'a>,
    package: &'a str,
}

/// The first bundle that was found decides which package the template is for.
fn check_one_package(catalog: &Catalog, out: &mut Verdict) {
    let members = catalog.listings.iter().filter_map(|listing| {
        Some(Member {
            image: listing.image,
            package: listing.bundle?.package,
        })
    });
    let first_of_each_package = members.unique_by(|member| member.package).collect_vec();
    let [first, strangers @ ..] = &first_of_each_package[..] else {
        return;
    };
    let Some(stranger) = strangers.first() else {
        return;
    };
    let draft = refusal(
        Cause::of("template-of-two-packages", &[stranger.package]),
        stranger.image,
        format!(
            "this bundle is of the package `{}`, but the template's first bundle is of `{}`",
            stranger.package, first.package
        ),
        "give each package a template of its own",
    );
    out.report(draft.parts(strangers.iter().map(|stranger| stranger.package)));
}
