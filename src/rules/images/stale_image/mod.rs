//! Each file here weighs one kind of evidence about which release the operator's image is of.

mod by_build;
mod by_digest;
mod by_label;
mod by_registry;
mod by_tag;
mod other_containers;

use semver::Version;

use super::is_tag_of;
use crate::kube::{Image, Tag};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "stale-image",
    class: Class::Fault,
    severity: Error,
    summary: "The operator's image is of another release than the bundle",
    doc: "\
An old binary runs with the new release's RBAC and CRDs, and fails wherever they no longer fit.

The operator's own image is compared with the bundle's version by their numbers, so `v1.2.0`,
`1.02.0-ubi` and `1.2` are all tags of 1.2.0. Many packages number their images apart from their
bundles, so the severity depends on a second witness: something else that shows that the two
should agree.

| Evidence | Severity |
| --- | --- |
| The tag agrees with the folder's name, and `spec.version` does not | error |
| The `containerImage` annotation names this version, and the deployment runs an older tag of that \
  repository | error |
| The annotation's tag names this version, and the deployment runs the digest of an earlier minor \
  or major release | error |
| The deployment runs an earlier release's digest, but the annotation, the `relatedImages` entry \
  or the tag beside the digest was updated | warning |
| The tag is behind, and the annotation names a later one, or the CSV's name a third, later \
     version | warning |
| The tag is behind a chart's `appVersion` | warning |
| The tag is a minor or major release behind, or is a development build, in a package whose recent \
     bundles ran their own version | warning |
| The operator's image is current, but another container runs an older tag of it | warning |
| The tag is a patch behind or a development build, or an earlier digest is kept, and nothing else \
  disagrees. A bundle that was reissued looks like this | note |

With `--inspect-images`, the registry can tell which release a digest belongs to.

| Evidence | Severity |
| --- | --- |
| The digest is that of an earlier release's tag, and this release's tag points elsewhere | error |
| The digest is that of an earlier release's tag, and this release has no tag | warning |
| The digest is that of a later release's tag, and this release's tag points elsewhere | warning |
| The image's version label names an earlier release, and does not come from a base image | \
  warning |

In `olmscan trial`, the build information of a Go program names its release.

| Evidence | Severity |
| --- | --- |
| The module's version is that of an earlier minor or major release of this package | error |
| The module's version, or a `version` that the linker set, is behind the bundle's | warning |

The rule is counted as skipped for a digest that nothing ties to a release, and for a package that
numbers its images apart.

Where a release repackages an old image on purpose, set the CSV annotation `olmscan/repackaged-in`
to that release's version.",
    sources: &[],
    requires: &[],
    check: Check::Install(check),
};

const EFFECT: &str =
    "the old binary runs with this release's RBAC and CRDs, and fails wherever they no longer fit";

/// Its value is the version that it speaks for, so that a copy in the next release says nothing.
const REPACKAGED_ANNOTATION: &str = "olmscan/repackaged-in";

/// What one kind of evidence says about the image.
enum Outcome {
    /// It is of another release.
    Stale(Box<Draft>),
    /// It is this release's.
    Current,
    /// The evidence does not decide, for this reason.
    Inconclusive(&'static str),
    /// There is no evidence of this kind.
    NotApplicable,
}

impl Outcome {
    fn stale(draft: Draft) -> Self {
        Self::Stale(Box::new(draft))
    }
}

fn check(cx: &Context, out: &mut Verdict) {
    let Some(image) = cx.operator.own_image() else {
        return;
    };
    let Some(version) = &cx.operator.version else {
        return out.skip("there is no semver version to compare with");
    };
    let by_name = judge_own_image(cx, image, version);
    let outcome = match by_build::reconsider(cx, image, version, by_name) {
        Outcome::Current => other_containers::judge(cx, image, version),
        outcome => outcome,
    };
    match outcome {
        Outcome::Stale(draft) => out.report(draft.intended_if(is_repackaged(cx.operator))),
        Outcome::Inconclusive(reason) => out.skip(reason),
        Outcome::Current | Outcome::NotApplicable => {}
    }
}

/// Weighs the evidence from the strongest to the weakest.
fn judge_own_image<'a>(cx: &Context<'a>, image: Image<'a>, version: &Version) -> Outcome {
    match by_registry::judge(cx, image, version) {
        Outcome::NotApplicable => {}
        decided => return decided,
    }

    let by_tag = by_tag::judge(cx, image, version);
    if let Outcome::Stale(_) = by_tag {
        return by_tag;
    }
    // A tag that looks current clears nothing yet, since a digest beside it decides what runs.
    match by_digest::judge(cx, image, version) {
        Outcome::NotApplicable => {}
        decided => return decided,
    }

    match by_tag {
        // An image that floats has no release to compare, and `floating-tag` reports it.
        Outcome::NotApplicable if !image.is_floating() => {
            Outcome::Inconclusive("a digest or commit that no earlier bundle runs names no release")
        }
        outcome => outcome,
    }
}

/// Whether the author says that this release runs an old image on purpose.
fn is_repackaged(operator: &Operator) -> bool {
    let Some(bundle) = operator.bundle() else {
        return false;
    };
    let claim = bundle.csv.annotation(REPACKAGED_ANNOTATION);
    claim.exists() && claim.text() == operator.version_node.text()
}

/// The image in the `containerImage` annotation, if it is `image` as of this version.
fn current_annotation<'a>(cx: &Context<'a>, image: Image, version: &Version) -> Option<Image<'a>> {
    let annotated = cx.operator.annotated_image()?;
    let tag = annotated.tag?;
    if annotated.shares_repository(&image) && tag.names(version) && !tag.is_floating() {
        Some(annotated)
    } else {
        None
    }
}

/// Whether a tag, or a version label, looks like one of this package's releases. Numbers that do
/// not are on a scheme of their own, and say nothing about the bundle's.
fn is_numbered_like_package(cx: &Context, tag: Tag, version: &Version) -> bool {
    if let Some([major, ..]) = tag.release()
        && major == version.major
    {
        return true;
    }
    cx.earlier_versions().any(|earlier| is_tag_of(tag, earlier))
}

/// What every finding about an old binary has.
fn old_binary(cx: &Context, image: Image, message: String, help: &str) -> Draft {
    Draft::new(image.node, message, help)
        .modes(cx.operator.modes().to_vec())
        .effect(EFFECT)
}

/// The finding for a container whose tag is older than the bundle.
fn old_tag(cx: &Context, image: Image, version: &Version) -> Draft {
    let message = format!(
        "version {version} runs the image `{}:{}`",
        image.name(),
        image.short()
    );
    old_binary(cx, image, message, "run this release's image")
        .label("this is what runs")
        .related(cx.operator.version_node, "the bundle's version")
}

fn image_line(reference: &str) -> String {
    format!("image: {}", scalar(reference))
}
