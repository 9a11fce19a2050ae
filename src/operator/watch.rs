//! Where a workload is told to watch.

use crate::kube::{EnvVar, Workload};
use crate::yaml::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watch<'a> {
    /// The namespaces that the OperatorGroup targets.
    Targets,
    OwnNamespace,
    /// An empty value, which means every namespace.
    Empty,
    Fixed(&'a str),
    /// A value that the manifests do not show.
    Hidden,
    Absent,
}

#[derive(Clone, Copy)]
pub struct WatchSetting<'a> {
    pub watch: Watch<'a>,
    /// What shows it: a variable's name, a flag, or with no setting, the workload's name.
    pub node: Node<'a>,
}

impl Watch<'_> {
    pub const TARGETS_FIELD: &'static str = "metadata.annotations['olm.targetNamespaces']";

    pub fn is_cluster_wide(self) -> bool {
        matches!(self, Self::Empty | Self::Absent)
    }
}

fn field_path(source: Node<'_>) -> Node<'_> {
    source.at("fieldRef.fieldPath")
}

fn is_targets(path: Node) -> bool {
    path.text().contains("olm.targetNamespaces")
}

fn is_watch_name(name: &str) -> bool {
    let name = name.to_ascii_uppercase().replace('-', "_");
    let name = name.trim_end_matches('S');
    name.ends_with("WATCH_NAMESPACE") || name.ends_with("WATCHED_NAMESPACE")
}

impl<'a> Workload<'a> {
    fn running_env(&self) -> impl Iterator<Item = EnvVar<'a>> {
        self.containers
            .iter()
            .filter(|container| !container.is_init)
            .flat_map(|container| container.env())
    }

    pub fn watch(&self) -> Watch<'a> {
        self.watch_setting().watch
    }

    pub fn watch_setting(&self) -> WatchSetting<'a> {
        // Any variable that is filled from OLM's annotation counts, whatever its name.
        if let Some(env) = self
            .running_env()
            .find(|env| is_targets(field_path(env.value_from())))
        {
            return WatchSetting {
                watch: Watch::Targets,
                node: env.name,
            };
        }
        let volumes = self.pod.get("volumes").items();
        let mounted = volumes.flat_map(|volume| volume.at("downwardAPI.items").items());
        if let Some(node) = mounted.map(field_path).find(|path| is_targets(*path)) {
            return WatchSetting {
                watch: Watch::Targets,
                node,
            };
        }
        // A longer name, such as `AGENT_WATCH_NAMESPACE`, is likelier to be for an operand.
        let named = self
            .running_env()
            .filter(|env| is_watch_name(env.name.text()));
        if let Some(env) = named.min_by_key(|env| env.name.text().len()) {
            return WatchSetting {
                watch: self.env_value(env, true),
                node: env.name,
            };
        }
        for node in self
            .containers
            .iter()
            .flat_map(|container| container.command_line())
        {
            if let Some((flag, value)) = node.text().split_once('=')
                && flag.starts_with('-')
                && is_watch_name(flag)
            {
                return WatchSetting {
                    watch: self.literal_value(value, true),
                    node,
                };
            }
        }
        WatchSetting {
            watch: Watch::Absent,
            node: self.name,
        }
    }

    /// The setting, or `Hidden` when there is none but something else could carry a namespace.
    pub fn visible_watch(&self) -> Watch<'a> {
        match self.watch() {
            Watch::Absent if !self.namespace_carriers().is_empty() => Watch::Hidden,
            watch => watch,
        }
    }

    fn env_value(&self, env: EnvVar<'a>, follow: bool) -> Watch<'a> {
        match env.value_from().existing() {
            Some(source) if field_path(source).text() == "metadata.namespace" => {
                Watch::OwnNamespace
            }
            Some(_) => Watch::Hidden,
            None => self.literal_value(env.value().text(), follow),
        }
    }

    fn literal_value(&self, value: &'a str, follow: bool) -> Watch<'a> {
        let variable = value
            .strip_prefix("$(")
            .and_then(|rest| rest.strip_suffix(')'))
            .filter(|_| follow);
        match self
            .running_env()
            .find(|env| Some(env.name.text()) == variable)
        {
            Some(env) => self.env_value(env, false),
            None if value.contains('$') => Watch::Hidden,
            None if ["", "*", "\"\""].contains(&value) => Watch::Empty,
            None => Watch::Fixed(value),
        }
    }

    pub fn has_env_from(&self) -> bool {
        self.containers
            .iter()
            .any(|container| container.node.get("envFrom").items().len() > 0)
    }

    /// The variables and flags that could tell the program a namespace, whatever they are called.
    pub fn namespace_carriers(&self) -> Vec<&'a str> {
        let mentions = |text: &str| text.to_ascii_lowercase().contains("namespace");
        let env = self
            .running_env()
            .filter(|&env| match self.env_value(env, true) {
                Watch::OwnNamespace => true,
                Watch::Empty => false,
                _ => mentions(env.name.text()),
            });
        let arguments = self
            .containers
            .iter()
            .flat_map(|container| container.command_line());
        let flags = arguments
            .filter_map(|argument| argument.text().split('=').next())
            .filter(|flag| mentions(flag));
        env.map(|env| env.name.text())
            .chain(flags)
            .chain(self.has_env_from().then_some("envFrom"))
            .collect()
    }
}
