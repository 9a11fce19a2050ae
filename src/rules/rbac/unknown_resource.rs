use crate::kube::PolicyRule;
use crate::platform::resources;
use crate::rbac::{Access, Answer, Request, ResourceName, Scope, suggest};
use crate::rules::prelude::*;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "unknown-resource",
    class: Class::Fault,
    severity: Warning,
    summary: "An RBAC rule names no real resource, and the one that was meant is not granted",
    doc: "\
The API server accepts any name in an RBAC rule, so a slip grants nothing and shows only at run
time. These slips are found: a misspelt or singular name, a version in the group (`policy/v1`),
`core` for the core group, and a built-in resource under the wrong built-in group.

A rule that lists several groups and resources often holds pairs that name nothing. They are
accepted when the right pair is granted too. Resources that were once served, and the resources of
other projects, are not reported.",
    sources: &[],
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let mut reported = Vec::new();
    for access in &cx.narrowest_setup().accounts {
        for rule in access.authored().map(|grant| &*grant.rule) {
            for (group, resource) in rule.group_resources() {
                let written = ResourceName {
                    group,
                    plural: resources::without_subresource(resource),
                };
                let candidates = meant_by(cx.operator, written);
                let Some(&meant) = candidates.first() else {
                    continue;
                };
                if reported.contains(&meant) || is_meant_for_another_group(rule, written) {
                    continue;
                }
                let answers = candidates
                    .iter()
                    .map(|&candidate| ask_for(access, rule, candidate));
                if cx.is_denied(Answer::any(answers)) {
                    reported.push(meant);
                    out.extend(describe(access, rule, group, resource, meant));
                }
            }
        }
    }
}

/// Whether another group of the same rule has the resource, or is unknown and may well have it.
fn is_meant_for_another_group(rule: &PolicyRule, written: ResourceName) -> bool {
    if rule
        .groups
        .iter()
        .any(|group| resources::is_known(group, written.plural))
    {
        return true;
    }
    let has_foreign_group = rule.groups.iter().any(|&group| {
        group != written.group && group.contains('.') && resources::is_custom_group(group)
    });
    has_foreign_group && !resources::named(written.plural).is_empty()
}

/// The real resources that a name may stand for, likeliest first. Empty when it is real itself.
fn meant_by<'a>(operator: &Operator<'a>, written: ResourceName<'a>) -> Vec<ResourceName<'a>> {
    let plural = written.plural;
    let group = without_version(written.group);
    let exists = group == "*"
        || plural == "*"
        || resources::is_known(group, plural)
        || operator.crd(group, plural).is_some();
    if exists {
        return if group == written.group {
            Vec::new()
        } else {
            vec![ResourceName { group, plural }]
        };
    }
    let namesakes = namesakes(plural);
    if resources::names_nothing(group, plural) && !namesakes.is_empty() {
        return namesakes;
    }
    // Experimental APIs live in `x-k8s.io`, two letters from the groups that they may move to.
    if !group.ends_with(".x-k8s.io")
        && let Some(group) = closest(group, namesakes.iter().map(|name| name.group))
    {
        return vec![ResourceName { group, plural }];
    }
    match respelt_plural(operator, group, plural) {
        Some(plural) => vec![ResourceName { group, plural }],
        None if written.group.contains('/') => vec![ResourceName { group, plural }],
        None => Vec::new(),
    }
}

/// `policy` for `policy/v1`, and the core group for `core` and `v1`.
fn without_version(group: &str) -> &str {
    match group.split('/').next() {
        Some("core" | "v1") | None => "",
        Some(bare) => bare,
    }
}

/// The built-in resources with this plural: first those still served, then Kubernetes's own.
fn namesakes(plural: &str) -> Vec<ResourceName<'_>> {
    let known = resources::named(plural)
        .iter()
        .sorted_by_key(|other| (other.removed.is_some(), !other.is_kubernetes));
    known
        .map(|other| ResourceName {
            group: other.group,
            plural,
        })
        .collect()
}

/// The plural in `group` that `written` is the singular of, or misspells.
fn respelt_plural<'a>(operator: &Operator<'a>, group: &str, written: &str) -> Option<&'a str> {
    let built_in = resources::in_group(group)
        .iter()
        .map(|resource| (resource.plural, resource.kind));
    let shipped = operator
        .crds
        .iter()
        .filter(|crd| crd.group == group)
        .map(|crd| (crd.plural, crd.kind));
    let known = built_in.chain(shipped).collect_vec();
    if let Some((plural, _)) = known
        .iter()
        .find(|(_, kind)| kind.eq_ignore_ascii_case(written))
    {
        return Some(plural);
    }
    // OpenShift's groups hold more than the table lists, so a near miss there may be real.
    if !resources::names_nothing(group, written) && !resources::is_custom_group(group) {
        return None;
    }
    closest(written, known.iter().map(|(plural, _)| *plural))
}

/// Is it granted by a rule that names it, or by wildcards that cover all the verbs of `rule`?
fn ask_for<'s, 'a>(
    access: &'s Access<'a>,
    rule: &PolicyRule,
    meant: ResourceName,
) -> Answer<'s, 'a> {
    let by_name = access.ask_for_rule(meant.group, meant.plural, None, |held| {
        held.resources
            .iter()
            .any(|resource| resources::without_subresource(resource) == meant.plural)
            && held
                .groups
                .iter()
                .any(|group| [meant.group, "*"].contains(group))
    });
    let by_wildcards = rule
        .verbs
        .iter()
        .map(|verb| access.ask_anywhere(&Request::new(verb, meant.group, meant.plural)));
    Answer::any([by_name, Answer::all(by_wildcards)])
}

fn describe(
    access: &Access,
    rule: &PolicyRule,
    group: &str,
    resource: &str,
    meant: ResourceName,
) -> Option<Draft> {
    let missing = rule
        .verbs
        .iter()
        .map(|verb| Request::new(verb, meant.group, meant.plural))
        .collect_vec();
    let message =
        format!("there is no `{resource}` in the group \"{group}\", and {meant} is not granted");
    let help = "name the real resource, or remove this one if it is not used";
    let draft = if meant.group == group {
        Draft::new(rule.locate_resource(resource)?, message, help)
    } else {
        Draft::new(rule.locate_group(group)?, message, help)
            .maybe_related(rule.locate_resource(resource), "not in that group")
    };
    let rules = suggest::compact(missing.iter().copied());
    Some(
        draft
            .about(resources::qualified(meant.group, meant.plural))
            .effect(access.denial(missing.first()?, Scope::Cluster))
            .yaml(suggest::rules_yaml(&rules, ""))
            .missing(&missing),
    )
}
