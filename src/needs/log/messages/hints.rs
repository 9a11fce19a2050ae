//! Reads the refusals that RBAC causes, and that name no user or permission.

use super::lead;
use crate::needs::log::Hint;

/// In a help text, this stands for the resource of the object that was refused.
const RESOURCE_PLACEHOLDER: &str = "{resource}";

/// A message of the API server's, and what to say about it.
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
        starts_with: "must have cluster-admin",
        kind: "aggregation",
        meaning: "only a user who holds every permission can write a role with an aggregationRule",
        help: "install the role with the operator's manifests, or grant `escalate` on {resource}",
    },
];

/// The hint for a message, if it is one of the known refusals.
pub fn read(lead: &[u8], message: &[u8]) -> Option<Hint> {
    let known = KNOWN_REFUSALS
        .iter()
        .find(|known| message.starts_with(known.starts_with.as_bytes()))?;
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
