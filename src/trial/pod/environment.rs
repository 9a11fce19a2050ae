//! A container's variables. None of olmscan's own are among them.

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::{Member, Pod};
use crate::kube::quantity;
use crate::limits;
use crate::trial::image::DEFAULT_PATH;
use crate::trial::stage::{items, text};

type Env = BTreeMap<String, String>;

/// Replaces `$(NAME)` as the kubelet does: `$$` is a dollar sign, and an unknown name stays.
pub fn expand(written: &str, env: &Env) -> String {
    static REFERENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\$|\$\(([^)]*)\)").expect("the pattern is valid"));
    // Each variable may double the one before it.
    let mut room = limits::MIB as usize;
    let expanded = REFERENCE.replace_all(written, |found: &Captures| {
        let Some(name) = found.get(1) else {
            return "$".to_owned();
        };
        match env.get(name.as_str()) {
            Some(value) if value.len() <= room => {
                room -= value.len();
                value.clone()
            }
            _ => found[0].to_owned(),
        }
    });
    expanded.into_owned()
}

/// With no cgroup to read, a JVM would size its heap by the host's memory, and outgrow the pod.
/// The container's own options come later, and so they win.
fn tell_java_its_memory(env: &mut Env) {
    let options = env.entry("JAVA_TOOL_OPTIONS".to_owned()).or_default();
    let heap_bytes = limits::POD_MEMORY_BYTES / 2;
    options.insert_str(0, &format!("-XX:ErgoHeapSizeLimit={heap_bytes} "));
}

impl Pod<'_> {
    pub(super) fn environment(&mut self, at: usize) -> Result<Env> {
        let port = self.server_port().to_string();
        let usual = [
            ("PATH", DEFAULT_PATH),
            ("HOME", "/"),
            ("HOSTNAME", self.hostname()),
            // client-go would spare its list, which most clusters in use still need it to make.
            ("KUBE_FEATURE_WatchListClient", "false"),
            ("KUBERNETES_SERVICE_HOST", "127.0.0.1"),
            ("KUBERNETES_SERVICE_PORT", &port),
            ("KUBERNETES_SERVICE_PORT_HTTPS", &port),
        ];
        let of_image = usual.into_iter().chain(self.members[at].image.env());
        let mut env: Env = of_image
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect();

        let spec = self.members[at].spec.clone();
        for source in items(&spec["envFrom"]) {
            for (kind, field) in [("ConfigMap", "configMapRef"), ("Secret", "secretRef")] {
                for (key, bytes) in self.data_of(kind, &source[field], &[])? {
                    let name = format!("{}{key}", text(&source["prefix"]));
                    env.insert(name, String::from_utf8_lossy(&bytes).into_owned());
                }
            }
        }
        for variable in items(&spec["env"]) {
            let value = match &variable["valueFrom"] {
                Value::Null => Some(expand(text(&variable["value"]), &env)),
                source => self.value_from(source, &spec)?,
            };
            if let Some(value) = value {
                env.insert(text(&variable["name"]).to_owned(), value);
            }
        }
        tell_java_its_memory(&mut env);
        Ok(env)
    }

    fn value_from(&mut self, source: &Value, container: &Value) -> Result<Option<String>> {
        for (kind, field) in [("ConfigMap", "configMapKeyRef"), ("Secret", "secretKeyRef")] {
            if let Some(key) = source[field]["key"].as_str() {
                let bytes = self.data_of(kind, &source[field], &[key])?.remove(key);
                return Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()));
            }
        }
        Ok(Some(self.downward(source, container)))
    }

    /// The value of a `fieldRef` or a `resourceFieldRef`.
    pub(super) fn downward(&self, source: &Value, container: &Value) -> String {
        if let Some(resource) = source["resourceFieldRef"]["resource"].as_str() {
            let (bound, name) = resource.split_once('.').unwrap_or_default();
            let of_node = if name == "cpu" {
                2.0
            } else {
                limits::POD_MEMORY_BYTES as f64
            };
            let amount = quantity::amount(text(&container["resources"][bound][name]));
            let divisor = quantity::amount(text(&source["resourceFieldRef"]["divisor"]));
            let divisor = divisor.filter(|&divisor| divisor > 0.0).unwrap_or(1.0);
            return (amount.unwrap_or(of_node) / divisor).ceil().to_string();
        }
        let path = text(&source["fieldRef"]["fieldPath"]);
        let (path, key) = path.split_once("['").unwrap_or((path, ""));
        let path = path.replace("IPs", "IP");
        let field = path.split('.').fold(&self.object, |value, key| &value[key]);
        match field.as_object() {
            Some(_) if !key.is_empty() => text(&field[key.trim_end_matches("']")]).to_owned(),
            Some(map) => {
                let lines = map.iter().map(|(key, value)| format!("{key}={value}"));
                itertools::join(lines, "\n")
            }
            None => text(field).to_owned(),
        }
    }

    /// With `--no-sandbox` nothing can be mounted, so variables lead to the same files.
    pub(super) fn outside_a_container(&self, member: &Member) -> Result<Env> {
        let folder = self.socket_folder();
        let certificates = folder.join("k8s-webhook-server/serving-certs");
        fs::create_dir_all(&certificates)?;
        for mount in items(&member.spec["volumeMounts"]) {
            if text(&mount["mountPath"]).contains("k8s-webhook-server/serving-certs") {
                let volume = self.volume_folder().join(text(&mount["name"]));
                for file in fs::read_dir(volume).into_iter().flatten().flatten() {
                    fs::copy(file.path(), certificates.join(file.file_name()))?;
                }
            }
        }
        let cluster = json!({
            "server": format!("https://127.0.0.1:{}", self.stage.port),
            "certificate-authority-data": BASE64_STANDARD.encode(self.stage.authority.pem()),
        });
        let context = json!({"cluster": "trial", "user": "trial", "namespace": self.namespace()});
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "trial",
            "clusters": [{"name": "trial", "cluster": cluster}],
            "users": [{"name": "trial", "user": {"token": self.token()?}}],
            "contexts": [{"name": "trial", "context": context}],
        });
        let file = folder.join("kubeconfig");
        fs::write(&file, config.to_string())?;
        let paths = [
            ("KUBECONFIG", &file),
            ("TMPDIR", &folder),
            ("HOME", &folder),
        ];
        Ok(paths
            .map(|(name, path)| (name.to_owned(), path.display().to_string()))
            .into())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn java_is_told_the_pods_memory_before_its_own_options() {
        let mut env = [("JAVA_TOOL_OPTIONS".to_owned(), "-Xmx1g".to_owned())].into();
        super::tell_java_its_memory(&mut env);
        let expected = "-XX:ErgoHeapSizeLimit=1073741824 -Xmx1g";
        assert_eq!(env["JAVA_TOOL_OPTIONS"], expected);
    }

    #[test]
    fn references_are_expanded_as_by_the_kubelet() {
        let env = [("A".to_owned(), "1".to_owned())].into();
        assert_eq!(super::expand("$(A) $(B) $$(A) $A", &env), "1 $(B) $(A) $A");
    }
}
