//! Reads the refusals that name no user or permission: those that RBAC causes in other ways, and
//! those of pod admission, OLM's resolver and the checks of a CRD.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::lead;
use super::patterns::pattern;
use crate::needs::log::Hint;

/// In a help text, this stands for the resource of the object that was refused.
const RESOURCE_PLACEHOLDER: &str = "{resource}";

static INVALID_CRD: LazyLock<Regex> = LazyLock::new(|| pattern("^[^ ]+ [^ ]+ is invalid"));

/// A message of the API server's or of OLM's, and what to say about it.
struct KnownRefusal {
    starts_with: &'static str,
    kind: &'static str,
    meaning: &'static str,
    help: &'static str,
}

/// Those about owners come from the admission plugin OwnerReferencesPermissionEnforcement.
const KNOWN_REFUSALS: &[KnownRefusal] = &[
    KnownRefusal {
        starts_with: "cannot set blockOwnerDeletion if",
        kind: "block_owner_deletion",
        meaning: "an owner reference blocks deletion, and the user may not update the owner's \
                  finalizers",
        help: "grant `update` on the `finalizers` subresource of the owner, which is usually the \
               operator's own custom resource",
    },
    KnownRefusal {
        starts_with: "cannot set an ownerRef",
        kind: "owner_ref_needs_delete",
        meaning: "only a user who may delete an object can change its owner references",
        help: "grant `delete` on {resource}",
    },
    KnownRefusal {
        starts_with: "cannot set blockOwnerDeletion in",
        kind: "owner_kind_unknown",
        meaning: "the server does not know the kind in an owner reference",
        help: "check the owner reference's apiVersion and kind, and that the owner's CRD is \
               installed",
    },
    KnownRefusal {
        starts_with: "must have cluster-admin privileges",
        kind: "aggregation",
        meaning: "only a user who holds every permission can write a role with an aggregationRule",
        help: "install the role with the operator's manifests, or grant `escalate` on {resource}",
    },
    KnownRefusal {
        starts_with: "unable to validate against any security context constraint",
        kind: "scc",
        meaning: "OpenShift refuses the pod under every constraint that its account may use",
        help: "remove the settings that the message names, such as a fixed `runAsUser`, or grant \
               `use` of a constraint that allows them; `olmscan check --platform openshift` names one",
    },
    KnownRefusal {
        starts_with: "violates PodSecurity",
        kind: "pod_security",
        meaning: "the pod does not meet the Pod Security level that its namespace enforces",
        help: "set what the message names in the pod's `securityContext`, or lower the namespace's \
               label `pod-security.kubernetes.io/enforce`; `olmscan check --pod-security` shows all",
    },
    KnownRefusal {
        starts_with: "constraints not satisfiable",
        kind: "resolution",
        meaning: "OLM's resolver finds no set of bundles that meets the namespace's Subscriptions",
        help: "add a catalog that provides what is required, or remove the CSV or Subscription that \
               conflicts; `olmscan check` of the catalog shows what it cannot provide",
    },
    KnownRefusal {
        starts_with: "error validating existing CRs",
        kind: "crd_upgrade",
        meaning: "a stored object does not fit the new CRD's schema, so OLM stops the upgrade",
        help: "mend the object that the message names, its status too, or loosen the new schema",
    },
    KnownRefusal {
        starts_with: "risk of data loss updating",
        kind: "crd_stored_version",
        meaning: "the new CRD lacks a version in which the cluster has stored objects",
        help: "keep the version with `served: false`, or migrate the objects and take the version \
               out of the CRD's `status.storedVersions`",
    },
    KnownRefusal {
        starts_with: "validating upgrade for CRD",
        kind: "crd_upgrade_safety",
        meaning: "OLM v1's safety check stops a change to a CRD",
        help: "make the change in a new version of the API; `olmscan check --profile olm-v1` shows it",
    },
    KnownRefusal {
        starts_with: "CustomResourceDefinition.apiextensions.k8s.io ",
        kind: "crd_invalid",
        meaning: "the API server refuses a CRD",
        help: "correct the field that the message names; `olmscan check` shows its line",
    },
];

/// The words that these messages start with, as alternatives of a pattern.
pub fn key_words() -> impl Iterator<Item = String> {
    KNOWN_REFUSALS
        .iter()
        .map(|known| regex::escape(known.starts_with))
}

/// The hint for a message, if it is one of the known refusals.
pub fn read(lead: &[u8], message: &[u8]) -> Option<Hint> {
    let known = KNOWN_REFUSALS
        .iter()
        .find(|known| message.starts_with(known.starts_with.as_bytes()))?;
    // The server also names a CRD so when it only cannot find it.
    if known.kind == "crd_invalid" && !INVALID_CRD.is_match(message) {
        return None;
    }
    let object = lead::object_at_end(lead).unwrap_or_default();
    let (resource, group) = lead::resource_and_group(&object.qualified_resource);
    let shown_resource = match object.qualified_resource.as_str() {
        "" => "the resource that was being written",
        named => named,
    };
    Some(Hint {
        kind: known.kind,
        group: group.into(),
        resource: resource.into(),
        name: object.name,
        message: known.meaning,
        help: known.help.replace(RESOURCE_PLACEHOLDER, shown_resource),
    })
}
