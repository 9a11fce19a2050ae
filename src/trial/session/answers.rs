//! What the trial does so that the operator can go on.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;

use super::Session;
use crate::needs::OwnedRule;
use crate::observed::{Denial, DenialKind};
use crate::platform::resources;
use crate::rbac::Scope;
use crate::trial::install;
use crate::trial::stage::stand_in_api::{self, StandInApi};
use crate::trial::stage::{Entry, aggregation, readiness};

/// The server's authorizer learns of a change through a cache.
const RBAC_SETTLES_WITHIN: Duration = Duration::from_millis(200);

impl Session<'_> {
    /// Does what the rest of a cluster would, after a write of the operator's.
    pub(super) fn follow(&mut self, write: &Entry, is_new: bool) -> Result<()> {
        if readiness::follow(self.stage, write) {
            self.denials.note_prompt(Instant::now());
            if is_new {
                self.activity.stir();
            }
        }
        if write.asked.group == "batch" && write.asked.resource == "jobs" {
            let note = "the Jobs that it made, which only look complete";
            self.trial.left_out.insert(note.to_owned());
        }
        if write.asked.resource == "clusterroles" && is_new {
            let gathering = aggregation::aggregate(&self.stage.api)?;
            self.trial.has_aggregated |= gathering.contains(&write.name);
        }
        if ["secrets", "configmaps"].contains(&write.asked.resource.as_str()) {
            for pod in &mut self.pods {
                if pod.namespace() == write.asked.namespace && pod.may_mount(&write.name) {
                    pod.write_volumes()?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn grant_what_is_needed(&mut self) -> Result<()> {
        for (denial, home) in self.denials.take_needed(Instant::now()) {
            // The namespace that it asked in may not exist.
            self.grant(&denial, &home, denial.asked.scope())
                .or_else(|_| self.grant(&denial, &home, Scope::Cluster))?;
            self.activity.stir();
        }
        Ok(())
    }

    fn grant(&mut self, denial: &Denial, home: &str, scope: Scope) -> Result<()> {
        let api = &self.stage.api;
        let name = format!("trial-grant-{}", self.granted.len());
        let rules: Vec<_> = denial.missing().map(OwnedRule::view).collect();
        for object in install::bind(&name, scope, &rules, (home, &denial.asked.account)) {
            self.granted.push(api.path_of(&api.create(&object)?)?);
        }
        Ok(())
    }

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
        let rules: Vec<_> = denial.missing().map(OwnedRule::view).collect();
        rules
            .iter()
            .flat_map(|rule| rule.requests())
            .all(|request| {
                let (resource, subresource) = request
                    .resource
                    .split_once('/')
                    .unwrap_or((request.resource, ""));
                let attributes = json!({
                    "verb": request.verb,
                    "group": request.group,
                    "resource": resource,
                    "subresource": subresource,
                    "name": request.name,
                    "namespace": denial.asked.namespace,
                });
                let user = format!("system:serviceaccount:{home}:{account}");
                let review = json!({"spec": {"user": user, "resourceAttributes": attributes}});
                let answer = self.stage.api.post(
                    "/apis/authorization.k8s.io/v1/subjectaccessreviews",
                    &review,
                );
                answer.is_ok_and(|answer| answer["status"]["allowed"] == true)
            })
    }

    /// Returns whether it has added any.
    pub(super) fn serve_missing_apis(&mut self) -> bool {
        let mut wanted = Vec::new();
        for pod in &self.pods {
            for (api_version, kind) in &pod.output().unserved {
                if self.looked_for.insert((api_version.clone(), kind.clone())) {
                    wanted.extend(StandInApi::of_kind(api_version, kind, self.operator));
                }
            }
        }
        wanted.retain(|api| {
            // To serve one would send the operator down the path for another platform.
            let mut of_group = resources::in_group(&api.group).iter();
            let is_foreign = !self.stage.platform.is_openshift()
                && of_group.any(|resource| resource.is_openshift);
            if is_foreign {
                let note = format!("OpenShift's {}, which --platform openshift adds", api.kind);
                self.trial.left_out.insert(note);
            }
            !is_foreign
        });
        stand_in_api::serve(&self.stage.api, &wanted);
        !wanted.is_empty()
    }

    /// The next leader would wait for the last one's lease to run out.
    pub(super) fn release_locks(&self) {
        let api = &self.stage.api;
        let leases = api.list("/apis/coordination.k8s.io/v1/leases", "");
        let mut locks = leases.unwrap_or_default();
        for lease in &mut locks {
            lease["apiVersion"] = "coordination.k8s.io/v1".into();
            lease["kind"] = "Lease".into();
        }
        for mut map in api.list("/api/v1/configmaps", "").unwrap_or_default() {
            let annotations = &map["metadata"]["annotations"];
            if annotations["control-plane.alpha.kubernetes.io/leader"].is_string() {
                map["apiVersion"] = "v1".into();
                map["kind"] = "ConfigMap".into();
                locks.push(map);
            }
        }
        for lock in locks {
            let _ = api.path_of(&lock).and_then(|path| api.delete(&path));
        }
    }
}
