//! The admission and conversion webhooks that a CSV declares.

use super::Csv;
use crate::yaml::Node;

impl<'a> Csv<'a> {
    pub fn webhooks(&self) -> impl Iterator<Item = Webhook<'a>> + use<'a> {
        let definitions = self.spec.get("webhookdefinitions").items();
        definitions.map(|node| Webhook { node })
    }

    /// The names of the CRDs that the webhooks convert, with any repeats.
    pub fn converted_crds(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.webhooks()
            .filter(Webhook::is_conversion)
            .flat_map(|webhook| webhook.converted_crds().items())
    }
}

/// An entry of `webhookdefinitions`.
#[derive(Clone, Copy)]
pub struct Webhook<'a> {
    pub node: Node<'a>,
}

impl<'a> Webhook<'a> {
    /// Such as `ValidatingAdmissionWebhook`.
    pub fn type_name(&self) -> &'a str {
        self.type_node().text()
    }

    pub fn type_node(&self) -> Node<'a> {
        self.node.get("type")
    }

    pub fn is_conversion(&self) -> bool {
        self.type_name() == "ConversionWebhook"
    }

    /// OLM reads this list only in a conversion webhook.
    pub fn converted_crds(&self) -> Node<'a> {
        self.node.get("conversionCRDs")
    }

    pub fn side_effects(&self) -> Node<'a> {
        self.node.get("sideEffects")
    }

    pub fn review_versions(&self) -> Node<'a> {
        self.node.get("admissionReviewVersions")
    }

    pub fn port(&self) -> Node<'a> {
        self.node.get("containerPort")
    }

    pub fn timeout(&self) -> Node<'a> {
        self.node.get("timeoutSeconds")
    }

    pub fn failure_policy(&self) -> Node<'a> {
        self.node.get("failurePolicy")
    }

    pub fn match_policy(&self) -> Node<'a> {
        self.node.get("matchPolicy")
    }

    pub fn path(&self) -> Node<'a> {
        self.node.get("webhookPath")
    }

    /// The field `generateName`, which is the only name that a webhook has.
    pub fn name(&self) -> Node<'a> {
        self.node.get("generateName")
    }

    /// The deployment that serves it.
    pub fn deployment_name(&self) -> Node<'a> {
        self.node.get("deploymentName")
    }

    pub fn rules(&self) -> impl Iterator<Item = WebhookRule<'a>> + use<'a> {
        let rules = self.node.get("rules").items();
        rules.map(|node| WebhookRule { node })
    }
}

/// Says which requests the API server sends to an admission webhook.
#[derive(Clone, Copy)]
pub struct WebhookRule<'a> {
    node: Node<'a>,
}

impl<'a> WebhookRule<'a> {
    pub fn groups(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.node.get("apiGroups").items()
    }

    pub fn operations(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.node.get("operations").items()
    }

    pub fn resources(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.node.get("resources").items().map(Node::text)
    }
}
