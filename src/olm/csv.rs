//! The fields of a ClusterServiceVersion.

use itertools::Itertools;

use super::Mode;
use crate::kube::{Image, PolicyRule, Workload};
use crate::yaml::Node;

pub const CSV_KIND: &str = "ClusterServiceVersion";

/// A whole CSV, or the part of one that a catalog keeps in `olm.csv.metadata`.
#[derive(Clone, Copy)]
pub struct Csv<'a> {
    pub root: Node<'a>,
    metadata: Node<'a>,
    spec: Node<'a>,
    is_listing: bool,
}

/// An entry of `permissions` or `clusterPermissions`.
pub struct Permission<'a> {
    pub account: Node<'a>,
    pub is_cluster: bool,
    pub rules: Vec<PolicyRule<'a>>,
}

/// An entry of `installModes`.
#[derive(Clone, Copy)]
pub struct ModeClaim<'a> {
    pub name: Node<'a>,
    pub supported: Node<'a>,
}

/// An entry of `relatedImages`.
#[derive(Clone, Copy)]
pub struct RelatedImage<'a> {
    pub name: Node<'a>,
    pub image: Image<'a>,
}

impl<'a> Csv<'a> {
    pub fn whole(root: Node<'a>) -> Self {
        Self {
            root,
            metadata: root.get("metadata"),
            spec: root.get("spec"),
            is_listing: false,
        }
    }

    /// `olm.csv.metadata` has fields of `metadata` and of `spec` side by side.
    pub fn kept_by_catalog(root: Node<'a>) -> Self {
        Self {
            root,
            metadata: root,
            spec: root,
            is_listing: true,
        }
    }

    pub fn spec(&self, path: &str) -> Node<'a> {
        match path.strip_prefix("customresourcedefinitions") {
            Some(rest) if self.is_listing => self.spec.at(&format!("crdDescriptions{rest}")),
            _ => self.spec.at(path),
        }
    }

    pub fn name(&self) -> Node<'a> {
        self.metadata.get("name")
    }

    pub fn labels(&self) -> Node<'a> {
        self.metadata.get("labels")
    }

    pub fn annotations(&self) -> Node<'a> {
        self.metadata.get("annotations")
    }

    pub fn annotation(&self, key: &str) -> Node<'a> {
        self.annotations().entry(key)
    }

    pub fn version(&self) -> Node<'a> {
        self.spec.get("version")
    }

    /// Tells builds of one version apart.
    pub fn release(&self) -> Node<'a> {
        self.spec.get("release")
    }

    pub fn replaces(&self) -> Node<'a> {
        self.spec.get("replaces")
    }

    pub fn skips(&self) -> Node<'a> {
        self.spec.get("skips")
    }

    pub fn skip_range(&self) -> Node<'a> {
        self.annotation("olm.skipRange")
    }

    pub fn created_at(&self) -> Node<'a> {
        self.annotation("createdAt")
    }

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

    pub fn owned_crds(&self) -> Node<'a> {
        self.spec("customresourcedefinitions.owned")
    }

    /// The image that consoles show as the operator's.
    pub fn annotated_image(&self) -> Option<Image<'a>> {
        let node = self.annotation("containerImage");
        node.non_empty().map(|_| Image::read(node))
    }

    pub fn related_images(&self) -> impl Iterator<Item = RelatedImage<'a>> + use<'a> {
        self.spec
            .get("relatedImages")
            .items()
            .map(|entry| RelatedImage {
                name: entry.get("name"),
                image: Image::read(entry.get("image")),
            })
    }

    /// The namespace that the console offers to install in. The template wins, as it does there.
    pub fn suggested_namespace(&self) -> Option<String> {
        let template = self.annotation("operatorframework.io/suggested-namespace-template");
        let template: serde_json::Value = serde_json::from_str(template.text()).unwrap_or_default();
        let plain = self
            .annotation("operatorframework.io/suggested-namespace")
            .non_empty();
        template["metadata"]["name"]
            .as_str()
            .or(plain)
            .map(str::to_owned)
    }

    /// The map that holds the deployments and both lists of permissions.
    pub fn install_spec(&self) -> Node<'a> {
        self.spec.at("install.spec")
    }

    pub fn deployments(&self) -> Node<'a> {
        self.install_spec().get("deployments")
    }

    pub fn permissions(&self) -> Vec<Permission<'a>> {
        let mut permissions = Vec::new();
        for is_cluster in [false, true] {
            for node in self
                .install_spec()
                .get(Permission::list_name(is_cluster))
                .items()
            {
                permissions.push(Permission {
                    account: node.get("serviceAccountName"),
                    is_cluster,
                    rules: node.get("rules").items().map(PolicyRule::read).collect(),
                });
            }
        }
        permissions
    }

    /// The Deployments that OLM makes.
    pub fn workloads(&self) -> Vec<Workload<'a>> {
        let webhooks = self.spec.get("webhookdefinitions").items();
        let served = webhooks.chain(self.spec.at("apiservicedefinitions.owned").items());
        let servers = served
            .map(|entry| entry.get("deploymentName").text())
            .collect_vec();
        let mut workloads = Vec::new();
        for entry in self.deployments().items() {
            let mut workload = Workload::read(entry.get("name"), entry.at("spec.template.spec"));
            workload.selector = entry.at("spec.selector");
            workload.labels = entry.at("spec.template.metadata.labels");
            let name = workload.name.text();
            if servers.contains(&name) {
                workload.serving_cert = Some(format!("{}-service-cert", name.replace('.', "-")));
            }
            workloads.push(workload);
        }
        workloads
    }
}

impl Permission<'_> {
    pub fn list_name(is_cluster: bool) -> &'static str {
        if is_cluster {
            "clusterPermissions"
        } else {
            "permissions"
        }
    }
}
