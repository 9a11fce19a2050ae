use super::{schema_violation, syntax_error};
use crate::olm::PackageFolder;
use crate::olm::catalog::SEMVER_CHANNELS;
use crate::olm::repository::{CiConfig, ReleaseConfig, ReleaseTarget};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "release-config-invalid",
    class: Class::Policy,
    severity: Error,
    summary: "`release-config.yaml` breaks its schema, or does not fit `ci.yaml`",
    doc: "\
A bundle's `release-config.yaml` must follow the pipelines' schema for that file, and the
package's `ci.yaml` must set `fbc.enabled`. Each template that the release config names must be
under `fbc.catalog_mapping` in `ci.yaml`. In a semver template, the only channels are
`Candidate`, `Fast` and `Stable`.",
    sources: &[
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/common/bundle.py check_bundle_release_config check_validate_schema_bundle_release_config",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let Some(file) = &bundle.files.release_config else {
        return;
    };
    // The pipelines take an empty file for none.
    if file.problem().is_none() && !file.root().exists() {
        return;
    }
    let config = ReleaseConfig::new(file.root());
    if let Some(draft) = syntax_error(file) {
        out.report(draft);
    } else {
        out.extend(config.shape_faults().into_iter().map(schema_violation));
    }
    // A file that does not parse has its finding already.
    if !file.root().exists() {
        return;
    }
    let Some(ci) = cx.package.folder.and_then(PackageFolder::ci_config) else {
        out.skip("there is no ci.yaml to compare the release config with");
        return;
    };
    if ci.root.file.problem().is_some() {
        out.skip("the package's ci.yaml could not be read");
        return;
    }
    if !cx.package.uses_fbc() {
        let message = "the bundle has a release config, but file-based catalogs are not enabled";
        let help = "set `fbc.enabled` in ci.yaml, or remove the release config";
        let draft = Draft::new(file.start(), message, help);
        out.report(draft.related(ci.fbc_enabled(), "not enabled here"));
        return;
    }
    for target in config.targets() {
        check_target(ci, target, out);
    }
}

fn check_target(ci: CiConfig, target: ReleaseTarget, out: &mut Verdict) {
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
                .about(name.text()),
        );
        return;
    };
    if mapping.is_semver {
        check_semver_channels(target, out);
    }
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
