//! Sets a log's denials against what a target grants.

use itertools::Itertools;

use super::{Denial, Explanation, Kind};
use crate::kube::{Subject, Workload};
use crate::needs::{Comparer, Evidence, Lack, Need, Observed, OwnedRule, Place, Reach};
use crate::olm::Mode;
use crate::operator::{Operator, Watch};
use crate::platform::{Platform, resources};
use crate::rbac::suggest::Home;
use crate::rbac::{Answer, Install};

/// Drops the denials that the target grants, and says of the rest where the grant belongs.
pub fn still_missing(
    found: &mut Explanation,
    operator: &Operator,
    platform: Platform,
    account: Option<&str>,
) {
    let before = found.denials.len();
    found.denials = std::mem::take(&mut found.denials)
        .into_iter()
        .filter_map(|denial| judged(denial, operator, platform, account))
        .collect();
    found.granted = before - found.denials.len();
    // The log may show that very watch refused too.
    found.denials = std::mem::take(&mut found.denials)
        .into_iter()
        .unique()
        .collect();
}

/// `None` when the target grants it.
fn judged(
    denial: Denial,
    operator: &Operator,
    platform: Platform,
    account: Option<&str>,
) -> Option<Denial> {
    let Some((home, name)) = Subject::account_of_user(&denial.user) else {
        let cause = "the user is not a service account, so the target cannot grant this";
        return Some(Denial {
            cause: Some(cause.into()),
            ..denial
        });
    };
    let account = account.unwrap_or(name);
    if !operator.accounts().contains(&account) {
        let cause = format!(
            "the target has no account `{account}`; \
             if it goes by another name there, give that with --as"
        );
        return Some(Denial {
            cause: Some(cause),
            ..denial
        });
    }
    let judge = |denial| {
        let sighting = Sighting {
            denial,
            operator,
            platform,
            account,
            home,
        };
        sighting.judge()
    };
    // A target that grants an informer's list may still lack its watch.
    let watch = denial.is_of_informer.then(|| Denial {
        verb: "watch".to_owned(),
        is_of_informer: false,
        ..denial.clone()
    });
    judge(&denial).or_else(|| judge(watch.as_ref()?))
}

/// A denial of one of the target's accounts.
struct Sighting<'a> {
    denial: &'a Denial,
    operator: &'a Operator<'a>,
    platform: Platform,
    account: &'a str,
    /// The account's namespace in the log.
    home: &'a str,
}

impl Sighting<'_> {
    fn judge(&self) -> Option<Denial> {
        let need = self.need();
        for install in self.possible_installs() {
            let comparer = Comparer::new(self.operator, install, self.account);
            let Some(shortfall) = comparer.shortfalls(&need).pop() else {
                continue;
            };
            // OLM copies `permissions` to other namespaces only in the modes that have some.
            let is_copied = self.operator.modes().iter().any(|&mode| mode != Mode::Own);
            let is_cluster = self.denial.is_cluster || (self.is_in_other_namespace() && !is_copied);
            return Some(Denial {
                cause: self.likelier_cause(&comparer, &shortfall.lack),
                add_to: Some(Home::of(self.operator, &comparer.access, is_cluster).name),
                is_cluster,
                ..self.denial.clone()
            });
        }
        None
    }

    fn need(&self) -> Need {
        let request = self.denial.request();
        let observed = match self.denial.namespace.as_str() {
            // The server does not say where the role that it refused would have been.
            _ if self.denial.kind == Kind::Escalation
                && !request.is_cluster_scoped(self.operator) =>
            {
                Observed::SomeNamespace
            }
            "" => Observed::Cluster,
            namespace if namespace == self.home => Observed::OwnNamespace,
            namespace => Observed::Namespace(namespace.to_owned()),
        };
        Need {
            rule: OwnedRule::from(&request.as_rule()),
            evidence: Evidence::Denial,
            reach: Reach::Observed(observed),
            place: Place::of_request("the log", &request),
        }
    }

    /// A log does not name the install mode, but it can rule some out.
    fn possible_installs(&self) -> Vec<Install<'_>> {
        let supported = self.operator.modes();
        let mut modes: Vec<_> = supported
            .iter()
            .copied()
            .filter(|&mode| self.fits(mode))
            .map(Some)
            .collect();
        if modes.is_empty() {
            modes.push(supported.first().copied());
        }
        let mut installs = Vec::new();
        for mode in modes {
            let mut install = Install::new(self.platform, mode, self.home);
            if self.is_in_other_namespace() && matches!(mode, Some(Mode::Single | Mode::Multi)) {
                install.targets[0] = &self.denial.namespace;
            }
            installs.push(install);
        }
        installs
    }

    fn fits(&self, mode: Mode) -> bool {
        let watch = self
            .operator
            .workload_running_as(self.account)
            .map(Workload::watch);
        if watch == Some(Watch::Targets) && self.is_cluster_wide_watch() {
            return mode == Mode::All;
        }
        !(mode == Mode::Own && self.is_in_other_namespace())
    }

    fn is_in_other_namespace(&self) -> bool {
        ![self.home, ""].contains(&self.denial.namespace.as_str())
    }

    /// Whether it lists or watches, in all namespaces, a resource that has namespaces.
    fn is_cluster_wide_watch(&self) -> bool {
        let request = self.denial.request();
        self.denial.kind == Kind::Access
            && self.denial.is_cluster
            && ["list", "watch"].contains(&request.verb)
            && !request.is_cluster_scoped(self.operator)
    }

    /// What to look into before granting more.
    fn likelier_cause(&self, comparer: &Comparer, lack: &Lack) -> Option<String> {
        let request = self.denial.request();
        if let Some(release) = resources::gone_since(request.group, request.resource) {
            return Some(format!(
                "Kubernetes {release} removed this API, so an old binary is probably running; \
                 check the image's version"
            ));
        }
        if self.is_cluster_wide_watch()
            && let Answer::Allowed(_) = comparer.access.ask_anywhere(&request)
        {
            let cause = "it is granted in a namespace but was asked at cluster scope, \
                 so check the watch setting (WATCH_NAMESPACE) first";
            return Some(cause.into());
        }
        match lack {
            Lack::Unknown(role) => Some(format!("the target may grant this already: {role}")),
            Lack::Denied | Lack::DependsOnWatch => None,
        }
    }
}
