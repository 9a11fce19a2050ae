//! The API server's record of what service accounts ask of it.

use serde_json::{Value, json};

use super::{Health, items, text};
use crate::kube::{RBAC_GROUP, Subject};
use crate::observed::Asked;

/// The operator chooses these texts, and they are kept.
const LONGEST_NAME: usize = 320;
/// One for an escalation lists every rule that is not held.
const LONGEST_DENIAL: usize = 64 * 1024;

/// Writes come with their bodies, since only those name an object's owners.
pub fn policy() -> Value {
    let accounts = ["system:serviceaccounts"];
    json!({
        "apiVersion": "audit.k8s.io/v1",
        "kind": "Policy",
        "rules": [
            {"level": "Request", "userGroups": accounts, "verbs": ["create", "update", "patch"]},
            {"level": "Metadata", "userGroups": accounts},
            {"level": "None"},
        ],
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Received,
    Answered,
}

pub struct Entry {
    /// The same in the entries of one request.
    pub id: String,
    pub progress: Progress,
    pub asked: Asked,
    /// The account's namespace.
    pub home: String,
    /// Empty for a list, and for an object whose name the server makes up.
    pub name: String,
    pub code: u64,
    pub message: String,
    /// RBAC refused it, and not a later stage.
    pub is_unauthorized: bool,
    /// It fills a cache.
    pub is_of_informer: bool,
    pub is_dry_run: bool,
    /// The `ownerReferences` of the object that was sent.
    pub owners: Vec<Value>,
    /// The rules of the role that was sent.
    pub handed_on: Vec<Value>,
    /// The object that was sent, if it quotes a refusal, as a status or an event may.
    pub complaint: Option<String>,
    /// By the status that was sent.
    pub health: Health,
}

impl Entry {
    /// `None` for what no account asked in its own name, and for the end of a watch.
    pub fn parse(line: &str) -> Option<Self> {
        let event: Value = serde_json::from_str(line).ok()?;
        let (home, account) = Subject::account_of_user(text(&event["user"]["username"]))?;
        let verb = text(&event["verb"]);
        let progress = match text(&event["stage"]) {
            "RequestReceived" => Progress::Received,
            "ResponseComplete" if verb == "watch" => return None,
            _ => Progress::Answered,
        };
        let uri = text(&event["requestURI"]);
        let (path, query) = uri.split_once('?').unwrap_or((uri, ""));
        let has = |parameter| query.split('&').any(|given| given == parameter);
        let object = &event["objectRef"];
        let status = &event["responseStatus"];
        let code = status["code"].as_u64().unwrap_or_default();
        let longest_message = if code == 403 {
            LONGEST_DENIAL
        } else {
            LONGEST_NAME
        };
        let is_own = event["impersonatedUser"].is_null();
        let sent = &event["requestObject"];
        Some(Self {
            id: text(&event["auditID"]).to_owned(),
            progress,
            asked: Asked {
                group: bounded(text(&object["apiGroup"]), LONGEST_NAME),
                resource: bounded(&resource(object, path), LONGEST_NAME),
                verb: verb.to_owned(),
                namespace: bounded(namespace(object, path), LONGEST_NAME),
                allowed: code != 403,
                account: if is_own { account } else { "" }.to_owned(),
            },
            home: home.to_owned(),
            name: bounded(text(&object["name"]), LONGEST_NAME),
            code,
            message: bounded(text(&status["message"]), longest_message),
            is_unauthorized: event["annotations"]["authorization.k8s.io/decision"] == "forbid",
            // client-go's and fabric8's informers ask for any version, so as to spare etcd.
            is_of_informer: verb == "watch" || (verb == "list" && has("resourceVersion=0")),
            is_dry_run: has("dryRun=All"),
            owners: owners(sent),
            handed_on: match text(&object["apiGroup"]) {
                RBAC_GROUP => items(&sent["rules"]).to_vec(),
                _ => Vec::new(),
            },
            health: Health::of(&sent["status"]),
            complaint: (code < 300 && line.contains("is forbidden")).then(|| sent.to_string()),
        })
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.code)
    }

    /// It has changed something.
    pub fn is_write(&self) -> bool {
        self.is_success() && !self.asked.is_read() && !self.is_dry_run
    }

    /// An operator renews its lease and reports events whatever else it does.
    pub fn is_routine(&self) -> bool {
        self.asked.resource == "leases" || self.asked.resource == "events"
    }
}

fn bounded(text: &str, bytes: usize) -> String {
    text[..text.floor_char_boundary(bytes)].to_owned()
}

/// `sent` is an object, a merge patch or a JSON patch.
fn owners(sent: &Value) -> Vec<Value> {
    let mut owners = items(&sent["metadata"]["ownerReferences"]).to_vec();
    for operation in items(sent) {
        if text(&operation["path"]).starts_with("/metadata/ownerReferences") {
            let value = &operation["value"];
            owners.extend(itertools::chain([value], items(value)).cloned());
        }
    }
    owners
}

fn resource(object: &Value, path: &str) -> String {
    match (text(&object["resource"]), text(&object["subresource"])) {
        ("", _) => path.to_owned(),
        (resource, "") => resource.to_owned(),
        (resource, subresource) => format!("{resource}/{subresource}"),
    }
}

/// The server fills it in from the object that was sent, even for a kind that has none.
fn namespace<'e>(object: &'e Value, path: &str) -> &'e str {
    if path.contains("/namespaces/") {
        text(&object["namespace"])
    } else {
        ""
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(uri: &str, sent: Value) -> Entry {
        let event = json!({
            "stage": "ResponseComplete",
            "verb": "create",
            "requestURI": uri,
            "user": {"username": "system:serviceaccount:home:demo"},
            "objectRef": {"resource": "things", "namespace": "home"},
            "requestObject": sent,
        });
        Entry::parse(&event.to_string()).unwrap()
    }

    #[test]
    fn only_the_path_says_whether_a_request_has_a_namespace() {
        let namespace = |uri| written(uri, Value::Null).asked.namespace;
        assert_eq!(namespace("/api/v1/namespaces/home/things"), "home");
        assert_eq!(namespace("/api/v1/things"), "");
    }

    #[test]
    fn a_json_patch_names_owners_too() {
        let owner = json!({"kind": "Widget"});
        let patch = json!([{"path": "/metadata/ownerReferences/-", "value": owner}]);
        assert_eq!(written("/", patch).owners, [owner]);
    }
}
