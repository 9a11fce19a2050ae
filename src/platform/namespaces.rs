//! The namespaces that a cluster comes with.

use std::sync::LazyLock;

use super::{Distribution, Platform};
use crate::text::table_rows;

/// Where the manifests of OLM's own releases put the OperatorGroup for all namespaces.
const GLOBAL_ON_KUBERNETES: &str = "operators";

fn of_openshift(wanted_use: &str) -> Vec<&'static str> {
    let rows = table_rows(include_str!("../data/openshift/namespaces.tsv"));
    rows.filter(|row| row[1] == wanted_use)
        .map(|row| row[0])
        .collect()
}

static GLOBAL_ON_OPENSHIFT: LazyLock<&str> = LazyLock::new(|| of_openshift("global")[0]);
static UNCONSTRAINED: LazyLock<Vec<&str>> = LazyLock::new(|| of_openshift("unconstrained"));

impl Platform {
    /// Where an operator for all namespaces is installed, unless it suggests a namespace.
    pub fn global_namespace(&self) -> &'static str {
        match self.judged_as() {
            Distribution::Kubernetes => GLOBAL_ON_KUBERNETES,
            Distribution::OpenShift => &GLOBAL_ON_OPENSHIFT,
        }
    }

    /// As [`Self::global_namespace`], but both while the distribution is not known.
    pub fn possible_global_namespaces(&self) -> Vec<&'static str> {
        match self.distribution {
            Some(_) => vec![self.global_namespace()],
            None => vec![GLOBAL_ON_KUBERNETES, &GLOBAL_ON_OPENSHIFT],
        }
    }

    /// Whether security context constraints apply to the pods of a namespace, going by its name.
    pub fn constrains_pods_in(&self, namespace: &str) -> bool {
        self.is_openshift() && !UNCONSTRAINED.contains(&namespace)
    }
}
