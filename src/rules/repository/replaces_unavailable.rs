use crate::olm::claims::OpenShiftRange;
use crate::olm::graph::Edges;
use crate::platform::Release;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "replaces-unavailable",
    class: Class::Fault,
    severity: Warning,
    summary: "The replaced bundle is missing from an OpenShift release that this one targets",
    doc: "\
Each OpenShift release has its own catalog, which holds the bundles whose
`com.redhat.openshift.versions` includes that release. A catalog cannot be built when it holds a
bundle but not the bundle that it replaces. OpenShift's pipelines refuse such a submission.

Releases before 4.12 are not judged, since their catalogs are not maintained.",
    sources: &[
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/common/bundle.py check_replaces_availability",
        "operator-framework/operator-registry@v1.71.0 pkg/sqlite/load.go addPackageChannels",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

/// What a bundle targets when it does not say.
const EVERY_CATALOG: OpenShiftRange = OpenShiftRange {
    from: Release::OLDEST_CATALOG,
    to: None,
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let replaces = bundle.csv.replaces();
    if cx.package.csv_graph.edges != Edges::Replaces || replaces.text().is_empty() {
        return;
    }
    // `replaces-missing` and `replaces-not-older` report a name that no earlier version has.
    let Some(replaced) = cx
        .lineage()
        .named_before(replaces.text(), cx.operator.rank())
        .and_then(Operator::bundle)
    else {
        return;
    };
    let own_range = range_of(bundle);
    let replaced_range = range_of(replaced);
    let broken = broken_catalogs(own_range, replaced_range);
    let Some(first) = broken.first() else {
        return;
    };
    let message =
        format!("the bundle targets OpenShift {first}, but the bundle that it replaces does not");
    let help = "narrow this bundle's range, or replace a bundle that targets the same releases";
    out.report(
        Draft::new(replaces, message, help)
            .related(replaced.openshift_versions(), "the replaced bundle's range")
            .refused_by(Gate::OpenShiftPipelines)
            .parts(broken.iter().map(Release::to_string)),
    );
}

fn range_of(bundle: &Bundle) -> OpenShiftRange {
    OpenShiftRange::parse(bundle.openshift_versions().text()).unwrap_or(EVERY_CATALOG)
}

/// The releases whose catalogs hold the bundle, but not the one that it replaces.
///
/// Where those go on without end, the first stands for the rest. Otherwise the finding would gain
/// a part, and leave its baseline, whenever olmscan learns of a new release.
fn broken_catalogs(own: OpenShiftRange, replaced: OpenShiftRange) -> Vec<Release> {
    let Release(major, oldest_minor) = Release::OLDEST_CATALOG;
    let Release(_, newest_minor) = Release::NEWEST_OPENSHIFT;
    let mut broken = Vec::new();
    for minor in oldest_minor..=newest_minor {
        let release = Release(major, minor);
        if !own.contains(release) || replaced.contains(release) {
            continue;
        }
        broken.push(release);
        let is_past_replaced = replaced.to.is_some_and(|last| release > last);
        if is_past_replaced && own.to.is_none() {
            break;
        }
    }
    broken
}

#[cfg(test)]
mod tests {
    use super::*;

    fn broken(own: &str, replaced: &str) -> String {
        let own = OpenShiftRange::parse(own).unwrap();
        let replaced = OpenShiftRange::parse(replaced).unwrap();
        broken_catalogs(own, replaced).iter().join(" ")
    }

    #[test]
    fn each_release_of_a_closed_range_counts() {
        assert_eq!(broken("v4.12-v4.16", "v4.13-v4.14"), "4.12 4.15 4.16");
    }

    #[test]
    fn one_release_stands_for_an_open_end() {
        assert_eq!(broken("v4.12", "v4.13-v4.14"), "4.12 4.15");
    }
}
