//! What an operator says of an object in its status.

use serde_json::Value;

use super::{items, text};

/// The operator chooses the words, and they are kept.
const LONGEST_ACCOUNT: usize = 2048;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Health {
    /// With the operator's words.
    Failing(String),
    Well,
    /// Such as while it is at work.
    Unstated,
}

impl Health {
    pub fn of(status: &Value) -> Self {
        let conditions = items(&status["conditions"]);
        if let Some(condition) = conditions.iter().find(|one| tells_of_failure(one)) {
            let name = format!(
                "{} is {}",
                text(&condition["type"]),
                text(&condition["status"])
            );
            return Self::failing(name, condition);
        }
        for field in ["phase", "state"] {
            let word = text(&status[field]);
            if means_failure(word) {
                return Self::failing(format!("its {field} is {word}"), status);
            }
        }
        if conditions.iter().any(tells_of_success) {
            Self::Well
        } else {
            Self::Unstated
        }
    }

    /// `holder` may have a message or a reason, which says more than `name`.
    fn failing(name: String, holder: &Value) -> Self {
        let stated = ["message", "reason"].map(|field| text(&holder[field]));
        let account = match stated.into_iter().find(|words| !words.is_empty()) {
            Some(words) => format!("{name}: {words}"),
            None => name,
        };
        Self::Failing(account.chars().take(LONGEST_ACCOUNT).collect())
    }

    pub fn is_failing(&self) -> bool {
        matches!(self, Self::Failing(_))
    }
}

fn means_failure(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    word.contains("error") || word.contains("fail") || word == "degraded"
}

fn tells_of_failure(condition: &Value) -> bool {
    match text(&condition["type"]) {
        "Ready" | "Available" => condition["status"] == "False",
        other => condition["status"] == "True" && means_failure(other),
    }
}

fn tells_of_success(condition: &Value) -> bool {
    let name = text(&condition["type"]);
    condition["status"] == "True"
        && (["Ready", "Available", "Deployed"].contains(&name) || name.contains("Success"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with_condition(name: &str, holds: &str) -> Health {
        Health::of(&json!({"conditions": [{"type": name, "status": holds}]}))
    }

    #[test]
    fn a_condition_counts_only_by_what_holds() {
        assert!(with_condition("Ready", "False").is_failing());
        assert!(with_condition("ReconcileError", "True").is_failing());
        assert_eq!(with_condition("Ready", "True"), Health::Well);
        assert_eq!(with_condition("Successful", "True"), Health::Well);
        assert_eq!(with_condition("Degraded", "False"), Health::Unstated);
    }

    #[test]
    fn a_failure_has_the_operators_words() {
        let health = Health::of(&json!({"phase": "Failed", "message": "no such host"}));
        let words = "its phase is Failed: no such host";
        assert_eq!(health, Health::Failing(words.to_owned()));
    }
}
