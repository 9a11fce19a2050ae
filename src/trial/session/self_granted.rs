//! Finds the denials that the operator ended by itself.

use std::time::Duration;

use serde_json::json;

use super::Session;
use crate::kube::Subject;
use crate::needs::OwnedRule;
use crate::observed::{Denial, DenialKind};
use crate::rbac::Request;
use crate::trial::stage::Api;

/// The server's authorizer learns of a change through a cache.
const RBAC_SETTLES_WITHIN: Duration = Duration::from_millis(200);

impl Session<'_> {
    /// An operator may bind roles to itself, and be refused only until they hold. So the trial's
    /// grants are taken back, and what the server allows even so was no fault.
    pub(super) fn drop_what_it_granted_itself(&self, denials: &mut Vec<Denial>) {
        let mut requests = self.trial.requests.iter();
        let has_bound =
            requests.any(|one| one.resource.ends_with("rolebindings") && !one.is_read());
        if denials.is_empty() || !has_bound {
            return;
        }
        let api = &self.stage.api;
        if !self.granted.iter().all(|path| api.delete(path).is_ok()) {
            return;
        }
        std::thread::sleep(RBAC_SETTLES_WITHIN);
        // Only the trial's grant let it make the role of an escalation, so that one proves nothing.
        denials
            .retain(|denial| denial.kind == DenialKind::Escalation || !self.is_allowed_now(denial));
    }

    fn is_allowed_now(&self, denial: &Denial) -> bool {
        let account = denial.asked.account.as_str();
        let home = self
            .operator
            .namespace_of(account)
            .unwrap_or(&self.trial.namespace);
        let user = Subject::user_of_account(home, account);
        let rules: Vec<_> = denial.missing().map(OwnedRule::view).collect();
        let mut requests = rules.iter().flat_map(|rule| rule.requests());
        requests
            .all(|request| server_allows(&self.stage.api, &user, &request, &denial.asked.namespace))
    }
}

fn server_allows(api: &Api, user: &str, request: &Request, namespace: &str) -> bool {
    let parts = request.resource.split_once('/');
    let (resource, subresource) = parts.unwrap_or((request.resource, ""));
    let attributes = json!({
        "verb": request.verb,
        "group": request.group,
        "resource": resource,
        "subresource": subresource,
        "name": request.name,
        "namespace": namespace,
    });
    let review = json!({"spec": {"user": user, "resourceAttributes": attributes}});
    let answer = api.post(
        "/apis/authorization.k8s.io/v1/subjectaccessreviews",
        &review,
    );
    answer.is_ok_and(|answer| answer["status"]["allowed"] == true)
}
