//! What OLM installs for a CSV, and in which modes.

use itertools::Itertools;

use super::Csv;
use crate::kube::{Image, PolicyRule, Workload};
use crate::olm::Mode;
use crate::yaml::Node;

impl<'a> Csv<'a> {
    /// The list itself. [`Self::mode_claims`] reads its entries.
    pub fn install_modes(&self) -> Node<'a> {
        self.spec.get("installModes")
    }

    pub fn mode_claims(&self) -> impl Iterator<Item = ModeClaim<'a>> + Clone + use<'a> {
        self.install_modes().items().map(|entry| ModeClaim {
            name: entry.get("type"),
            supported: entry.get("supported"),
        })
    }

    /// Narrowest first.
    pub fn supported_modes(&self) -> Vec<Mode> {
        let supported = self.mode_claims().filter(|claim| claim.supported.is_true());
        supported
            .filter_map(|claim| Mode::named(claim.name.text()))
            .sorted()
            .dedup()
            .collect()
    }

    pub fn install_strategy(&self) -> Node<'a> {
        self.spec.at("install.strategy")
    }

    /// The map that holds the deployments and both lists of permissions.
    pub fn install_spec(&self) -> Node<'a> {
        self.spec.at("install.spec")
    }

    /// The entries of `permissions`, then those of `clusterPermissions`.
    pub fn permissions(&self) -> Vec<Permission<'a>> {
        let mut permissions = Vec::new();
        for is_cluster in [false, true] {
            let list = self.install_spec().get(Permission::list_name(is_cluster));
            for entry in list.items() {
                permissions.push(Permission {
                    account: entry.get("serviceAccountName"),
                    is_cluster,
                    rules: entry.get("rules").items().map(PolicyRule::read).collect(),
                });
            }
        }
        permissions
    }

    /// The list itself. [`Self::workloads`] reads its entries.
    pub fn deployments(&self) -> Node<'a> {
        self.install_spec().get("deployments")
    }

    /// The Deployments that OLM makes.
    pub fn workloads(&self) -> Vec<Workload<'a>> {
        let servers = self.serving_deployments().map(Node::text).collect_vec();
        let mut workloads = Vec::new();
        for entry in self.deployments().items() {
            let name = entry.get("name");
            let mut workload = Workload::of_deployment_spec(name, entry.get("spec"));
            if servers.contains(&name.text()) {
                workload.serving_cert = Some(serving_cert_name(name.text()));
            }
            workloads.push(workload);
        }
        workloads
    }

    /// The `deploymentName` of each webhook, then of each owned API service.
    pub fn serving_deployments(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let of_webhooks = self.webhooks().map(|webhook| webhook.deployment_name());
        let services = self.owned_api_services();
        of_webhooks.chain(services.map(|service| service.deployment_name()))
    }

    pub fn related_images(&self) -> impl Iterator<Item = RelatedImage<'a>> + use<'a> {
        let entries = self.spec.get("relatedImages").items();
        entries.map(|entry| RelatedImage {
            node: entry,
            name: entry.get("name"),
            image: Image::read(entry.get("image")),
        })
    }
}

/// OLM names the Secret after the deployment's Service, whose name may have no dots.
fn serving_cert_name(deployment: &str) -> String {
    format!("{}-service-cert", deployment.replace('.', "-"))
}

/// An entry of `installModes`.
#[derive(Clone, Copy)]
pub struct ModeClaim<'a> {
    pub name: Node<'a>,
    pub supported: Node<'a>,
}

/// An entry of `permissions` or `clusterPermissions`.
pub struct Permission<'a> {
    pub account: Node<'a>,
    pub is_cluster: bool,
    pub rules: Vec<PolicyRule<'a>>,
}

impl Permission<'_> {
    /// The key of the list that holds such entries.
    pub fn list_name(is_cluster: bool) -> &'static str {
        if is_cluster {
            "clusterPermissions"
        } else {
            "permissions"
        }
    }
}

/// An entry of `relatedImages`, which tells mirroring tools what to copy.
#[derive(Clone, Copy)]
pub struct RelatedImage<'a> {
    node: Node<'a>,
    pub name: Node<'a>,
    pub image: Image<'a>,
}

impl<'a> RelatedImage<'a> {
    /// A value under some other key than `image` that reads like a reference.
    pub fn misplaced_image(&self) -> Option<Node<'a>> {
        let mut values = self.node.entries().map(|(_, value)| value);
        values.find(|value| value.text().contains('/'))
    }
}
