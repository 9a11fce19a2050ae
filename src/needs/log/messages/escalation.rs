//! Reads the refusal to let a user grant permissions that the user does not hold.
//!
//! ```text
//! is attempting to grant RBAC permissions not currently held: RULE RULE
//! attempt to grant extra privileges: [RULE RULE] user=&{jo ...}      (before Kubernetes 1.12)
//! ```

use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::{Captures, Regex};

use super::patterns::{WORD, captured, missing_roles, pattern};
use crate::limits;
use crate::needs::OwnedRule;
use crate::needs::log::collector::Collector;
use crate::needs::log::{Denial, Kind};

/// Each rule is on a line of its own, and a log may put a prefix before each line. A rule that is
/// further than this from the last belongs to something else. The value is a judgement.
const LONGEST_LINE_PREFIX: usize = 300;

/// What stands between the brackets of a list.
const ITEMS: &str = r"[^\]]*";

/// A rule with labels, `{APIGroups:["apps"], Verbs:["get"]}`, or as Go prints a bare struct,
/// `{[get] [apps] [deployments] [] []}`.
static RULE: LazyLock<Regex> = LazyLock::new(|| {
    let labelled = format!(r"(?<labelled>(?:\w+: ?\[{ITEMS}\],? ?)+)");
    // The groups are named as the labels are, and come in the order of the struct's fields.
    let bare = [
        "Verbs",
        "APIGroups",
        "Resources",
        "ResourceNames",
        "NonResourceURLs",
    ]
    .map(|label| format!(r"\[(?<{label}>{ITEMS})\]"))
    .join(" ");
    pattern(&format!(r"\{{(?:{labelled}|{bare})\}}"))
});

static LABELLED_LIST: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?<label>\w+): ?\[(?<items>{ITEMS})\]")));

/// The old wording, up to the user's name. The rules after that are those that the user holds.
static UP_TO_USER: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"^.*? user=&\{{(?<user>{WORD})")));

/// Collects the denials in a message of the current wording, whose lead names the user.
pub fn read(user: &str, message: &[u8], collector: &mut Collector) {
    let mut rules = Vec::new();
    let mut end_of_rules = 0;
    for rule in RULE.captures_iter(message) {
        if rule.get_match().start() - end_of_rules > LONGEST_LINE_PREFIX {
            break;
        }
        end_of_rules = rule.get_match().end();
        rules.push(read_rule(&rule));
    }
    let missing_roles = missing_roles(&message[end_of_rules..]);
    for rule in &rules {
        add_denials(user, rule, &missing_roles, collector);
    }
}

/// Collects the denials in a message of the old wording, which names the user after the rules.
pub fn read_old(message: &[u8], collector: &mut Collector) {
    let Some(start) = UP_TO_USER.captures(message) else {
        return;
    };
    let user = captured(&start, "user");
    for rule in RULE.captures_iter(start.get_match().as_bytes()) {
        add_denials(&user, &read_rule(&rule), &[], collector);
    }
}

fn read_rule(rule: &Captures) -> OwnedRule {
    let mut groups = read_list(rule, "APIGroups");
    // A bare struct prints the core group as nothing at all.
    if groups.is_empty() {
        groups.push(String::new());
    }
    OwnedRule {
        verbs: read_list(rule, "Verbs"),
        groups,
        resources: read_list(rule, "Resources"),
        names: read_list(rule, "ResourceNames"),
        urls: read_list(rule, "NonResourceURLs"),
    }
}

/// The distinct items of one of a rule's lists.
fn read_list(rule: &Captures, label: &str) -> Vec<String> {
    let items = match rule.name("labelled") {
        Some(lists) => labelled_items(lists.as_bytes(), label),
        None => captured(rule, label),
    };
    items
        .split([' ', ','])
        .filter(|item| !item.is_empty())
        .map(|item| item.trim_matches(['"', '\'']))
        .unique()
        .map(String::from)
        .collect()
}

fn labelled_items(lists: &[u8], label: &str) -> String {
    LABELLED_LIST
        .captures_iter(lists)
        .find(|list| &list["label"] == label.as_bytes())
        .map(|list| captured(&list, "items"))
        .unwrap_or_default()
}

/// Adds a denial for each single permission in a rule.
fn add_denials(user: &str, rule: &OwnedRule, missing_roles: &[String], collector: &mut Collector) {
    // A rule's lists can multiply out to billions. One past the limit shows that there are more.
    for request in rule.view().requests().take(limits::DENIALS + 1) {
        collector.add_denial(Denial {
            kind: Kind::Escalation,
            user: user.to_owned(),
            verb: request.verb.into(),
            group: request.group.into(),
            resource: request.resource.into(),
            name: request.name.into(),
            is_url: request.is_url,
            is_cluster: true,
            missing_roles: missing_roles.to_vec(),
            ..Denial::default()
        });
    }
}
