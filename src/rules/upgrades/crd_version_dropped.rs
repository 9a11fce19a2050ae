use crate::operator::Operator;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-version-dropped",
    severity: Error,
    summary: "A CRD version that clusters may have stored is gone",
    doc: "\
A cluster remembers every version that was ever the storage version, and OLM refuses a CRD that lacks one.

It is an error when a version that upgrades to this one stored it. When only an earlier release did, the operator may
have migrated the objects since, so it is a warning.",
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let Some(upgrades) = super::upgrades(cx, out) else {
        return;
    };
    for (crd, manifest) in cx.operator.shipped_crds() {
        let ours = crd
            .versions()
            .iter()
            .map(|version| version.name.text())
            .collect_vec();
        let lost = upgrades.iter().flat_map(|upgrade| {
            let versions = upgrade
                .from
                .crd(crd.group, crd.plural)
                .map(|old| old.versions())
                .unwrap_or_default();
            versions
                .into_iter()
                .filter(|version| !ours.contains(&version.name.text()))
                .map(move |version| (upgrade, version))
        });
        let lost =
            lost.sorted_by_key(|(upgrade, version)| !(version.is_storage && upgrade.is_certain));
        for (upgrade, version) in lost.unique_by(|(_, version)| version.name.text()) {
            let name = version.name.text();
            let stores = |operator: &&Operator| {
                operator
                    .crd(crd.group, crd.plural)
                    .and_then(|old| old.version(name))
                    .is_some_and(|old| old.is_storage)
            };
            let Some(storing) = [upgrade.from]
                .into_iter()
                .chain(cx.lineage().before(&upgrade.from.version))
                .find(stores)
            else {
                continue;
            };
            let message = format!(
                "`{}` drops {name}, which {} stored",
                manifest.name,
                storing.release()
            );
            let draft = Draft::new(manifest.node.at("spec.versions"), message, "keep the version, with `served: false`, until stored objects are migrated")
                .related(version.name, format!("{} has it, and upgrades to this version", upgrade.from.release()))
                .effect(format!("risk of data loss: new CRD removes version {name} that is listed as a stored version on the existing CRD"));
            out.report(draft.about(format!("{} {name}", manifest.name)).severity(
                if version.is_storage && upgrade.is_certain {
                    Error
                } else {
                    Warning
                },
            ));
        }
    }
}
