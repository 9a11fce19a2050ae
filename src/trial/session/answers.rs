//! What the trial does so that the operator can go on.

use std::time::Instant;

use anyhow::Result;

use super::Session;
use crate::needs::OwnedRule;
use crate::observed::Denial;
use crate::platform::resources;
use crate::rbac::Scope;
use crate::trial::install;
use crate::trial::stage::stand_in_api::{self, StandInApi};
use crate::trial::stage::{Entry, aggregation, readiness};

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
