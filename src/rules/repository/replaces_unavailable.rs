use crate::olm::claims::OpenShiftRange;
use crate::olm::graph::Edges;
use crate::platform::Release;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "replaces-unavailable",
    severity: Warning,
    summary: "The replaced bundle is missing from an OpenShift release that this one targets",
    doc: "\
The catalog of that release cannot be built, since the chain of `replaces` breaks there. Releases before 4.12 have no
maintained catalog, and are left out.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let replaces = bundle.csv.replaces();
    let Some(replaced) = cx
        .lineage()
        .named_before(replaces.text(), &cx.operator.version)
        .and_then(Operator::bundle)
        .filter(|_| cx.package.csv_graph.edges == Edges::Replaces)
    else {
        return;
    };
    let Some(theirs) = OpenShiftRange::parse(replaced.openshift_versions().text()) else {
        return;
    };
    let ours =
        OpenShiftRange::parse(bundle.openshift_versions().text()).unwrap_or(OpenShiftRange {
            from: Release::OLDEST_CATALOG,
            to: None,
        });
    let mut releases =
        (Release::OLDEST_CATALOG.1..=Release::NEWEST_OPENSHIFT.1).map(|minor| Release(4, minor));
    if let Some(release) =
        releases.find(|&release| ours.contains(release) && !theirs.contains(release))
    {
        let message = format!(
            "the bundle targets OpenShift {release}, and the one that it replaces does not"
        );
        let draft = Draft::new(
            replaces,
            message,
            "narrow this bundle's range, or replace a bundle that is there",
        );
        out.report(draft.related(replaced.openshift_versions(), "the replaced bundle's range"));
    }
}
