//! Reads the refusal of a request, as `forbiddenMessage` in k8s.io/apiserver words it:
//!
//! ```text
//! cannot get resource "deployments/scale" in API group "apps" in the namespace "team"
//! cannot get deployments.apps/scale in the namespace "team"      (before Kubernetes 1.12)
//! cannot get path "/metrics"
//! ```
//!
//! OpenShift 3 also words one as `cannot get pods in project "team"`.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::lead::{self, ForbiddenObject, User};
use super::patterns::{OPTIONAL_QUOTE, QUOTE, WORD, captured, missing_roles, pattern, tail};
use crate::needs::log::Denial;
use crate::rbac::STANDARD_VERBS;

/// The verbs besides the standard ones that servers checked in the time of the old wording.
const OLD_SPECIAL_VERBS: [&str; 4] = ["proxy", "impersonate", "use", "bind"];

/// How near to the user's name another's words must be to belong to the same message. The value is
/// a judgement: room for a policy's name and a short sentence, and less than most lines of a log.
const NEARBY_BYTES: usize = 160;

/// The verb of a request for a path is its HTTP method.
static PATH_REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    let method = "get|head|post|put|patch|delete|options";
    pattern(&format!(
        "^cannot (?<verb>{method}) path {QUOTE}(?<path>{WORD})"
    ))
});

static RESOURCE_REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    let resource = format!("{OPTIONAL_QUOTE}(?<resource>{WORD}){OPTIONAL_QUOTE}");
    let group = format!(r#"{OPTIONAL_QUOTE}(?<group>[^"' ]*){OPTIONAL_QUOTE}"#);
    let current = format!("resource {resource} in API group {group}");
    let old = format!("(?<old_resource>[a-z0-9.-]+)(?<old_subresource>/{WORD})?");
    let namespace = format!("{QUOTE}(?<namespace>[a-z0-9-]+)");
    let scope =
        format!("at the cluster scope|in (?:the namespace|(?<project>project)) {namespace}");
    let reason = "(?<rbac_reason>: RBAC: )?";
    pattern(&format!(
        "^cannot (?<verb>{WORD}) (?:{current}|{old}) (?:{scope}){OPTIONAL_QUOTE}{reason}"
    ))
});

/// What the server puts before the words of an admission webhook or an admission policy.
static ADMISSION_REFUSAL: LazyLock<Regex> = LazyLock::new(|| pattern("denied (?:the )?request: "));

/// The end of a refusal, and the colon that leads to the authorizer's reason for it.
static BEFORE_REASON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"in the namespace {QUOTE}[a-z0-9-]+{QUOTE}\.?: {OPTIONAL_QUOTE}$"
    ))
});

/// The denial in a message that starts with "cannot", if it is the API server's.
pub fn read(user: User, message: &[u8]) -> Option<Denial> {
    let Some(request) = PATH_REQUEST.captures(message) else {
        return read_resource_request(user, message);
    };
    Some(Denial {
        user: user.name,
        verb: captured(&request, "verb"),
        resource: captured(&request, "path"),
        is_url: true,
        is_cluster: true,
        ..Denial::default()
    })
}

fn read_resource_request(user: User, message: &[u8]) -> Option<Denial> {
    let request = RESOURCE_REQUEST.captures(message)?;
    // OpenShift 3 gives, as the reason for a refusal, the same refusal in its own words.
    if request.name("project").is_some() && BEFORE_REASON.is_match(text_near(&user)) {
        return None;
    }

    let object = lead::object_at_end(user.text_before).unwrap_or_default();
    let mut denial = Denial {
        verb: captured(&request, "verb"),
        group: captured(&request, "group"),
        resource: captured(&request, "resource"),
        namespace: captured(&request, "namespace"),
        ..Denial::default()
    };
    let old_resource = captured(&request, "old_resource");
    if !old_resource.is_empty() {
        if !is_from_authorizer(&user, &denial.verb, &old_resource, &object) {
            return None;
        }
        let (resource, group) = lead::resource_and_group(&old_resource);
        denial.resource = resource.to_owned() + &captured(&request, "old_subresource");
        denial.group = group.to_owned();
    }
    if let Some(reason) = request.name("rbac_reason") {
        denial.missing_roles = missing_roles(&message[reason.end()..]);
    }
    Some(Denial {
        user: user.name,
        name: object.name,
        is_cluster: denial.namespace.is_empty(),
        is_of_informer: denial.verb == "list" && lead::is_of_informer(user.text_before),
        ..denial
    })
}

/// Whether a message in the old wording is about RBAC. That wording is plain English, so an
/// admission webhook may use it by chance: `User "jo" cannot set spec.size in the namespace "a"`.
fn is_from_authorizer(user: &User, verb: &str, resource: &str, object: &ForbiddenObject) -> bool {
    if !STANDARD_VERBS.contains(&verb) && !OLD_SPECIAL_VERBS.contains(&verb) {
        return false;
    }
    // The server names the resource twice. A webhook may pass on such a refusal of its own request.
    if object.qualified_resource == resource {
        return true;
    }
    !ADMISSION_REFUSAL.is_match(text_near(user))
}

fn text_near<'a>(user: &User<'a>) -> &'a [u8] {
    tail(user.text_before, NEARBY_BYTES)
}
