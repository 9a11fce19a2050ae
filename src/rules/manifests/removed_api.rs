use std::collections::{BTreeMap, HashSet};

use super::targeting::Targeting;
use crate::kube::RBAC_GROUP;
use crate::platform::removal::{self, Removal};
use crate::platform::{Release, resources};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "removed-api",
    class: Class::Fault,
    severity: Error,
    summary: "The operator uses an API that one of its target releases has removed",
    doc: "\
The target releases are those that `--kube-version` or `--openshift-version` names. Without these
flags they are those that the bundle claims, in `minKubeVersion`, `com.redhat.openshift.versions`
and `olm.maxOpenShiftVersion`.

| Case | Severity |
| --- | --- |
| A shipped object uses an API that a target release has removed | error |
| A shipped object uses a removed API, and nothing names the target releases | warning |
| A shipped object uses an API that OpenShift has removed, or the alpha of a stable API | warning |
| A bundle's role or binding does any of that; OLM v0 applies any of those as v1 | policy |
| A CRD's description in the CSV lists a removed API among its `resources` | note |
| An RBAC rule names a resource that is gone altogether, as PodSecurityPolicy is | note |

Nothing is reported when every target release is older than the API's removal.",
    sources: &[
        "operator-framework/operator-lifecycle-manager pkg/controller/operators/catalog/operator.go ExecutePlan",
        "operator-framework/api pkg/validation/internal/removed_apis.go checkRemovedAPIsForVersion",
    ],
    requires: &[],
    check: Check::Install(check),
};

/// One version of one kind, which a platform has removed. Findings come in this type's order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RemovedApi<'a> {
    api_version: &'a str,
    kind: &'a str,
    removal: Removal,
    /// The `apiVersion` to move to.
    replacement: Option<String>,
}

impl<'a> RemovedApi<'a> {
    /// `None` for an API that is still served, or is not built in.
    fn find(api_version: &'a str, kind: &'a str) -> Option<Self> {
        let removed = removal::of(api_version, kind)?;
        Some(Self {
            api_version,
            kind,
            removal: removed.removal,
            replacement: removed.replacement,
        })
    }
}

/// One place that names a removed API.
struct Use<'a> {
    api_version: Node<'a>,
    /// The name of the shipped object, or of the CRD whose description it is.
    owner: &'a str,
}

/// No list is empty.
type UsesByApi<'a> = BTreeMap<RemovedApi<'a>, Vec<Use<'a>>>;

fn check(cx: &Context, out: &mut Verdict) {
    for (api, uses) in uses_in_objects(cx.operator) {
        if let Some(targeting) = Targeting::of(cx, api.removal.kubernetes()) {
            let severity = match targeting {
                Targeting::Unstated => Warning,
                Targeting::ByFlag | Targeting::ByClaim(_) => match api.removal {
                    Removal::InKubernetes(_) => Error,
                    Removal::InOpenShift(_) | Removal::Alpha(_) => Warning,
                },
            };
            let draft = describe_uses(&api, &uses, targeting).severity(severity);
            if cx.operator.bundle().is_some() && api.api_version.starts_with(RBAC_GROUP) {
                let effect = "OLM v0 applies it as v1, and the validators refuse the bundle";
                out.report(draft.class(Class::Policy).effect(effect));
            } else {
                out.report(draft);
            }
        }
    }
    if let Some(bundle) = cx.operator.bundle() {
        for (api, uses) in uses_in_descriptions(bundle) {
            if let Some(targeting) = Targeting::of(cx, api.removal.kubernetes()) {
                out.report(describe_uses(&api, &uses, targeting).severity(Note));
            }
        }
    }
    check_rbac(cx, out);
}

fn uses_in_objects<'a>(operator: &Operator<'a>) -> UsesByApi<'a> {
    let mut uses = UsesByApi::new();
    for object in &operator.objects {
        let api_version = object.api_version();
        if let Some(api) = RemovedApi::find(api_version.text(), object.kind) {
            let owner = object.name;
            uses.entry(api)
                .or_default()
                .push(Use { api_version, owner });
        }
    }
    uses
}

fn uses_in_descriptions<'a>(bundle: &Bundle<'a>) -> UsesByApi<'a> {
    let mut uses = UsesByApi::new();
    for crd in bundle.csv.crd_descriptions() {
        for created in crd.created_resources() {
            let api_version = created.api_version;
            if let Some(api) = RemovedApi::find(api_version.text(), created.kind) {
                let owner = crd.name.text();
                uses.entry(api)
                    .or_default()
                    .push(Use { api_version, owner });
            }
        }
    }
    uses
}

fn describe_uses(api: &RemovedApi, uses: &[Use], targeting: Targeting) -> Draft {
    let RemovedApi {
        api_version, kind, ..
    } = *api;
    let (first, others) = uses.split_first().expect("an API is listed for a use");
    let release = match api.removal {
        Removal::InKubernetes(release) => Some(format!("Kubernetes {release}")),
        Removal::InOpenShift(release) => Some(format!("OpenShift {release}")),
        Removal::Alpha(_) => None,
    };
    let mut message = match &release {
        Some(release) => format!("{release} removed the {kind} of {api_version}"),
        None => format!("no cluster serves the {kind} of {api_version} by default"),
    };
    if !others.is_empty() {
        message += &format!(", which is used here and in {} more", others.len());
    }
    let mut help = match &api.replacement {
        Some(replacement) => format!("move to {replacement}"),
        None => format!("stop using the {kind}"),
    };
    if let Some(release) = release {
        help += &format!(", or claim only releases before {release}");
    }
    Draft::new(first.api_version, message, help)
        .about(format!("{api_version} {kind}"))
        .parts(uses.iter().map(|one| one.owner))
        .maybe_related(targeting.claim(), "this claims a release without the API")
        .effect(format!(
            "no matches for kind \"{kind}\" in version \"{api_version}\""
        ))
}

/// A rule names no version, so it is out of date only when the whole resource is gone.
fn check_rbac(cx: &Context, out: &mut Verdict) {
    let mut seen = HashSet::new();
    for rule in cx.operator.written_rules() {
        for (group, resource) in rule.group_resources() {
            if let Some(removed) = resources::gone_from_every_group_since(group, resource)
                && let Some(node) = rule.locate_resource(resource)
                && seen.insert(resource)
                && Targeting::of(cx, removed).is_some()
            {
                out.report(describe_rule(node, resource, removed));
            }
        }
    }
}

fn describe_rule(at: Node, resource: &str, removed: Release) -> Draft {
    Draft::new(
        at,
        format!("a rule names {resource}, which Kubernetes {removed} removed altogether"),
        "remove the rule once the operator has stopped using the resource",
    )
    .about(resource)
    .severity(Note)
}
