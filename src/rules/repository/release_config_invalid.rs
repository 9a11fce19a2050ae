use super::{schema_violation, syntax_error};
use crate::olm::PackageFolder;
use crate::olm::catalog::SEMVER_CHANNELS;
use crate::olm::repository::{CiConfig, ReleaseConfig, ReleaseTarget};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "release-config-invalid",
    severity: Error,
    summary: "`release-config.yaml` breaks its schema, or does not fit `ci.yaml`",
    doc: "\
A bundle's `release-config.yaml` must follow the pipelines' schema for that file, and the
package's `ci.yaml` must set `fbc.enabled`. Each template that the release config names must be
under `fbc.catalog_mapping` in `ci.yaml`. In a semver template, the only channels are
`Candidate`, `Fast` and `Stable`.

Templates get renamed over time. So a template that `ci.yaml` does not map is an error only in
the newest bundle, and a note in any other.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let Some(file) = &bundle.files.release_config else {
        return;
    };
    let config = ReleaseConfig::new(file.root());
    if let Some(draft) = syntax_error(file) {
        out.report(draft);
    } else {
        out.extend(config.shape_faults().into_iter().map(schema_violation));
    }
    // A file that holds nothing has its finding already.
    if !file.root().exists() {
        return;
    }
    let Some(ci) = cx.package.folder.and_then(PackageFolder::ci_config) else {
        out.skip("there is no ci.yaml to compare the release config with");
        return;
    };
    if !cx.package.uses_fbc() {
        let message = "the bundle has a release config, but file-based catalogs are not enabled";
        let help = "set `fbc.enabled` in ci.yaml, or remove the release config";
        let draft = Draft::new(file.start(), message, help);
        out.report(draft.related(ci.fbc_enabled(), "not enabled here"));
        return;
    }
    for target in config.targets() {
        check_target(cx, ci, target, out);
    }
}

fn check_target(cx: &Context, ci: CiConfig, target: ReleaseTarget, out: &mut Verdict) {
    let name = target.template_name;
    // An absent name breaks the schema, and is reported as that.
    if !name.exists() {
        return;
    }
    let Some(mapping) = ci.mapping_of(name.text()) else {
        let message = format!("ci.yaml does not map the template `{}`", name.text());
        let help = "name a template that is under `fbc.catalog_mapping` in ci.yaml";
        out.report(
            Draft::new(name, message, help)
                .related(ci.mapping_list(), "the mapped templates")
                .about(name.text())
                .severity(if is_newest(cx) { Error } else { Note }),
        );
        return;
    };
    if mapping.is_semver {
        check_semver_channels(target, out);
    }
}

/// Not by [`Context::lineage`]: an earlier version that is missing cannot change the answer, and so
/// is no reason for a skip.
fn is_newest(cx: &Context) -> bool {
    let newest = cx.package.lineage.operators.last();
    newest.is_some_and(|newest| newest.version == cx.operator.version)
}

fn check_semver_channels(target: ReleaseTarget, out: &mut Verdict) {
    for channel in target.channels.items() {
        let name = channel.text();
        if !SEMVER_CHANNELS.contains(&name) {
            let message = format!("a semver template has no channel `{name}`");
            let help = "use `Candidate`, `Fast` or `Stable`";
            out.report(Draft::new(channel, message, help).about(name));
        }
    }
}
