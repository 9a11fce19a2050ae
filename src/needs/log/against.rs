//! Compares denials with what a target grants.

use super::{Denial, Explanation, Kind};
use crate::kube::Subject;
use crate::olm::{Bundle, Mode};
use crate::operator::Watch;
use crate::platform::resources;
use crate::rbac::{Access, Install, Scope, suggest};

/// Drops the denials that the target grants, and says of the rest where the grant belongs.
pub fn still_missing(found: &mut Explanation, bundle: &Bundle, account: Option<&str>) {
    let before = found.denials.len();
    found.denials = std::mem::take(&mut found.denials)
        .into_iter()
        .filter_map(|denial| judged(denial, bundle, account))
        .collect();
    found.granted = before - found.denials.len();
}

fn judged(denial: Denial, bundle: &Bundle, account: Option<&str>) -> Option<Denial> {
    let Some((home, name)) = Subject::account_of_user(&denial.user) else {
        return Some(Denial {
            cause: Some(
                "the user is not a service account, so the target cannot grant this".into(),
            ),
            ..denial
        });
    };
    let (account, request) = (account.unwrap_or(name), denial.request());
    if !bundle.accounts().contains(&account) {
        let cause = format!(
            "the target has no account `{account}`; if it goes by another name there, give that with --as"
        );
        return Some(Denial {
            cause: Some(cause),
            ..denial
        });
    }
    let workload = bundle
        .workloads
        .iter()
        .find(|workload| workload.account() == account);
    let watch = workload.map_or(Watch::Absent, |workload| workload.watch().0);
    let is_cluster_scoped = request.is_cluster_scoped(bundle);
    let is_wide_watch = denial.kind == Kind::Access
        && denial.is_cluster
        && !is_cluster_scoped
        && ["list", "watch"].contains(&request.verb);
    let is_abroad = ![home, ""].contains(&denial.namespace.as_str());
    // The log does not name the install mode, but it can rule some out.
    let is_possible = |&mode: &Mode| {
        (mode == Mode::All || !(is_wide_watch && watch == Watch::Targets))
            && !(is_abroad && mode == Mode::Own)
    };
    let mut modes: Vec<_> = bundle
        .modes
        .iter()
        .copied()
        .filter(is_possible)
        .map(Some)
        .collect();
    modes.extend(modes.is_empty().then(|| bundle.modes.first().copied()));
    let lacks = |access: &Access| match (denial.kind, denial.namespace.as_str()) {
        (Kind::Escalation, _) if !is_cluster_scoped => access.grant_anywhere(&request).is_none(),
        (_, "") => !access.allows(&request, Scope::Cluster),
        (_, namespace) => !access.allows(
            &request,
            Scope::Namespace(if namespace == home {
                access.home
            } else {
                namespace
            }),
        ),
    };
    let accesses = modes.into_iter().map(|mode| {
        let mut install = Install::new(mode, home);
        if is_abroad && matches!(mode, Some(Mode::Single | Mode::Multi)) {
            install.targets[0] = &denial.namespace;
        }
        Access::intended(bundle, &install, account)
    });
    let access = accesses.into_iter().find(lacks)?;
    let cause = if let Some(release) = resources::gone_since(request.group, request.resource) {
        Some(format!(
            "Kubernetes {release} removed this API, so an old binary is probably running; check the image's version"
        ))
    } else if is_wide_watch && access.grant_anywhere(&request).is_some() {
        Some("it is granted in a namespace but was asked at cluster scope, so check the watch setting (WATCH_NAMESPACE) first".into())
    } else {
        None
    };
    let is_copied =
        bundle.supports(Mode::Single) || bundle.supports(Mode::Multi) || bundle.supports(Mode::All);
    let is_cluster = denial.is_cluster || is_abroad && !is_copied;
    let add_to = Some(suggest::Home::of(bundle, &access, is_cluster).name);
    Some(Denial {
        cause,
        add_to,
        is_cluster,
        ..denial.clone()
    })
}
