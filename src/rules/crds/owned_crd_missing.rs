use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "owned-crd-missing",
    severity: Error,
    summary: "The CSV owns a CRD, or a version of one, that the bundle does not ship",
    doc: "\
The group, version and kind of each entry in `customresourcedefinitions.owned` must match a shipped CRD.",
    check: Check::Bundle(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    if !cx.bundle.is_complete() {
        return out.skip("not every file that ships with the CSV was read");
    }
    for entry in cx.bundle.spec("customresourcedefinitions.owned").items() {
        let [name, kind, version] = ["name", "kind", "version"].map(|field| entry.get(field));
        let shipped = cx.bundle.shipped_crds().find(|(_, manifest)| manifest.name == name.text());
        let draft = match shipped {
            None => Draft::new(name, format!("the bundle does not ship the owned CRD `{}`", name.text()), "add its manifest, or remove the entry"),
            Some((crd, _)) if crd.kind != kind.text() => Draft::new(kind, format!("the kind of `{}` is {}, not {}", name.text(), crd.kind, kind.text()), "correct the kind"),
            Some((crd, _)) if crd.version(version.text()).is_none() => {
                let help = format!("name one of {}", quoted_list(crd.versions().iter().map(|version| version.name.text())));
                Draft::new(version, format!("`{}` has no version `{}`", name.text(), version.text()), help)
            }
            _ => continue,
        };
        let manifest = shipped.map(|(_, manifest)| manifest.node.at("metadata.name"));
        out.report(draft.maybe_related(manifest, "the shipped CRD").about(name.text()).effect("opm refuses the bundle, or the CSV stays Pending"));
    }
}
