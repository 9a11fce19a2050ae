use std::collections::BTreeMap;

use crate::kube::Object;
use crate::olm::claims::OpenShiftRange;
use crate::platform::Release;
use crate::platform::resources::{self, Resource};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "removed-api",
    severity: Error,
    summary: "The bundle uses an API that a release it claims no longer serves",
    doc: "\
The releases are those of `--kube-version` or `--openshift-version`. Without them they come from `minKubeVersion`,
`com.redhat.openshift.versions` and `olm.maxOpenShiftVersion`.

| Case | Severity |
| --- | --- |
| A shipped object, and a stated release lacks its API | error |
| A shipped object, and nothing states the releases | warning |
| A resource that a CRD description says the operator creates | note |
| An RBAC rule on a resource that is gone in every version, as PodSecurityPolicy is | note |

A bundle whose range ends before the removal is right, and is not reported.",
    requires: &[],
    check: Check::Install(check),
};

/// How a release that lacks an API comes to count: by a claim in the bundle, by a flag, or for want of either.
struct Reach<'a> {
    claim: Option<Node<'a>>,
    is_stated: bool,
}

fn check(cx: &Context, out: &mut Verdict) {
    let operator = cx.operator;
    let mut uses: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let shipped = operator
        .objects
        .iter()
        .map(|object| (object.node.get("apiVersion"), object.kind, true));
    let descriptions = ["owned", "required"]
        .into_iter()
        .filter_map(|list| {
            Some(
                operator
                    .bundle()?
                    .csv
                    .spec("customresourcedefinitions")
                    .get(list),
            )
        })
        .flat_map(Node::items);
    let described = descriptions
        .flat_map(|crd| crd.get("resources").items())
        .map(|made| (made.get("version"), made.get("kind").text(), false));
    for (node, kind, is_shipped) in shipped.chain(described) {
        let (group, version) = Object::split_api_version(node.text());
        let known = resources::in_group(group)
            .iter()
            .find(|known| known.version == version && known.kind == kind && known.is_kubernetes);
        if let Some((known, removed)) = known.and_then(|known| Some((*known, known.removed?))) {
            uses.entry((!is_shipped, node.text(), kind, removed))
                .or_default()
                .push((node, known));
        }
    }
    for ((is_described, _, _, removed), nodes) in uses {
        let Some(reach) = reach(cx, removed) else {
            continue;
        };
        let severity = if is_described {
            Note
        } else if reach.is_stated {
            Error
        } else {
            Warning
        };
        out.report(
            describe(cx, &nodes, removed)
                .severity(severity)
                .maybe_related(reach.claim, "this claims such a release"),
        );
    }
    let granted = operator.written_rules().flat_map(|rule| {
        itertools::iproduct!(&rule.groups, &rule.resources).map(move |pair| (rule, pair))
    });
    let gone = granted.filter_map(|(rule, (group, resource))| {
        Some((
            rule.locate_resource(resource)?,
            *resource,
            gone_everywhere(group, resource)?,
        ))
    });
    for (at, resource, removed) in gone
        .unique_by(|(_, resource, _)| *resource)
        .filter(|&(.., removed)| reach(cx, removed).is_some())
    {
        let message =
            format!("a rule names {resource}, which Kubernetes {removed} removed altogether");
        out.report(
            Draft::new(
                at,
                message,
                "remove the rule once the operator no longer uses it",
            )
            .about(resource)
            .severity(Note),
        );
    }
}

/// A resource that only moved to another group, as deployments did, is not gone.
fn gone_everywhere(group: &str, resource: &str) -> Option<Release> {
    resources::gone_since(group, resource)?;
    let versions = resources::named(resources::without_subresource(resource))
        .iter()
        .filter(|known| known.is_kubernetes);
    versions
        .map(|known| known.removed)
        .collect::<Option<Vec<_>>>()?
        .into_iter()
        .max()
}

/// `None` when every release that counts is older than `removed`.
fn reach<'a>(cx: &Context<'a>, removed: Release) -> Option<Reach<'a>> {
    if let Some(asked) = cx.settings.platform.stated_kubernetes() {
        return (asked >= removed).then_some(Reach {
            claim: None,
            is_stated: true,
        });
    }
    let Some(bundle) = cx.operator.bundle() else {
        return Some(Reach {
            claim: None,
            is_stated: false,
        });
    };
    if bundle
        .min_kubernetes()
        .is_some_and(|least| least >= removed)
    {
        return Some(Reach {
            claim: Some(bundle.csv.spec("minKubeVersion")),
            is_stated: true,
        });
    }
    let range = OpenShiftRange::parse(bundle.openshift_versions().text());
    let caps = bundle
        .max_openshift()
        .into_iter()
        .filter_map(|(text, node)| Some((Release::parse(&text)?, node)));
    let last = range
        .and_then(|range| range.to)
        .map(|to| (to, bundle.openshift_versions()))
        .into_iter()
        .chain(caps)
        .min_by_key(|(last, _)| *last);
    let starts_after = range.is_some_and(|range| range.from.kubernetes() >= removed);
    if !starts_after && last.is_some_and(|(last, _)| last.kubernetes() < removed) {
        return None;
    }
    let claim = range
        .map(|_| bundle.openshift_versions())
        .or(last.map(|(_, node)| node));
    Some(Reach {
        claim,
        is_stated: claim.is_some(),
    })
}

fn describe(cx: &Context, nodes: &[(Node, &Resource)], removed: Release) -> Draft {
    let (at, known) = nodes[0];
    let (api, kind) = (at.text(), known.kind);
    let others = if nodes.len() > 1 {
        format!(", here and in {} more", nodes.len() - 1)
    } else {
        String::new()
    };
    let help = match known.replacement {
        "" => format!("remove it, or claim only releases before Kubernetes {removed}"),
        replacement => {
            format!("move to {replacement}, or claim only releases before Kubernetes {removed}")
        }
    };
    Draft::new(
        at,
        format!("Kubernetes {removed} removed the {kind} of {api}{others}"),
        help,
    )
    .about(format!("{api} {kind}"))
    .parts(nodes.iter().map(|(node, _)| user_of(cx, *node)))
    .effect(format!(
        "no matches for kind \"{kind}\" in version \"{api}\""
    ))
}

/// The name of the shipped object whose `apiVersion` is at `node`.
fn user_of<'a>(cx: &Context<'a>, node: Node) -> &'a str {
    let mut objects = cx.operator.objects.iter();
    objects
        .find(|object| {
            std::ptr::eq(object.node.file, node.file)
                && object.api_version().extent().start == node.extent().start
        })
        .map_or("", |object| object.name)
}
