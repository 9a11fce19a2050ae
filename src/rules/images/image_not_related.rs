use crate::kube::{Container, EnvVar, Image};
use crate::rules::Profile;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "image-not-related",
    class: Class::Fault,
    severity: Warning,
    summary: "An image in the environment is not among `relatedImages`, so a mirror omits it",
    doc: "\
A mirror of a catalog holds only a bundle's `relatedImages` and its containers' images. On a cluster
with no internet, an operand that the operator starts from any other image cannot be pulled.

A variable counts when its value is a whole reference, with a registry and a tag or a digest, and its
name has `IMAGE` or `IMG` in it or its value has a digest. A `RELATED_IMAGE_*` needs no registry.

It is a warning when the CSV claims to work disconnected, or under the `certified` and `marketplace`
profiles. Otherwise it is a note, as it is when a variable has a tag of a repository that
`relatedImages` has by digest.",
    sources: &["operator-framework/operator-registry alpha/action/render.go getRelatedImages"],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let running = cx.operator.containers().map(|container| container.image);
    let mirrored = running.chain(cx.operator.related_images()).collect_vec();
    let mut omitted = Vec::new();
    for variable in cx.operator.containers().flat_map(Container::env) {
        if let Some(image) = image_in(variable)
            && !mirrored.iter().any(|other| other.is_same_build(&image))
        {
            omitted.push((variable.name.text(), image));
        }
    }
    omitted.sort_by_key(|(_, image)| may_be_pinned_in(&mirrored, image));
    let Some((_, first)) = omitted.first() else {
        return;
    };
    let is_promised = bundle.csv.claims_disconnected()
        || cx.profiles.contains(&Profile::Certified)
        || cx.profiles.contains(&Profile::Marketplace);
    let is_likely = is_promised && !may_be_pinned_in(&mirrored, first);
    let draft = describe(&omitted).severity(if is_likely { Warning } else { Note });
    out.report(draft);
}

fn image_in(variable: EnvVar<'_>) -> Option<Image<'_>> {
    let image = Image::read(variable.value());
    let name = variable.name.text().to_ascii_uppercase();
    let is_meant = image.digest.is_some()
        || (image.tag.is_some() && (name.contains("IMAGE") || name.contains("IMG")));
    let first_part = image.repository.split_once('/');
    let has_registry = first_part.is_some_and(|(host, _)| host.contains('.'));
    let is_sure = has_registry || name.starts_with("RELATED_IMAGE");
    (is_meant && is_sure && Image::fault(image.text()).is_none()).then_some(image)
}

/// Only the registry could say whether a tag and a digest are one image.
fn may_be_pinned_in(mirrored: &[Image], image: &Image) -> bool {
    let mut pinned = mirrored.iter().filter(|other| other.digest.is_some());
    image.digest.is_none() && pinned.any(|other| other.repository == image.repository)
}

/// `omitted` has each variable's name and its image, and is not empty.
fn describe(omitted: &[(&str, Image)]) -> Draft {
    let names = omitted.iter().map(|(name, _)| *name).unique().collect_vec();
    let mut entries = vec!["relatedImages:".to_owned()];
    for (name, image) in omitted.iter().unique_by(|(_, image)| image.text()) {
        let name = name
            .trim_start_matches("RELATED_IMAGE_")
            .to_ascii_lowercase();
        let (name, image) = (scalar(&name.replace('_', "-")), scalar(image.text()));
        entries.push(format!("- name: {name}\n  image: {image}"));
    }
    Draft::new(
        omitted[0].1.node,
        format!("`relatedImages` lacks the image in {}", quoted_list(&names)),
        "add each image to `spec.relatedImages`",
    )
    .parts(names)
    .effect("a mirror omits it, so on a disconnected cluster its pods fail: ImagePullBackOff")
    .yaml(entries.join("\n"))
}
