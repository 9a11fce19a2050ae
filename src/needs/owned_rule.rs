//! An RBAC rule that was not read from a YAML tree, and so owns its strings.

use crate::kube::PolicyRule;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct OwnedRule {
    pub verbs: Vec<String>,
    pub groups: Vec<String>,
    pub resources: Vec<String>,
    pub names: Vec<String>,
    pub urls: Vec<String>,
}

impl OwnedRule {
    pub fn view(&self) -> PolicyRule<'_> {
        PolicyRule {
            verbs: borrowed(&self.verbs),
            groups: borrowed(&self.groups),
            resources: borrowed(&self.resources),
            names: borrowed(&self.names),
            urls: borrowed(&self.urls),
            node: None,
        }
    }
}

impl From<&PolicyRule<'_>> for OwnedRule {
    fn from(rule: &PolicyRule) -> Self {
        Self {
            verbs: owned(&rule.verbs),
            groups: owned(&rule.groups),
            resources: owned(&rule.resources),
            names: owned(&rule.names),
            urls: owned(&rule.urls),
        }
    }
}

fn borrowed(list: &[String]) -> Vec<&str> {
    list.iter().map(String::as_str).collect()
}

fn owned(list: &[&str]) -> Vec<String> {
    list.iter().map(|item| item.to_string()).collect()
}
