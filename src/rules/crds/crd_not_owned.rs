use super::owned_crd_missing;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-not-owned",
    severity: Error,
    summary: "A shipped CRD is not among those that the CSV owns",
    doc: "\
The bundle validators refuse it. OLM would install the CRD, but give it no owner, no roles and no place in the
console.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for (crd, manifest) in cx.operator.shipped_crds().filter(|(crd, _)| !crd.is_owned) {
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
            .operator
            .crds
            .iter()
            .any(|other| other.manifest.is_none() && other.kind == crd.kind);
        let draft = draft
            .related(bundle.csv.owned_crds(), "not listed here")
            .yaml(entry)
            .about(manifest.name);
        out.report(if is_misnamed {
            draft.yields_to(&owned_crd_missing::RULE)
        } else {
            draft
        });
    }
}
