//! Where a workload is told to watch.
//!
//! Kubernetes has no field for this. By the convention of operator-sdk, an operator reads the
//! variable `WATCH_NAMESPACE`, and watches every namespace when that is empty or not set.

use crate::kube::{Container, EnvVar, Workload};
use crate::yaml::Node;

/// Values that stand for every namespace. The last is an empty string that was quoted twice.
const ALL_NAMESPACES_VALUES: &[&str] = &["", "*", "\"\""];

/// The namespaces that a workload is told to watch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watch<'a> {
    /// The namespaces that the OperatorGroup targets.
    Targets,
    /// The namespace that the pod runs in.
    OwnNamespace,
    /// An empty value, which means every namespace.
    Empty,
    /// These names, with commas between them.
    Fixed(&'a str),
    /// A value that the manifests do not show.
    Hidden,
    /// There is no setting, which means every namespace.
    Absent,
}

impl Watch<'_> {
    /// The field of a pod in which OLM lists the OperatorGroup's targets.
    pub const TARGETS_FIELD: &'static str = "metadata.annotations['olm.targetNamespaces']";

    pub fn is_cluster_wide(self) -> bool {
        matches!(self, Self::Empty | Self::Absent)
    }
}

/// A [`Watch`], and where it is written.
#[derive(Clone, Copy)]
pub struct WatchSetting<'a> {
    pub watch: Watch<'a>,
    /// What shows it: a variable's name, a flag, or with no setting, the workload's name.
    pub node: Node<'a>,
}

impl<'a> Workload<'a> {
    pub fn watch(&self) -> Watch<'a> {
        self.watch_setting().watch
    }

    /// Of several settings, the one that most surely is for the operator.
    pub fn watch_setting(&self) -> WatchSetting<'a> {
        if let Some(node) = self.targets_variable().or_else(|| self.targets_file()) {
            return WatchSetting {
                watch: Watch::Targets,
                node,
            };
        }
        if let Some(setting) = self.variable_setting().or_else(|| self.flag_setting()) {
            return setting;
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

    /// Whether a container takes variables from a ConfigMap or a Secret, which hides their names.
    pub fn has_env_from(&self) -> bool {
        self.containers
            .iter()
            .any(|container| container.node.get("envFrom").items().next().is_some())
    }

    /// The names of the variables and flags that could tell the program a namespace.
    pub fn namespace_carriers(&self) -> Vec<&'a str> {
        let mut names = Vec::new();
        for variable in self.running_env() {
            if self.may_carry_namespace(variable) {
                names.push(variable.name.text());
            }
        }
        for argument in self.arguments() {
            let text = argument.text();
            let flag = text.split_once('=').map_or(text, |(flag, _value)| flag);
            if mentions_namespace(flag) {
                names.push(flag);
            }
        }
        if self.has_env_from() {
            names.push("envFrom");
        }
        names
    }

    fn may_carry_namespace(&self, variable: EnvVar<'a>) -> bool {
        match self.watch_of_variable(variable) {
            Watch::OwnNamespace => true,
            Watch::Empty => false,
            _ => mentions_namespace(variable.name.text()),
        }
    }

    /// The name of a variable that is filled from OLM's annotation. Any name will do.
    fn targets_variable(&self) -> Option<Node<'a>> {
        self.running_env()
            .find(|variable| is_targets(field_path(variable.value_from())))
            .map(|variable| variable.name)
    }

    /// Where a volume passes on OLM's annotation as a file.
    fn targets_file(&self) -> Option<Node<'a>> {
        let volumes = self.pod.get("volumes").items();
        let files = volumes.flat_map(|volume| volume.at("downwardAPI.items").items());
        files.map(field_path).find(|&path| is_targets(path))
    }

    fn variable_setting(&self) -> Option<WatchSetting<'a>> {
        // A longer name, such as `AGENT_WATCH_NAMESPACE`, is likelier to be for an operand.
        let variable = self
            .running_env()
            .filter(|variable| is_watch_name(variable.name.text()))
            .min_by_key(|variable| variable.name.text().len())?;
        Some(WatchSetting {
            watch: self.watch_of_variable(variable),
            node: variable.name,
        })
    }

    fn flag_setting(&self) -> Option<WatchSetting<'a>> {
        for argument in self.arguments() {
            if let Some((flag, value)) = argument.text().split_once('=')
                && flag.starts_with('-')
                && is_watch_name(flag)
            {
                return Some(WatchSetting {
                    watch: self.watch_of_value(value),
                    node: argument,
                });
            }
        }
        None
    }

    fn watch_of_variable(&self, variable: EnvVar<'a>) -> Watch<'a> {
        watch_of_source(variable).unwrap_or_else(|| self.watch_of_value(variable.value().text()))
    }

    /// The kubelet replaces `$(NAME)` with that variable's value. Only one such step is followed,
    /// since variables may refer to each other in a circle.
    fn watch_of_value(&self, value: &'a str) -> Watch<'a> {
        let Some(variable) = self.referenced_variable(value) else {
            return watch_of_literal(value);
        };
        watch_of_source(variable).unwrap_or_else(|| watch_of_literal(variable.value().text()))
    }

    fn referenced_variable(&self, value: &str) -> Option<EnvVar<'a>> {
        let name = value.strip_prefix("$(")?.strip_suffix(')')?;
        self.running_env()
            .find(|variable| variable.name.text() == name)
    }

    /// An init container has ended before the operator starts, so its variables say nothing.
    fn running_env(&self) -> impl Iterator<Item = EnvVar<'a>> {
        self.containers
            .iter()
            .filter(|container| !container.is_init)
            .flat_map(Container::env)
    }

    fn arguments(&self) -> impl Iterator<Item = Node<'a>> {
        self.containers.iter().flat_map(Container::command_line)
    }
}

/// `None` for a variable that has no `valueFrom`.
fn watch_of_source<'a>(variable: EnvVar) -> Option<Watch<'a>> {
    let source = variable.value_from().existing()?;
    if field_path(source).text() == "metadata.namespace" {
        Some(Watch::OwnNamespace)
    } else {
        Some(Watch::Hidden)
    }
}

fn watch_of_literal(value: &str) -> Watch<'_> {
    if value.contains('$') {
        // A shell, a Template or the kubelet fills it in.
        Watch::Hidden
    } else if ALL_NAMESPACES_VALUES.contains(&value) {
        Watch::Empty
    } else {
        Watch::Fixed(value)
    }
}

/// The field of the pod that a `valueFrom`, or an item of a downward API volume, passes on.
fn field_path(source: Node<'_>) -> Node<'_> {
    source.at("fieldRef.fieldPath")
}

fn is_targets(field_path: Node) -> bool {
    field_path.text().contains("olm.targetNamespaces")
}

/// Such as `WATCH_NAMESPACE`, `DEMO_WATCHED_NAMESPACES` or `--watch-namespace`.
fn is_watch_name(name: &str) -> bool {
    let name = name.to_ascii_uppercase().replace('-', "_");
    let singular = name.trim_end_matches('S');
    singular.ends_with("WATCH_NAMESPACE") || singular.ends_with("WATCHED_NAMESPACE")
}

fn mentions_namespace(name: &str) -> bool {
    name.to_ascii_lowercase().contains("namespace")
}
