use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "owned-crd-missing",
    severity: Error,
    summary: "The CSV owns a CRD, or a version of one, that the bundle does not ship",
    doc: "\
The group, version and kind of each entry in `customresourcedefinitions.owned` must match a shipped CRD. OLM waits
for the version in the last entry of each CRD, so that one must be served.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if !cx.operator.is_complete() {
        return out.skip("not every file that ships with the CSV was read");
    }
    let owned = bundle.csv.owned_crds().items();
    for (at, entry) in owned.clone().enumerate() {
        let [name, kind, version] = ["name", "kind", "version"].map(|field| entry.get(field));
        let shipped = cx
            .operator
            .shipped_crds()
            .find(|(_, manifest)| manifest.name == name.text());
        let is_last = || {
            owned
                .clone()
                .skip(at + 1)
                .all(|later| later.get("name").text() != name.text())
        };
        let draft = match shipped {
            None => Draft::new(
                name,
                format!("the bundle does not ship the owned CRD `{}`", name.text()),
                "add its manifest, or remove the entry",
            ),
            Some((crd, _)) if crd.kind != kind.text() => Draft::new(
                kind,
                format!(
                    "the kind of `{}` is {}, not {}",
                    name.text(),
                    crd.kind,
                    kind.text()
                ),
                "correct the kind",
            ),
            Some((crd, _)) if crd.version(version.text()).is_none() => {
                let help = format!(
                    "name one of {}",
                    quoted_list(crd.versions().iter().map(|version| version.name.text()))
                );
                Draft::new(
                    version,
                    format!("`{}` has no version `{}`", name.text(), version.text()),
                    help,
                )
            }
            Some((crd, _))
                if crd
                    .version(version.text())
                    .is_some_and(|version| !version.is_served)
                    && is_last() =>
            {
                let help = "serve it, or remove the entry";
                Draft::new(
                    version,
                    format!(
                        "`{}` does not serve the owned version `{}`",
                        name.text(),
                        version.text()
                    ),
                    help,
                )
            }
            _ => continue,
        };
        let manifest = shipped.map(|(_, manifest)| manifest.node.at("metadata.name"));
        out.report(
            draft
                .maybe_related(manifest, "the shipped CRD")
                .about(name.text())
                .effect("opm refuses the bundle, or the CSV stays Pending"),
        );
    }
}
