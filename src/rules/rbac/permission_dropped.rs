use super::{owned_crd_not_granted, service_account_unbound};
use crate::kube::Workload;
use crate::platform::resources;
use crate::rbac::suggest::Home;
use crate::rbac::{Access, Answer, Grant, Origin, Request, Scope, Setup};
use crate::rules::context::NO_PREDECESSOR;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "permission-dropped",
    class: Class::Fault,
    severity: Warning,
    summary: "The deployments lose a permission that the predecessor had",
    doc: "\
When both versions run the same image, a lost permission is a warning: the binary still asks for
what it asked for before. With a new image or a moving tag it is a note, since most such losses are deliberate. It
is a note too when all that was lost is a wildcard for resources or groups.

Grants are compared by meaning, over all the deployments' accounts, in the narrowest mode that both
versions support. Nothing is lost when a rule only moves between lists or roles, or when the rule
that is gone named no real resource.",
    sources: &[],
    requires: &[],
    check: Check::Install(check),
};

/// What `*` is taken to have been used for. Few operators use `deletecollection`, so leaving that
/// out when a wildcard is spelt out is no loss.
const VERBS_IN_USE: [&str; 7] = [
    "get", "list", "watch", "create", "update", "patch", "delete",
];

/// The grants of both versions, in one install mode.
struct Pair<'s, 'a> {
    previous: &'s Operator<'a>,
    before: &'s Setup<'a>,
    now: &'s Setup<'a>,
}

struct Loss<'s, 'a> {
    request: Request<'a>,
    /// What allowed it in the previous version.
    grant: &'s Grant<'a>,
}

impl Loss<'_, '_> {
    fn is_exact(&self) -> bool {
        self.request.resource != "*" && self.request.group != "*"
    }
}

fn check(cx: &Context, out: &mut Verdict) {
    let Some(previous) = cx.predecessor() else {
        return out.skip(NO_PREDECESSOR);
    };
    let Some(main) = cx.operator.main_workload() else {
        return;
    };
    let pairs = itertools::iproduct!(cx.previous_setups(), cx.setups())
        .filter(|(before, now)| before.install.mode == now.install.mode)
        .map(|(before, now)| Pair {
            previous,
            before,
            now,
        })
        .collect_vec();
    let Some(narrowest) = pairs.first() else {
        return out.skip("no install mode in common with the earlier version");
    };
    note_unbound_roles(cx, narrowest);
    let lost = losses(cx, narrowest);
    if lost.is_empty() {
        return;
    }
    let affected = pairs.iter().filter(|pair| !losses(cx, pair).is_empty());
    let modes = affected.filter_map(|pair| pair.now.install.mode);
    if let Some(draft) = describe(cx, previous, main, &lost) {
        out.report(
            draft
                .modes(modes)
                .yields_to(&service_account_unbound::RULE)
                .yields_to(&owned_crd_not_granted::RULE),
        );
    }
}

/// What went with a role whose rules are not known cannot be listed.
fn note_unbound_roles(cx: &Context, pair: &Pair) {
    let now = pair.now.running(cx.operator);
    for access in pair.before.running(pair.previous) {
        for role in &access.unknown_roles {
            if !now.iter().any(|access| access.unknown_roles.contains(role)) {
                cx.note_unknown(*role);
            }
        }
    }
}

fn losses<'s, 'a>(cx: &Context, pair: &Pair<'s, 'a>) -> Vec<Loss<'s, 'a>> {
    let now = pair.now.running(cx.operator);
    let mut losses = Vec::new();
    for grant in pair
        .before
        .running(pair.previous)
        .into_iter()
        .flat_map(Access::authored)
    {
        // A shipped role may be among the files that were not read.
        let may_be_unread =
            matches!(grant.origin, Origin::Shipped(_)) && !cx.operator.is_complete();
        if may_be_unread || is_repeated(grant, &now) {
            continue;
        }
        for request in grant.rule.requests().flat_map(spelt_out) {
            let is_real =
                request.is_url || !resources::names_nothing(request.group, request.resource);
            let answers = now.iter().map(|access| access.ask(&request, grant.scope));
            if is_real && cx.is_denied(Answer::any(answers)) {
                losses.push(Loss { request, grant });
            }
        }
    }
    losses.into_iter().unique_by(|loss| loss.request).collect()
}

/// Most rules are carried over word for word, which spares asking for each of their permissions.
fn is_repeated(grant: &Grant, accounts: &[&Access]) -> bool {
    let group = grant.rule.groups.first().unwrap_or(&"");
    let resource = grant.rule.resources.first().unwrap_or(&"");
    accounts
        .iter()
        .any(|access| access.near(group, resource).any(|held| held.repeats(grant)))
}

fn spelt_out(request: Request<'_>) -> Vec<Request<'_>> {
    if request.verb != "*" || request.is_url {
        return vec![request];
    }
    VERBS_IN_USE
        .map(|verb| Request { verb, ..request })
        .to_vec()
}

fn describe(cx: &Context, previous: &Operator, main: &Workload, lost: &[Loss]) -> Option<Draft> {
    let image = cx.operator.own_image()?;
    let access = cx.access(main.account())?;
    let first = lost.iter().find(|loss| loss.is_exact()).or(lost.first())?;
    let missing = lost.iter().map(|loss| loss.request).collect_vec();
    let names = and_list(missing.iter().map(Request::qualified_resource));
    let release = previous.release();
    // A tag that moves is not one binary.
    let is_same_image = !image.is_floating()
        && previous
            .own_image()
            .is_some_and(|old| old.is_same_build(&image));
    let message = if is_same_image {
        format!("the image of {release} is kept, but its permissions on {names} are not")
    } else {
        format!("permissions on {names} that {release} had are gone")
    };
    let is_cluster = lost.iter().any(|loss| loss.grant.is_always_cluster_wide());
    let home = Home::of(cx.operator, access, is_cluster);
    let scope = if first.grant.scope == Scope::Cluster {
        Scope::Cluster
    } else {
        access.home_scope()
    };
    let mut draft = Draft::new(
        home.node.unwrap_or(main.account_node()),
        message,
        "restore them, unless this image no longer needs them",
    )
    .severity(if is_same_image && first.is_exact() {
        Warning
    } else {
        Note
    })
    .maybe_related(
        first.grant.rule.locate_target(&first.request),
        format!("{release} granted this"),
    )
    .effect(access.denial(&first.request, scope))
    .granting(cx.operator, &home, &missing);
    if is_same_image {
        draft = draft.related(image.node, "the same image as before");
    }
    Some(draft)
}
