//! The annotations of a CSV that OLM, the console and the catalogs read.

use super::Csv;
use crate::kube::Image;
use crate::yaml::Node;

impl<'a> Csv<'a> {
    pub fn annotations(&self) -> Node<'a> {
        self.metadata.get("annotations")
    }

    pub fn has_annotations(&self) -> bool {
        self.annotations().entries().next().is_some()
    }

    pub fn annotation(&self, key: &str) -> Node<'a> {
        self.annotations().entry(key)
    }

    pub fn skip_range(&self) -> Node<'a> {
        self.annotation("olm.skipRange")
    }

    /// `olm.properties`: a JSON list, written as a string.
    pub fn properties_annotation(&self) -> Node<'a> {
        self.annotation("olm.properties")
    }

    /// The annotation with the example resources, under whichever of its two names counts.
    pub fn examples(&self) -> Node<'a> {
        let preferred = self.alm_examples().existing();
        preferred.unwrap_or_else(|| self.olm_examples())
    }

    pub fn alm_examples(&self) -> Node<'a> {
        self.annotation("alm-examples")
    }

    pub fn olm_examples(&self) -> Node<'a> {
        self.annotation("olm.examples")
    }

    /// The capability level, such as `Basic Install`.
    pub fn capabilities(&self) -> Node<'a> {
        self.annotation("capabilities")
    }

    /// Names that are separated by commas.
    pub fn categories(&self) -> Node<'a> {
        self.annotation("categories")
    }

    pub fn created_at(&self) -> Node<'a> {
        self.annotation("createdAt")
    }

    /// The URL of the operator's source code.
    pub fn repository(&self) -> Node<'a> {
        self.annotation("repository")
    }

    /// Who supports the operator.
    pub fn support(&self) -> Node<'a> {
        self.annotation("support")
    }

    /// The annotation `description`, for the operator's tile. [`Self::description`] is its page.
    pub fn short_description(&self) -> Node<'a> {
        self.annotation("description")
    }

    /// The image that consoles show as the operator's.
    pub fn annotated_image(&self) -> Option<Image<'a>> {
        let node = self.annotation("containerImage");
        if node.text().is_empty() {
            return None;
        }
        Some(Image::read(node))
    }

    /// The Namespace that the console offers to create, written as JSON.
    pub fn namespace_template(&self) -> Node<'a> {
        self.annotation("operatorframework.io/suggested-namespace-template")
    }

    /// Whether it says that it works on a cluster with no internet, in the new way or the old.
    pub fn claims_disconnected(&self) -> bool {
        let features = self.annotation("operators.openshift.io/infrastructure-features");
        self.annotation("features.operators.openshift.io/disconnected")
            .text()
            == "true"
            || features
                .text()
                .to_ascii_lowercase()
                .contains("disconnected")
    }

    /// The namespace that the console offers to install in. The template wins, as it does there.
    pub fn suggested_namespace(&self) -> Option<String> {
        if let Some(name) = name_in_template(self.namespace_template().text()) {
            return Some(name);
        }
        let name = self.annotation("operatorframework.io/suggested-namespace");
        name.non_empty().map(str::to_owned)
    }
}

/// The name of a Namespace that is written as JSON.
fn name_in_template(template: &str) -> Option<String> {
    let namespace: serde_json::Value = serde_json::from_str(template).ok()?;
    namespace["metadata"]["name"].as_str().map(str::to_owned)
}
