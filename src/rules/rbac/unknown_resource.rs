use crate::model::{Bundle, PolicyRule, names, resources};
use crate::rbac::{Access, Request, suggest};
use crate::rules::prelude::*;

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
    reads: Reads::Install,
    check,
};

type Pair<'a> = (&'a str, &'a str);

fn check(cx: &Context, out: &mut Verdict) {
    let mut seen = Vec::new();
    for access in cx.accounts() {
        for rule in access.authored().map(|grant| &*grant.rule) {
            for (&group, &resource) in itertools::iproduct!(&rule.groups, &rule.resources) {
                let plural = resources::without_subresource(resource);
                let meant = meant_by(cx.bundle, group, plural);
                let is_granted = |&(group, plural): &Pair| access.touches(group, plural) || access.touches(group, resource);
                let Some(&first) = meant.first().filter(|_| !meant.iter().any(is_granted) && !is_elsewhere(rule, group, plural)) else {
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

/// Whether another group of the same rule, one not known here, may well have the resource.
fn is_elsewhere(rule: &PolicyRule, group: &str, plural: &str) -> bool {
    let is_foreign = |other: &&str| *other != group && other.contains('.') && resources::in_group(other).is_empty();
    !resources::named(plural).is_empty() && rule.groups.iter().any(is_foreign)
}

/// The real pairs that a pair which names nothing may stand for, likeliest first.
fn meant_by<'a>(bundle: &Bundle<'a>, group: &'a str, plural: &'a str) -> Vec<Pair<'a>> {
    if plural == "*" && !group.contains('/') || group == "*" || resources::find(group, plural).is_some() || bundle.crd(group, plural).is_some() {
        return Vec::new();
    }
    if let Some((bare, _)) = group.split_once('/') {
        return vec![(if bare == "core" { "" } else { bare }, plural)];
    }
    let group = if ["core", "v1"].contains(&group) { "" } else { group };
    let built_in = resources::in_group(group);
    if built_in.first().is_some_and(|resource| resource.is_kubernetes) && !resources::named(plural).is_empty() {
        let namesakes = resources::named(plural).iter().sorted_by_key(|other| (other.is_removed, !other.is_kubernetes, other.group != group));
        return namesakes.map(|other| (other.group, plural)).collect();
    }
    let shipped = bundle.crds.iter().filter(|crd| crd.group == group).map(|crd| (crd.plural, crd.kind));
    let known = built_in.iter().map(|resource| (resource.plural, resource.kind)).chain(shipped).collect_vec();
    let singular = known.iter().find(|(_, kind)| kind.eq_ignore_ascii_case(plural)).map(|(plural, _)| *plural);
    singular.or_else(|| names::closest(plural, known.iter().map(|(plural, _)| *plural))).map(|meant| (group, meant)).into_iter().collect()
}

fn describe(access: &Access, rule: &PolicyRule, (group, resource): Pair, meant: Pair) -> Option<Draft> {
    let node = if meant.0 == group { rule.locate("resources", resource)? } else { rule.locate("apiGroups", group)? };
    let missing = rule.verbs.iter().map(|verb| Request::new(verb, meant.0, meant.1)).collect_vec();
    let wanted = resources::qualified(meant.0, meant.1);
    let message = format!("`{resource}` in the group \"{group}\" names nothing, and {wanted} is not granted");
    let draft = Draft::new(node, message, "name the real resource, or remove this one if it is not used")
        .maybe_related(rule.locate("resources", resource).filter(|_| meant.0 != group), "not in that group")
        .effect(missing.first()?.denial(access.account, None))
        .yaml(suggest::rules_yaml(&suggest::compact(missing.iter().copied()), ""));
    Some(draft.about(wanted).missing(missing))
}
