use crate::olm::shape::{Field, Shape};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "release-config-invalid",
    severity: Error,
    summary: "`release-config.yaml` breaks its schema, or does not fit `ci.yaml`",
    doc: "\
It needs FBC to be on, each template to be mapped in `ci.yaml`, and for a semver template the channels Candidate, Fast
or Stable. Templates get renamed, so an unmapped one is a note for any bundle but the newest.",
    requires: &[],
    check: Check::Bundle(check),
};

const TEMPLATE: Shape = Shape::Map(&[
    Field::required("template_name", Shape::Text),
    Field::required("channels", Shape::Set(&Shape::Text)),
    Field::optional("defaultChannel", Shape::Text),
    Field::optional("replaces", Shape::Text),
    Field::optional("skips", Shape::Set(&Shape::Text)),
    Field::optional("skipRange", Shape::Text),
]);

const CONFIG: Shape = Shape::ClosedMap(&[
    Field::optional("merge", Shape::Bool),
    Field::required("catalog_templates", Shape::Set(&TEMPLATE)),
]);

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let Some(file) = &bundle.files.release_config else {
        return;
    };
    out.extend(super::violations(file, &CONFIG));
    let Some((config, ci)) = bundle
        .release_config()
        .zip(cx.package.folder.and_then(|folder| folder.ci()))
    else {
        return;
    };
    if !cx.package.uses_fbc() {
        let draft = Draft::new(
            file.start(),
            "there is a release config, but FBC is off",
            "set `fbc.enabled` in ci.yaml, or remove the file",
        );
        return out.report(draft.related(ci.at("fbc.enabled"), "not enabled here"));
    }
    let is_newest = cx
        .package
        .lineage
        .operators
        .last()
        .is_some_and(|newest| newest.version == bundle.version);
    for template in config
        .get("catalog_templates")
        .items()
        .filter(|template| template.get("template_name").exists())
    {
        let (name, mappings) = (template.get("template_name"), ci.at("fbc.catalog_mapping"));
        let Some(mapping) = mappings
            .items()
            .find(|mapping| mapping.get("template_name").text() == name.text())
        else {
            let draft = Draft::new(
                name,
                format!("ci.yaml does not map the template `{}`", name.text()),
                "name a mapped template",
            );
            out.report(
                draft
                    .related(mappings, "the mapped templates")
                    .about(name.text())
                    .severity(if is_newest { Error } else { Note }),
            );
            continue;
        };
        let channels = template
            .get("channels")
            .items()
            .filter(|_| mapping.get("type").text() == "olm.semver");
        for channel in
            channels.filter(|channel| !["Candidate", "Fast", "Stable"].contains(&channel.text()))
        {
            out.report(
                Draft::new(
                    channel,
                    format!("a semver template has no channel `{}`", channel.text()),
                    "use Candidate, Fast or Stable",
                )
                .about(channel.text()),
            );
        }
    }
}
