//! Fills in aggregated ClusterRoles, as the controller manager would.

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Api, items, text};

const CLUSTER_ROLES: &str = "/apis/rbac.authorization.k8s.io/v1/clusterroles";
/// A role may gather from one that gathers. The built-in ones go three deep.
const MOST_ROUNDS: usize = 10;

/// Returns the names of those that gather.
pub fn aggregate(api: &Api) -> Result<Vec<String>> {
    let mut roles = api.list(CLUSTER_ROLES, "")?;
    roles.retain(|role| role["aggregationRule"].is_object());
    // `view`, `edit`, `admin` is the order in which they feed each other.
    roles.reverse();
    for _ in 0..MOST_ROUNDS {
        let mut has_changed = false;
        for role in &mut roles {
            let rules = Value::from(gathered(api, role)?);
            if items(&rules) != items(&role["rules"]) {
                *role = api.patch(
                    &api.kind("rbac.authorization.k8s.io/v1", "ClusterRole")?
                        .path("", text(&role["metadata"]["name"])),
                    &json!({"rules": rules}),
                )?;
                has_changed = true;
            }
        }
        if !has_changed {
            break;
        }
    }
    let names = roles.iter().map(|role| text(&role["metadata"]["name"]));
    Ok(names.map(String::from).collect())
}

fn gathered(api: &Api, role: &Value) -> Result<Vec<Value>> {
    let mut rules = Vec::new();
    for selector in items(&role["aggregationRule"]["clusterRoleSelectors"]) {
        for other in api.list(CLUSTER_ROLES, &as_query(selector))? {
            if other["metadata"]["name"] != role["metadata"]["name"] {
                rules.extend_from_slice(items(&other["rules"]));
            }
        }
    }
    Ok(rules.into_iter().unique().collect())
}

fn as_query(selector: &Value) -> String {
    let mut terms = Vec::new();
    for (key, value) in selector["matchLabels"].as_object().into_iter().flatten() {
        terms.push(format!("{key}={}", text(value)));
    }
    for expression in items(&selector["matchExpressions"]) {
        let key = text(&expression["key"]);
        let values = items(&expression["values"]).iter().map(text).join(",");
        terms.push(match text(&expression["operator"]) {
            "In" => format!("{key} in ({values})"),
            "NotIn" => format!("{key} notin ({values})"),
            "Exists" => key.to_owned(),
            _ => format!("!{key}"),
        });
    }
    terms.join(",")
}
