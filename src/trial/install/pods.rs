//! The Pods of the operator's own workloads.

use anyhow::{Result, bail};
use serde_json::Value;

use super::Installer;
use crate::kube::Workload;
use crate::trial::images::running;
use crate::trial::stage::readiness;

impl Installer<'_> {
    pub(super) fn add_pods(&mut self) -> Result<()> {
        for workload in &self.operator.workloads {
            if !running(self.operator).any(|one| std::ptr::eq(one, workload)) {
                let name = workload.name.text();
                self.trial.left_out.insert(format!("the workload `{name}`"));
            }
        }
        let mut waiting = self.workloads.clone();
        for workload in running(self.operator) {
            // One that is defined twice is stored once, and gets one pod.
            let pod = match waiting
                .iter()
                .position(|one| self.is_stored_as(workload, one))
            {
                Some(at) => self.add_pod(workload, &waiting.remove(at))?,
                None => None,
            };
            match pod {
                Some(pod) => self.installed.pods.push(pod),
                None if self.installed.pods.is_empty() => break,
                None => {}
            }
        }
        if self.installed.pods.is_empty() && self.trial.install_refusals.is_empty() {
            bail!("the operator is not run by a Deployment, a StatefulSet or a DaemonSet");
        }
        Ok(())
    }

    fn is_stored_as(&self, workload: &Workload, stored: &Value) -> bool {
        let namespace = match workload.namespace {
            "" => &self.site.home,
            named => named,
        };
        stored["kind"] != "Job"
            && stored["metadata"]["name"] == workload.name.text()
            && stored["metadata"]["namespace"] == namespace
    }

    /// With the ReplicaSet between them, by which some operators find their Deployment.
    fn add_pod(&mut self, workload: &Workload, stored: &Value) -> Result<Option<Value>> {
        let api = &self.stage.api;
        let name = workload.name.text();
        let kind = api.kind_of(stored)?;
        if let Some(status) = readiness::ready_status(&kind.plural, stored) {
            api.set_status(&api.path_of(stored)?, &status)?;
        }
        let mut pod = readiness::pod_of(stored, &format!("{name}-0"));
        if stored["kind"] == "Deployment" {
            let mut set = pod.clone();
            set["apiVersion"] = "apps/v1".into();
            set["kind"] = "ReplicaSet".into();
            set["spec"] = stored["spec"].clone();
            pod = readiness::pod_of(&api.apply(&set)?, &format!("{name}-0-trial"));
            let path = api.path_of(&set)?;
            self.installed.replaced_on_upgrade.push(path);
        }
        let subject = format!("the pod of `{name}`");
        let Some(pod) = self.apply(pod, subject, workload.name.into())? else {
            return Ok(None);
        };
        let status = readiness::running_status(&pod);
        Ok(Some(api.set_status(&api.path_of(&pod)?, &status)?))
    }
}
