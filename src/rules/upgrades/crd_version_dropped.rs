use super::installed_before_or_skip;
use crate::kube::{Crd, CrdVersion};
use crate::operator::Upgrade;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-version-dropped",
    class: Class::Fault,
    severity: Error,
    summary: "A CRD version that clusters may have stored is gone",
    doc: "\
A cluster remembers every version of a CRD that was ever its storage version. OLM refuses to upgrade
to a CRD that lacks one of those versions.

Dropping a version is an error when it is the storage version of a release that upgrades to this
one. When only an older release stored it, the operator may have migrated the objects since, so
dropping it is a warning. One finding names all the CRDs that drop one version.",
    sources: &[
        "operator-framework/operator-lifecycle-manager pkg/lib/crd/storage.go SafeStorageVersionUpgrade",
    ],
    requires: &[],
    check: Check::Install(check),
};

/// A version that a CRD had in an earlier release, and lacks in this one.
struct Dropped<'a> {
    /// As the earlier release has it.
    version: CrdVersion<'a>,
    upgrade: Upgrade<'a>,
}

impl Dropped<'_> {
    /// Whether a cluster that is sure to take this upgrade is sure to have stored the version.
    fn is_proven(&self) -> bool {
        self.version.is_storage && self.upgrade.is_certain
    }
}

fn check(cx: &Context, out: &mut Verdict) {
    if cx.operator.crds.is_empty() {
        return;
    }
    let upgrades = installed_before_or_skip(cx, out);
    for (crd, _) in cx.operator.shipped_crds() {
        for dropped in dropped_versions(crd, upgrades) {
            if let Some(storing) = last_to_store(cx, crd, &dropped) {
                out.report(describe(crd, &dropped, storing));
            }
        }
    }
}

/// Each dropped version once, with an upgrade that proves the fault if there is one.
fn dropped_versions<'a>(crd: &Crd, upgrades: &[Upgrade<'a>]) -> Vec<Dropped<'a>> {
    let kept = crd.versions();
    let mut dropped = Vec::new();
    for &upgrade in upgrades {
        let Some(old) = upgrade.from.crd(crd.group, crd.plural) else {
            continue;
        };
        for version in old.versions() {
            let name = version.name.text();
            if !kept.iter().any(|other| other.name.text() == name) {
                dropped.push(Dropped { version, upgrade });
            }
        }
    }
    dropped
        .into_iter()
        .sorted_by_key(|dropped| !dropped.is_proven())
        .unique_by(|dropped| dropped.version.name.text())
        .collect()
}

/// The last release, up to the one that is upgraded from, that stored the dropped version.
fn last_to_store<'a>(
    cx: &Context<'a>,
    crd: &Crd,
    dropped: &Dropped<'a>,
) -> Option<&'a Operator<'a>> {
    let from = dropped.upgrade.from;
    let name = dropped.version.name.text();
    if stores(from, crd, name) {
        return Some(from);
    }
    let mut older = cx.lineage().before(from.rank());
    older.find(|operator| stores(operator, crd, name))
}

/// Whether the operator's own copy of the CRD has this storage version.
fn stores(operator: &Operator, crd: &Crd, version_name: &str) -> bool {
    let Some(own_copy) = operator.crd(crd.group, crd.plural) else {
        return false;
    };
    let version = own_copy.version(version_name);
    version.is_some_and(|version| version.is_storage)
}

fn describe(crd: &Crd, dropped: &Dropped, storing: &Operator) -> Draft {
    let name = crd.name.text();
    let version = dropped.version.name.text();
    let earlier = dropped.upgrade.from.release();
    let severity = if dropped.is_proven() { Error } else { Warning };
    Draft::new(
        crd.version_list(),
        format!(
            "`{name}` drops {version}, which {} stored",
            storing.release()
        ),
        "keep the version, with `served: false`, until stored objects are migrated",
    )
    .related(
        dropped.version.name,
        format!("{earlier} has it, and upgrades to this version"),
    )
    .effect(format!(
        "risk of data loss: new CRD removes version {version} \
         that is listed as a stored version on the existing CRD"
    ))
    .about(format!("{name} {version}"))
    .kin(format!("{version} {severity}"), name)
    .severity(severity)
}
