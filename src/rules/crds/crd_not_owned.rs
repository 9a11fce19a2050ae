use super::owned_crd_missing;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-not-owned",
    severity: Error,
    summary: "A shipped CRD is not among those that the CSV owns",
    doc: "\
The bundle validators refuse it. OLM would install the CRD, but give it no owner, no roles and no place in the
console.",
    check: Check::Bundle(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    for (crd, manifest) in cx.bundle.shipped_crds().filter(|(crd, _)| !crd.is_owned) {
        let version = crd
            .versions()
            .into_iter()
            .find(|version| version.is_storage)
            .map_or("", |version| version.name.text());
        let entry = format!(
            "- name: {}\n  kind: {}\n  version: {}",
            scalar(manifest.name),
            scalar(crd.kind),
            scalar(version)
        );
        let draft = Draft::new(
            crd.name,
            format!("the CSV does not own the shipped CRD `{}`", manifest.name),
            "add it to `customresourcedefinitions.owned`",
        );
        let is_misnamed = cx
            .bundle
            .crds
            .iter()
            .any(|other| other.manifest.is_none() && other.kind == crd.kind);
        let draft = draft
            .related(
                cx.bundle.spec("customresourcedefinitions.owned"),
                "not listed here",
            )
            .yaml(entry)
            .about(manifest.name);
        out.report(if is_misnamed {
            draft.yields_to(&owned_crd_missing::RULE)
        } else {
            draft
        });
    }
}
