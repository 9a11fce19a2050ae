//! Whom a shipped binding reaches, and where.

use super::{Install, Scope};
use crate::kube::{Binding, Subject};
use crate::operator::Operator;

impl<'a> Binding<'a> {
    /// Where its role holds, for an operator that is installed in `home`.
    pub(super) fn scope(&self, operator: &Operator, home: &'a str) -> Scope<'a> {
        if self.is_cluster {
            Scope::Cluster
        } else {
            Scope::Namespace(self.lands_in(operator, home))
        }
    }

    /// OLM moves a shipped binding to the install namespace, whatever it says.
    fn lands_in(&self, operator: &Operator, home: &'a str) -> &'a str {
        if operator.is_applied_directly() && home != Install::ANY_NAMESPACE {
            self.object.namespace().non_empty().unwrap_or(home)
        } else {
            home
        }
    }

    /// Whether it names the account that lives in `home`. Nothing rewrites a subject's namespace.
    pub fn reaches(&self, operator: &Operator, account: &str, home: &'a str) -> bool {
        self.subjects.iter().any(|subject| match subject.kind {
            Subject::ACCOUNT if subject.namespace.is_empty() => {
                subject.name == account && may_be(home, self.lands_in(operator, home))
            }
            Subject::ACCOUNT => subject.name == account && may_be(home, subject.namespace),
            "User" => Subject::account_of_user(subject.name)
                .is_some_and(|(namespace, name)| name == account && may_be(home, namespace)),
            "Group" => match subject.name.strip_prefix("system:serviceaccounts:") {
                Some(namespace) => may_be(home, namespace),
                None => ["system:serviceaccounts", "system:authenticated"].contains(&subject.name),
            },
            _ => false,
        })
    }
}

fn may_be(home: &str, namespace: &str) -> bool {
    home == namespace || home == Install::ANY_NAMESPACE
}
