use crate::kube::{Crd, CrdVersion};
use crate::olm::CrdDescription;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "owned-crd-missing",
    class: Class::Fault,
    severity: Error,
    summary: "The CSV owns a CRD, or a version of one, that the bundle does not ship",
    doc: "\
The name, version and kind of each entry in `customresourcedefinitions.owned` must match a CRD that
the bundle ships.

OLM waits until the owned version is served, so the CRD must serve it. Where a CRD has several
entries, OLM waits only for the version in the last one.",
    sources: &[
        "operator-framework/operator-registry pkg/registry/bundle.go AllProvidedAPIsInBundle",
        "operator-framework/operator-lifecycle-manager pkg/controller/operators/olm/requirements.go requirementStatus",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if !cx.operator.is_complete() {
        return out.skip("not every file that ships with the CSV was read");
    }
    let entries = bundle.csv.owned_crd_descriptions().collect_vec();
    for (index, entry) in entries.iter().enumerate() {
        let name = entry.name.text();
        let mut shipped = cx.operator.shipped_crds();
        let Some((crd, manifest)) = shipped.find(|(_, manifest)| manifest.name == name) else {
            report(entry, describe_unshipped(entry), out);
            continue;
        };
        let later_entries = &entries[index + 1..];
        if let Some(draft) = disagreement(entry, crd, later_entries) {
            let draft = draft.related(manifest.name_node(), "the shipped CRD");
            report(entry, draft, out);
        }
    }
}

fn report(entry: &CrdDescription, draft: Draft, out: &mut Verdict) {
    let draft = draft.effect("opm refuses the bundle, or the CSV stays Pending");
    out.report(draft.about(entry.name.text()));
}

/// The first way in which an entry does not fit the shipped CRD of its name.
fn disagreement(entry: &CrdDescription, crd: &Crd, later: &[CrdDescription]) -> Option<Draft> {
    if crd.kind != entry.kind().text() {
        return Some(describe_other_kind(entry, crd));
    }
    let Some(version) = crd.version(entry.version().text()) else {
        return Some(describe_unknown_version(entry, &crd.versions()));
    };
    if version.is_served {
        return None;
    }
    // OLM waits only for the version in a CRD's last entry.
    let name = entry.name.text();
    if later.iter().any(|other| other.name.text() == name) {
        return None;
    }
    Some(describe_unserved_version(entry))
}

fn describe_unshipped(entry: &CrdDescription) -> Draft {
    let name = entry.name.text();
    Draft::new(
        entry.name,
        format!("the bundle does not ship the owned CRD `{name}`"),
        "add the CRD's manifest, or remove the entry",
    )
    .parts(["manifest"])
}

fn describe_other_kind(entry: &CrdDescription, crd: &Crd) -> Draft {
    let name = entry.name.text();
    let kind = entry.kind().text();
    Draft::new(
        entry.kind(),
        format!("the kind of `{name}` is {}, not {kind}", crd.kind),
        "correct the kind",
    )
    .parts([format!("kind {kind}")])
}

fn describe_unknown_version(entry: &CrdDescription, shipped: &[CrdVersion]) -> Draft {
    let name = entry.name.text();
    let version = entry.version().text();
    let choices = quoted_list(shipped.iter().map(|version| version.name.text()));
    Draft::new(
        entry.version(),
        format!("`{name}` has no version `{version}`"),
        format!("name one of {choices}"),
    )
    .parts([format!("version {version}")])
}

fn describe_unserved_version(entry: &CrdDescription) -> Draft {
    let name = entry.name.text();
    let version = entry.version().text();
    Draft::new(
        entry.version(),
        format!("`{name}` does not serve the owned version `{version}`"),
        "serve the version, or remove the entry",
    )
    .parts([format!("served {version}")])
}
