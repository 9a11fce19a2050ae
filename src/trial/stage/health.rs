//! What an operator says of an object in its status.

use serde_json::Value;

use super::{items, text};

/// The operator chooses the words, and they are kept.
/// Longer ones are left out whole, since a secret that is cut in two would not be masked.
const LONGEST_WORDS: usize = 8192;

/// A text is the operator's own account.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Health {
    Failing(String),
    AtWork(String),
    /// It has no complaint.
    Well,
    /// No status was sent.
    Unstated,
}

impl Health {
    pub fn of(status: &Value) -> Self {
        if status.is_null() {
            return Self::Unstated;
        }
        let conditions = items(&status["conditions"]);
        if let Some(condition) = conditions.iter().find(|one| tells_of_failure(one)) {
            return Self::Failing(account_of_condition(condition));
        }
        for field in ["phase", "state"] {
            let word = words(&status[field]);
            if means_failure(word) {
                return Self::Failing(account(format!("its {field} is {word}"), status));
            }
        }
        if conditions.iter().any(tells_of_success) {
            return Self::Well;
        }
        match conditions.iter().find(|one| tells_of_work(one)) {
            Some(condition) => Self::AtWork(account_of_condition(condition)),
            None => Self::Well,
        }
    }

    /// Some operators clear a failure whenever they try again, which does not end it.
    pub fn replaces(&self, earlier: &Self) -> bool {
        match self {
            Self::Failing(_) | Self::Well => true,
            Self::AtWork(_) => !earlier.is_failing(),
            Self::Unstated => false,
        }
    }

    pub fn is_failing(&self) -> bool {
        matches!(self, Self::Failing(_))
    }
}

fn account_of_condition(condition: &Value) -> String {
    let (name, holds) = (words(&condition["type"]), words(&condition["status"]));
    account(format!("{name} is {holds}"), condition)
}

/// `holder` may have a message or a reason, which says more than `state`.
fn account(state: String, holder: &Value) -> String {
    let stated = ["message", "reason"].map(|field| words(&holder[field]));
    match stated.into_iter().find(|one| !one.is_empty()) {
        Some(cause) => format!("{state}: {cause}"),
        None => state,
    }
}

fn words(value: &Value) -> &str {
    let words = text(value);
    if words.len() > LONGEST_WORDS {
        ""
    } else {
        words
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
    let is_good = ["Ready", "Available", "Deployed"].contains(&name)
        || name.contains("Success")
        || condition["reason"] == "Successful";
    is_good && condition["status"] == "True"
}

/// Ansible operators use `Running`, and keep it with another reason when they are done.
fn tells_of_work(condition: &Value) -> bool {
    let name = text(&condition["type"]);
    let is_work = ["Progressing", "Reconciling"].contains(&name)
        || (name == "Running" && condition["reason"] == "Running");
    is_work && condition["status"] == "True"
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
        assert_eq!(with_condition("Degraded", "False"), Health::Well);
    }

    #[test]
    fn a_playbook_is_at_work_until_its_reason_changes() {
        let running = |reason: &str| {
            let condition = json!({"type": "Running", "status": "True", "reason": reason});
            Health::of(&json!({"conditions": [condition]}))
        };
        let words = "Running is True: Running";
        assert_eq!(running("Running"), Health::AtWork(words.to_owned()));
        assert_eq!(running("Successful"), Health::Well);
    }

    #[test]
    fn a_long_message_is_left_out_whole() {
        let long = "x".repeat(LONGEST_WORDS + 1);
        let health = Health::of(&json!({"state": "Error", "message": long, "reason": "Bad"}));
        assert_eq!(
            health,
            Health::Failing("its state is Error: Bad".to_owned())
        );
    }

    #[test]
    fn a_failure_ends_only_when_the_work_ends_well() {
        let failing = Health::Failing(String::new());
        assert!(!Health::AtWork(String::new()).replaces(&failing));
        assert!(!Health::of(&Value::Null).replaces(&failing));
        assert!(Health::of(&json!({"phase": "Ready"})).replaces(&failing));
    }

    #[test]
    fn a_failure_has_the_operators_words() {
        let health = Health::of(&json!({"phase": "Failed", "message": "no such host"}));
        let words = "its phase is Failed: no such host";
        assert_eq!(health, Health::Failing(words.to_owned()));
    }
}
