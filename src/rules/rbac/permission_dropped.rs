use super::{owned_crd_not_granted, service_account_unbound};
use crate::olm::Bundle;
use crate::platform::resources;
use crate::rbac::{Access, Grant, Origin, Request, STANDARD_VERBS, Scope, Setup, suggest};
use crate::rules::context::NO_PREDECESSOR;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "permission-dropped",
    severity: Warning,
    summary: "The deployments lose a permission that the predecessor had",
    doc: "\
With the same image it is a warning: the same binary still asks for what it asked for before. With a new image it is a
note, since most such losses are deliberate; so is a wildcard that was narrowed.

Grants are compared by meaning, over all the deployments' accounts, in the narrowest mode that both versions support.
Rules that only moved between lists or roles lose nothing, and neither does a rule that named no real resource.",
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let Some(previous) = cx.predecessor else {
        return out.skip(NO_PREDECESSOR);
    };
    let Some((operator, image)) = cx.bundle.operator().zip(cx.bundle.own_image()) else {
        return;
    };
    let pairs = itertools::iproduct!(cx.previous_setups(), cx.setups());
    let shared = pairs
        .filter(|(before, now)| before.install.mode == now.install.mode)
        .collect_vec();
    let Some(&(before, now)) = shared.first() else {
        return out.skip("no install mode in common with the earlier version");
    };
    let lost = losses(previous, before, cx.bundle, now);
    let is_exact = |request: &Request| request.resource != "*" && request.group != "*";
    let Some(&(first, grant)) = lost
        .iter()
        .find(|(request, _)| is_exact(request))
        .or(lost.first())
    else {
        return;
    };
    let old_image = previous.own_image().filter(|old| old.is_same_build(&image));
    let requests = lost.iter().map(|(request, _)| *request).collect_vec();
    let names = and_list(requests.iter().map(Request::qualified_resource));
    let message = match old_image {
        Some(_) => format!(
            "the image of {} is kept, but its permissions on {names} are not",
            previous.release()
        ),
        None => format!(
            "permissions on {names} that {} had are gone",
            previous.release()
        ),
    };
    let is_cluster = lost
        .iter()
        .any(|(_, grant)| grant.scope == Scope::Cluster && !matches!(grant.origin, Origin::Lifted));
    let home = cx
        .access(operator.account())
        .and_then(|access| suggest::Home::of(cx.bundle, access, is_cluster).node);
    let list = home.unwrap_or(operator.account_node());
    let field = if first.is_url {
        "nonResourceURLs"
    } else {
        "resources"
    };
    let modes = shared
        .iter()
        .filter(|(before, now)| !losses(previous, before, cx.bundle, now).is_empty());
    let draft = Draft::new(
        list,
        message,
        "restore them, unless this image no longer needs them",
    )
    .severity(if old_image.is_some() && is_exact(&first) {
        Warning
    } else {
        Note
    })
    .maybe_related(
        grant.rule.locate(field, first.resource),
        format!("{} granted this", previous.release()),
    )
    .maybe_related(old_image.map(|_| image.node), "the same image as before")
    .modes(modes.filter_map(|(_, now)| now.install.mode))
    .effect(cx.denial(operator.account(), &first, grant.scope == Scope::Cluster))
    .granting(
        cx.bundle,
        operator.account(),
        is_cluster,
        requests.iter().copied(),
    );
    out.report(
        draft
            .missing(requests)
            .yields_to(&service_account_unbound::RULE)
            .yields_to(&owned_crd_not_granted::RULE),
    );
}

fn running<'s, 'a>(bundle: &Bundle, setup: &'s Setup<'a>) -> Vec<&'s Access<'a>> {
    bundle
        .workload_accounts()
        .into_iter()
        .filter_map(|account| setup.access(account))
        .collect()
}

fn losses<'s, 'a>(
    previous: &Bundle,
    before: &'s Setup<'a>,
    bundle: &Bundle,
    now: &Setup,
) -> Vec<(Request<'a>, &'s Grant<'a>)> {
    let now = running(bundle, now);
    if now.iter().any(|access| access.has_opaque_role) {
        return Vec::new();
    }
    let is_kept = |grant: &Grant| {
        let [group, resource] = [&grant.rule.groups, &grant.rule.resources]
            .map(|list| list.first().copied().unwrap_or(""));
        now.iter()
            .flat_map(|access| access.near(group, resource))
            .any(|held| held.repeats(grant))
    };
    let is_comparable =
        |grant: &Grant| bundle.is_complete() || !matches!(grant.origin, Origin::Shipped(_));
    let changed = running(previous, before)
        .into_iter()
        .flat_map(Access::authored)
        .filter(|grant| !is_kept(grant) && is_comparable(grant));
    let held = changed.flat_map(|grant| grant.rule.requests().map(move |request| (request, grant)));
    let spelt_out = held.flat_map(|(request, grant)| {
        let verbs = if request.verb == "*" && !request.is_url {
            STANDARD_VERBS[..7].to_vec()
        } else {
            vec![request.verb]
        };
        verbs
            .into_iter()
            .map(move |verb| (Request { verb, ..request }, grant))
    });
    spelt_out
        .filter(|(request, grant)| !now.iter().any(|access| access.allows(request, grant.scope)))
        .filter(|(request, _)| {
            request.is_url || !resources::names_nothing(request.group, request.resource)
        })
        .unique_by(|(request, _)| *request)
        .collect()
}
