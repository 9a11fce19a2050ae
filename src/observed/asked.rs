//! A request that an operator made.

use serde::Serialize;

use crate::rbac::{Request, Scope};

/// As the JSON report has it. Requests that differ only in their object's name are one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Asked {
    pub group: String,
    /// With its subresource, as in `pods/log`, or a path such as `/metrics`.
    pub resource: String,
    pub verb: String,
    /// Empty across the cluster.
    pub namespace: String,
    pub allowed: bool,
    pub account: String,
}

impl Asked {
    pub fn is_url(&self) -> bool {
        self.resource.starts_with('/')
    }

    pub fn is_watch_or_list(&self) -> bool {
        self.verb == "watch" || self.verb == "list"
    }

    pub fn is_read(&self) -> bool {
        self.verb == "get" || self.is_watch_or_list()
    }

    pub fn request(&self) -> Request<'_> {
        Request {
            is_url: self.is_url(),
            ..Request::new(&self.verb, &self.group, &self.resource)
        }
    }

    pub fn scope(&self) -> Scope<'_> {
        if self.namespace.is_empty() {
            Scope::Cluster
        } else {
            Scope::Namespace(&self.namespace)
        }
    }
}
