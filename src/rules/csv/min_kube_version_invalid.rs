use crate::platform::Release;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "min-kube-version-invalid",
    severity: Error,
    summary: "`minKubeVersion` is not a whole semver version",
    doc: "\
The bundle validators want three numbers and no `v`, as in `1.25.0`.",
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let node = bundle.csv.spec("minKubeVersion");
    if !node.text().trim().is_empty() && semver::Version::parse(node.text()).is_err() {
        let example = bundle.min_kubernetes().unwrap_or(Release(1, 25));
        let draft = Draft::new(
            node,
            format!("`{}` is not a whole semver version", node.text()),
            "write all three numbers",
        );
        out.report(draft.yaml(format!("minKubeVersion: {example}.0")));
    }
}
