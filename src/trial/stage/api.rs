//! The trial's own client of the API server. It may do anything.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::blocking::Client;
use reqwest::{Certificate, Method, redirect};
use serde_json::{Value, json};

use crate::kube::{CRD_KIND, GroupVersion};

/// Longer than the server waits for a webhook.
const TIMEOUT: Duration = Duration::from_secs(35);
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

#[derive(Clone)]
pub struct Api {
    client: Client,
    token: String,
    /// By `apiVersion` and kind.
    kinds: Arc<Mutex<HashMap<(String, String), Kind>>>,
}

/// Where the objects of one kind are served.
#[derive(Clone)]
pub struct Kind {
    pub api_version: String,
    pub plural: String,
    pub is_namespaced: bool,
}

#[derive(Debug)]
pub struct ApiError {
    /// The HTTP status; 0 where there was no answer.
    pub code: u16,
    pub message: String,
}

type Result<T> = std::result::Result<T, ApiError>;

impl ApiError {
    /// The server judged the object, as opposed to failing.
    pub fn is_refusal(&self) -> bool {
        matches!(self.code, 400 | 403 | 413 | 422)
    }

    pub fn is_not_found(&self) -> bool {
        self.code == 404
    }

    pub fn is_conflict(&self) -> bool {
        self.code == 409
    }
}

impl std::fmt::Display for ApiError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ApiError {}

/// Empty for what is not a string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Empty for what is not a list.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn escaped(part: &str) -> String {
    utf8_percent_encode(part, ESCAPED).to_string()
}

fn group_path(api_version: &str) -> String {
    match api_version.split_once('/') {
        Some((group, version)) => format!("/apis/{}/{}", escaped(group), escaped(version)),
        None => format!("/api/{}", escaped(api_version)),
    }
}

impl Kind {
    pub fn group(&self) -> &str {
        GroupVersion::parse(&self.api_version).group
    }

    /// With an empty `namespace`, the objects of all of them.
    pub fn list_path(&self, namespace: &str) -> String {
        let mut path = group_path(&self.api_version);
        if self.is_namespaced && !namespace.is_empty() {
            path += &format!("/namespaces/{}", escaped(namespace));
        }
        format!("{path}/{}", escaped(&self.plural))
    }

    pub fn path(&self, namespace: &str, name: &str) -> String {
        format!("{}/{}", self.list_path(namespace), escaped(name))
    }
}

impl Api {
    pub fn new(socket: &Path, authority: &str, token: String) -> anyhow::Result<Self> {
        crate::registry::choose_tls_provider();
        let client = Client::builder()
            .unix_socket(socket)
            .tls_certs_only([Certificate::from_pem(authority.as_bytes())?])
            .redirect(redirect::Policy::none())
            .http1_only()
            .timeout(TIMEOUT)
            .build()?;
        Ok(Self {
            client,
            token,
            kinds: Arc::default(),
        })
    }

    fn send(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Value> {
        let content_type = match body {
            Some(Value::Array(_)) => "application/json-patch+json",
            _ if path.contains("?fieldManager=") => "application/apply-patch+yaml",
            _ if method == Method::PATCH => "application/merge-patch+json",
            _ => "application/json",
        };
        let request = self
            .client
            .request(method, format!("https://127.0.0.1{path}"))
            .bearer_auth(&self.token)
            .header("Content-Type", content_type)
            .body(body.map(Value::to_string).unwrap_or_default());
        let unanswered = |error: reqwest::Error| ApiError {
            code: 0,
            message: format!("the API server did not answer: {}", error.without_url()),
        };
        let response = request.send().map_err(unanswered)?;
        let status = response.status();
        let bytes = response.bytes().map_err(unanswered)?;
        let answer: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if status.is_success() {
            return Ok(answer);
        }
        Err(ApiError {
            code: status.as_u16(),
            message: match answer["message"].as_str() {
                Some(message) => message.to_owned(),
                None => String::from_utf8_lossy(&bytes).trim().to_owned(),
            },
        })
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        self.send(Method::GET, path, None)
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Value> {
        self.send(Method::POST, path, Some(body))
    }

    /// A list is a JSON patch, and a map is a merge patch.
    pub fn patch(&self, path: &str, patch: &Value) -> Result<Value> {
        self.send(Method::PATCH, path, Some(patch))
    }

    pub fn delete(&self, path: &str) -> Result<Value> {
        self.send(Method::DELETE, path, None)
    }

    pub fn list(&self, path: &str, label_selector: &str) -> Result<Vec<Value>> {
        let list = self.get(&format!("{path}?labelSelector={}", escaped(label_selector)))?;
        Ok(items(&list["items"]).to_vec())
    }

    pub fn kind(&self, api_version: &str, kind: &str) -> Result<Kind> {
        let key = (api_version.to_owned(), kind.to_owned());
        if let Some(known) = self.kinds.lock().get(&key) {
            return Ok(known.clone());
        }
        let served = match self.get(&group_path(api_version)) {
            Err(error) if error.is_not_found() => Value::Null,
            other => other?,
        };
        let mut kinds = self.kinds.lock();
        for resource in items(&served["resources"]) {
            if !text(&resource["name"]).contains('/') {
                let found = Kind {
                    api_version: api_version.to_owned(),
                    plural: text(&resource["name"]).to_owned(),
                    is_namespaced: resource["namespaced"] == true,
                };
                let name = text(&resource["kind"]).to_owned();
                kinds.insert((api_version.to_owned(), name), found);
            }
        }
        kinds.get(&key).cloned().ok_or_else(|| ApiError {
            code: 404,
            message: format!("no matches for kind \"{kind}\" in version \"{api_version}\""),
        })
    }

    pub fn kind_of(&self, object: &Value) -> Result<Kind> {
        self.kind(text(&object["apiVersion"]), text(&object["kind"]))
    }

    pub fn path_of(&self, object: &Value) -> Result<String> {
        let metadata = &object["metadata"];
        let kind = self.kind_of(object)?;
        Ok(kind.path(text(&metadata["namespace"]), text(&metadata["name"])))
    }

    /// Returns the object as the server has stored it.
    pub fn create(&self, object: &Value) -> Result<Value> {
        let namespace = text(&object["metadata"]["namespace"]);
        self.post(&self.kind_of(object)?.list_path(namespace), object)
    }

    /// Creates the object unless there is one of its name.
    pub fn ensure(&self, object: &Value) -> Result<()> {
        match self.create(object) {
            Err(error) if !error.is_conflict() => Err(error),
            _ => Ok(()),
        }
    }

    /// Creates the object, or puts it in the place of the one of its name.
    pub fn apply(&self, object: &Value) -> Result<Value> {
        match self.create(object) {
            Err(error) if error.is_conflict() => {}
            created => return created,
        }
        let path = self.path_of(object)?;
        let mut object = object.clone();
        let old = self.get(&path)?;
        object["metadata"]["resourceVersion"] = old["metadata"]["resourceVersion"].clone();
        self.send(Method::PUT, &path, Some(&object))
    }

    /// A server-side apply, and then the status, which that leaves out. Unlike a create, it is not
    /// held up where the CRD is new, and it refuses a field that is not known.
    pub fn apply_with_status(&self, object: &Value) -> Result<Value> {
        let path = format!("{}?fieldManager=olmscan&force=true", self.path_of(object)?);
        let stored = self.patch(&path, object)?;
        if object["status"].is_null() {
            return Ok(stored);
        }
        match self.set_status(&self.path_of(&stored)?, &object["status"]) {
            Err(error) if error.is_not_found() => Ok(stored),
            other => other,
        }
    }

    pub fn path_of_crd(&self, name: &str) -> Result<String> {
        Ok(self
            .kind("apiextensions.k8s.io/v1", CRD_KIND)?
            .path("", name))
    }

    pub fn set_status(&self, path: &str, status: &Value) -> Result<Value> {
        self.patch(&format!("{path}/status"), &json!({"status": status}))
    }
}
