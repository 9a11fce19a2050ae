use super::owned_crd_missing;
use crate::kube::Crd;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-not-owned",
    class: Class::Policy,
    severity: Error,
    summary: "A shipped CRD is not among those that the CSV owns",
    doc: "\
The bundle validators refuse a bundle that ships a CRD which its CSV does not own. OLM would
install such a CRD, but would give it no owner, no roles and no place in the console.",
    sources: &["operator-framework/api pkg/validation/internal/bundle.go validateOwnedCRDs"],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for (crd, manifest) in cx.operator.shipped_crds() {
        if crd.is_owned {
            continue;
        }
        let mut draft = Draft::new(
            crd.name,
            format!("the CSV does not own the shipped CRD `{}`", manifest.name),
            "add the CRD to `customresourcedefinitions.owned`",
        )
        .related(bundle.csv.owned_crds(), "not listed here")
        .yaml(owned_entry(crd))
        .kin("", manifest.name)
        .about(manifest.name);
        if is_owned_under_another_name(cx.operator, crd) {
            draft = draft.yields_to(&owned_crd_missing::RULE);
        }
        out.report(draft);
    }
}

/// The YAML that would list the CRD as owned.
fn owned_entry(crd: &Crd) -> String {
    let storage = crd.storage_version();
    let version = storage.map_or("", |version| version.name.text());
    format!(
        "- name: {}\n  kind: {}\n  version: {}",
        scalar(crd.name.text()),
        scalar(crd.kind),
        scalar(version)
    )
}

/// Whether the CSV owns a CRD of the same kind that is not shipped. Then one wrong name is the
/// cause of both faults.
fn is_owned_under_another_name(operator: &Operator, crd: &Crd) -> bool {
    let mut crds = operator.crds.iter();
    crds.any(|other| other.manifest.is_none() && other.kind == crd.kind)
}
