//! The lists that the CSV's own schema requires, and that have no rule of their own.

use super::Csv;
use crate::yaml::Node;

pub struct RequiredList<'a> {
    /// What must have it, for a sentence.
    pub owner: &'static str,
    pub name: &'static str,
    pub node: Node<'a>,
}

impl<'a> Csv<'a> {
    /// One for each place that must have such a list, whether or not it has.
    pub fn required_lists(&self) -> Vec<RequiredList<'a>> {
        let mut lists = Vec::new();
        let mut require = |owner, parent: Node<'a>, name| {
            if parent.exists() {
                let node = parent.get(name);
                lists.push(RequiredList { owner, name, node });
            }
        };
        let install = self.spec.at("install.spec");
        for key in ["permissions", "clusterPermissions"] {
            for entry in install.get(key).items() {
                require("a permissions entry", entry, "rules");
            }
        }
        for deployment in install.get("deployments").items() {
            let pod = deployment.at("spec.template.spec");
            let affinity =
                pod.at("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution");
            require("a node affinity", affinity, "nodeSelectorTerms");
            for volume in pod.get("volumes").items() {
                require("a volume", volume.get("cephfs"), "monitors");
                require("a volume", volume.get("rbd"), "monitors");
            }
        }
        lists
    }
}
