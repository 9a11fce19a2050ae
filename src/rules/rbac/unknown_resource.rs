use crate::kube::PolicyRule;
use crate::olm::Bundle;
use crate::platform::resources;
use crate::rbac::{Access, Request, Scope, suggest};
use crate::rules::prelude::*;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "unknown-resource",
    severity: Warning,
    summary: "A rule names a resource that does not exist, and the one that was meant is not granted",
    doc: "\
The API server accepts any name in a rule, so a slip grants nothing and shows only at run time. Caught are a misspelt or
singular name, a version in the group (`policy/v1`), `core` for the core group, and a built-in resource under the wrong
built-in group.

A rule that lists several groups and resources always holds pairs that name nothing. They are left alone when the right
pair is granted too. Resources that were once served, and groups of other projects, are never reported.",
    check: Check::Install(check),
};

type Pair<'a> = (&'a str, &'a str);

fn check(cx: &Context, out: &mut Verdict) {
    let mut seen = Vec::new();
    for access in cx.accounts() {
        for rule in access.authored().map(|grant| &*grant.rule) {
            for (&group, &resource) in itertools::iproduct!(&rule.groups, &rule.resources) {
                let plural = resources::without_subresource(resource);
                let meant = meant_by(cx.bundle, group, plural);
                let is_granted = |&pair: &Pair| is_granted(access, rule, pair);
                let Some(&first) = meant.first().filter(|_| {
                    !meant.iter().any(is_granted) && !is_elsewhere(rule, group, plural)
                }) else {
                    continue;
                };
                if !seen.contains(&first) {
                    seen.push(first);
                    out.extend(describe(access, rule, (group, resource), first));
                }
            }
        }
    }
}

/// Whether another group of the same rule has the resource, or is not known here and may well have it.
fn is_elsewhere(rule: &PolicyRule, group: &str, plural: &str) -> bool {
    let is_foreign = |other: &&str| {
        *other != group && other.contains('.') && resources::in_group(other).is_empty()
    };
    rule.groups
        .iter()
        .any(|other| resources::is_known(other, plural))
        || !resources::named(plural).is_empty() && rule.groups.iter().any(is_foreign)
}

/// The real pairs that a pair which names nothing may stand for, likeliest first.
fn meant_by<'a>(bundle: &Bundle<'a>, group: &'a str, plural: &'a str) -> Vec<Pair<'a>> {
    let exists = |group| {
        group == "*"
            || plural == "*"
            || resources::is_known(group, plural)
            || bundle.crd(group, plural).is_some()
    };
    let bare = group
        .split('/')
        .next()
        .filter(|bare| !["core", "v1"].contains(bare))
        .unwrap_or("");
    if exists(bare) {
        return if bare == group {
            Vec::new()
        } else {
            vec![(bare, plural)]
        };
    }
    let namesakes = resources::named(plural)
        .iter()
        .sorted_by_key(|other| (other.removed.is_some(), !other.is_kubernetes));
    let namesakes = namesakes.map(|other| (other.group, plural)).collect_vec();
    if resources::names_nothing(bare, plural) && !namesakes.is_empty() {
        return namesakes;
    }
    if let Some(group) = closest(bare, namesakes.iter().map(|(group, _)| *group))
        .filter(|_| !bare.ends_with(".x-k8s.io"))
    {
        return vec![(group, plural)];
    }
    let shipped = bundle
        .crds
        .iter()
        .filter(|crd| crd.group == bare)
        .map(|crd| (crd.plural, crd.kind));
    let known = resources::in_group(bare)
        .iter()
        .map(|resource| (resource.plural, resource.kind))
        .chain(shipped)
        .collect_vec();
    let singular = known
        .iter()
        .find(|(_, kind)| kind.eq_ignore_ascii_case(plural))
        .map(|(plural, _)| *plural);
    // OpenShift's groups hold more than the table lists, so a near miss there may be real.
    let is_all_known =
        resources::names_nothing(bare, plural) || resources::in_group(bare).is_empty();
    let meant = singular.or_else(|| {
        closest(plural, known.iter().map(|(plural, _)| *plural)).filter(|_| is_all_known)
    });
    meant
        .or(group.contains('/').then_some(plural))
        .map(|meant| (bare, meant))
        .into_iter()
        .collect()
}

/// By a rule that names it, or by wildcards that cover all the verbs that `rule` asks for.
fn is_granted(access: &Access, rule: &PolicyRule, (group, plural): Pair) -> bool {
    let names_it = |held: &PolicyRule| {
        held.resources
            .iter()
            .any(|resource| resources::without_subresource(resource) == plural)
    };
    access.near(group, plural).any(|grant| {
        names_it(&grant.rule)
            && grant
                .rule
                .groups
                .iter()
                .any(|held| [group, "*"].contains(held))
    }) || rule.verbs.iter().all(|verb| {
        access
            .grant_anywhere(&Request::new(verb, group, plural))
            .is_some()
    })
}

fn describe(
    access: &Access,
    rule: &PolicyRule,
    (group, resource): Pair,
    meant: Pair,
) -> Option<Draft> {
    let node = if meant.0 == group {
        rule.locate("resources", resource)?
    } else {
        rule.locate("apiGroups", group)?
    };
    let missing = rule
        .verbs
        .iter()
        .map(|verb| Request::new(verb, meant.0, meant.1))
        .collect_vec();
    let wanted = resources::qualified(meant.0, meant.1);
    let message =
        format!("`{resource}` in the group \"{group}\" names nothing, and {wanted} is not granted");
    let draft = Draft::new(
        node,
        message,
        "name the real resource, or remove this one if it is not used",
    )
    .maybe_related(
        rule.locate("resources", resource)
            .filter(|_| meant.0 != group),
        "not in that group",
    )
    .effect(access.denial(missing.first()?, Scope::Cluster))
    .yaml(suggest::rules_yaml(
        &suggest::compact(missing.iter().copied()),
        "",
    ));
    Some(draft.about(wanted).missing(missing))
}
