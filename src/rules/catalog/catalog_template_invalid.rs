use super::{Repeat, check_each, refusal, refusal_for};
use crate::olm::catalog::{Catalog, SEMVER_CHANNELS, Template, TemplateKind};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "catalog-template-invalid",
    severity: Error,
    summary: "A catalog template cannot be rendered",
    doc: "\
A basic template needs `entries`, and may list each image only once. The other catalog rules
judge its entries as they judge a catalog's objects.

A semver template needs at least one bundle, and all its bundles must be of one package. Each of
its channels may list an image only once. The template must generate the type of channel that its
`DefaultChannelTypePreference` names.",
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
        Some(TemplateKind::Basic | TemplateKind::Substitutes) => {
            check_basic(catalog, template, out);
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

fn check_basic(catalog: &Catalog, template: Template, out: &mut Verdict) {
    if catalog.objects.is_empty() {
        out.report(refusal(
            Cause::new("template-without-entries"),
            template.schema(),
            "the template has no entries",
            "list the catalog's objects under `entries`",
        ));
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
    let minor_setting = template.generate_minor_channels();
    let generates_minor = !minor_setting.exists() || minor_setting.is_true();
    let generates_major = template.generate_major_channels().is_true();
    if !generates_minor && !generates_major {
        out.report(refusal(
            Cause::new("template-generates-nothing"),
            minor_setting,
            "the template generates no channels",
            "set `GenerateMajorChannels` or `GenerateMinorChannels` to true",
        ));
        return;
    }
    let preference = template.default_channel_preference();
    let preferred = preference.text();
    let is_generated = match preferred {
        "minor" => generates_minor,
        "major" => generates_major,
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
