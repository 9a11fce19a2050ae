//! The one comparer that sets needs against grants.

use super::{Evidence, Need, Observed, Reach};
use crate::kube::Workload;
use crate::operator::{Operator, Watch};
use crate::platform::resources;
use crate::rbac::{Access, Answer, Install, Request, Scope, UnknownRole};
use crate::text::closest;

/// The API server checks these in the namespace of the pod or the binding that is being created.
const CHECKED_IN_NAMESPACE: [&str; 3] = ["use", "bind", "escalate"];

/// One account of one operator, in one install.
pub struct Comparer<'a> {
    operator: &'a Operator<'a>,
    pub install: Install<'a>,
    pub access: Access<'a>,
    watch: Watch<'a>,
}

/// A single permission of a need that is not known to be granted.
pub struct Shortfall<'a> {
    pub need: &'a Need,
    pub request: Request<'a>,
    /// Where it falls short.
    pub scope: Scope<'a>,
    pub lack: Lack<'a>,
    /// The need follows a watch scope that the manifests do not show, so `scope` is a least case.
    pub is_scope_hidden: bool,
}

/// Why a request is not proven to be allowed.
pub enum Lack<'a> {
    Denied,
    Unknown(UnknownRole<'a>),
    /// It is granted in the operator's own namespace, which may or may not be all that it watches.
    DependsOnWatch,
}

/// Where one permission must be granted.
enum Extent<'a> {
    Everywhere(Vec<Scope<'a>>),
    AnyNamespace,
    HiddenWatch,
}

impl<'a> Comparer<'a> {
    pub fn new(operator: &'a Operator<'a>, install: Install<'a>, account: &'a str) -> Self {
        let watch = operator
            .workload_running_as(account)
            .map_or(Watch::Absent, Workload::visible_watch);
        Self {
            operator,
            access: Access::intended(operator, &install, account),
            install,
            watch,
        }
    }

    /// Empty when the install is proven to meet the need.
    pub fn shortfalls(&self, need: &'a Need) -> Vec<Shortfall<'a>> {
        let requests = need.requests(self.operator).into_iter();
        let real = requests
            .filter(|request| need.evidence == Evidence::Denial || self.names_a_resource(request));
        real.filter_map(|request| self.shortfall(need, request))
            .collect()
    }

    fn shortfall(&self, need: &'a Need, request: Request<'a>) -> Option<Shortfall<'a>> {
        let home = self.access.home_scope();
        let mut shortfall = Shortfall {
            need,
            request,
            scope: home,
            lack: Lack::Denied,
            is_scope_hidden: false,
        };
        match self.extent(need, &request) {
            Extent::Everywhere(scopes) => {
                let mut unmet = Vec::new();
                for scope in scopes {
                    if let Some(lack) = lack(self.access.ask(&request, scope)) {
                        unmet.push((scope, lack));
                    }
                }
                // A proven denial in one namespace outweighs a doubt in another.
                unmet.sort_by_key(|(_, lack)| !matches!(lack, Lack::Denied));
                (shortfall.scope, shortfall.lack) = unmet.into_iter().next()?;
            }
            Extent::AnyNamespace => shortfall.lack = lack(self.access.ask_anywhere(&request))?,
            Extent::HiddenWatch => {
                // What is granted across the cluster is granted wherever the operator watches.
                lack(self.access.ask(&request, Scope::Cluster))?;
                shortfall.lack =
                    lack(self.access.ask(&request, home)).unwrap_or(Lack::DependsOnWatch);
                shortfall.is_scope_hidden = true;
            }
        }
        Some(shortfall)
    }

    fn extent(&self, need: &'a Need, request: &Request) -> Extent<'a> {
        let home = self.access.home_scope();
        // The leader lock is granted like any other resource, and lives in the operator's
        // namespace.
        let is_lock = request.resource == "leases" && !matches!(need.evidence, Evidence::Watch(_));
        let scope = match &need.reach {
            Reach::Observed(Observed::SomeNamespace) => return Extent::AnyNamespace,
            Reach::Observed(Observed::Cluster) => Scope::Cluster,
            Reach::Observed(Observed::OwnNamespace) => home,
            Reach::Observed(Observed::Namespace(name)) => Scope::Namespace(name),
            // Scaffolding writes a placeholder, such as `system`, for the operator's own namespace.
            Reach::Namespace(name) => match self.access.ask(request, Scope::Namespace(name)) {
                Answer::Allowed(_) | Answer::Unknown(_) => Scope::Namespace(name),
                Answer::Denied => home,
            },
            _ if is_lock || CHECKED_IN_NAMESPACE.contains(&request.verb) => home,
            Reach::Watched if !request.is_cluster_scoped(self.operator) => {
                return match self.install.watched(self.watch, self.access.home) {
                    Some(scopes) => Extent::Everywhere(scopes),
                    None => Extent::HiddenWatch,
                };
            }
            Reach::Watched | Reach::Cluster => Scope::Cluster,
        };
        Extent::Everywhere(vec![scope])
    }

    /// A marker multiplies its groups by its resources, and so names pairs that do not exist. It
    /// may also misspell one of the operator's own CRDs. No code can ask for either.
    fn names_a_resource(&self, request: &Request) -> bool {
        if request.is_url {
            return true;
        }
        if resources::names_nothing(request.group, request.resource) {
            return false;
        }
        let plural = resources::without_subresource(request.resource);
        let of_group = self
            .operator
            .crds
            .iter()
            .filter(|crd| crd.group == request.group);
        let spellings = of_group.flat_map(|crd| [crd.plural, crd.kind]);
        self.operator.crd(request.group, plural).is_some() || closest(plural, spellings).is_none()
    }
}

/// `None` for what is allowed.
/// `None` when the request is allowed.
fn lack<'a>(answer: Answer<'_, 'a>) -> Option<Lack<'a>> {
    match answer {
        Answer::Allowed(_) => None,
        Answer::Denied => Some(Lack::Denied),
        Answer::Unknown(role) => Some(Lack::Unknown(role)),
    }
}

impl Need {
    /// Its single permissions. A CRD of the operator's knows a watched kind's plural better than
    /// the source does.
    pub fn requests<'a>(&'a self, operator: &Operator<'a>) -> Vec<Request<'a>> {
        let mut requests: Vec<_> = self.rule.view().requests().collect();
        if let Evidence::Watch(kind) = &self.evidence {
            for request in &mut requests {
                if let Some(crd) = operator
                    .crds
                    .iter()
                    .find(|crd| crd.group == request.group && crd.kind == kind)
                {
                    request.resource = crd.plural;
                }
            }
        }
        requests
    }
}
