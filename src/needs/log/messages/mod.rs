//! The API server's messages, old and new, in flattened text.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::{Denial, Explanation, Hint, Kind};
use crate::limits;
use crate::needs::OwnedRule;

/// How far a message may reach before and after the words that mark it.
pub const LONGEST_LEAD: usize = 4096;
pub const LONGEST_MESSAGE: usize = 1 << 16;

/// `Q` is any run of quotes, `WORD` a bare or quoted word, and `OBJECT` the start of every refusal.
macro_rules! pattern {
    ($($name:ident = $source:literal;)+) => {$(
        static $name: LazyLock<Regex> = LazyLock::new(|| {
            let source = $source.replace("OBJECT", r#"([a-z0-9.-]+)(?: ["']+(WORD)Q)? is forbidden: "#);
            Regex::new(&format!("(?-u){}", source.replace("WORD", r#"[^"' ]+"#).replace('Q', r#"["']*"#))).expect("the pattern is valid")
        });
    )+};
}

pattern! {
    MARK = "cannot [a-z]|is attempting to grant|attempt to grant extra|must have cluster-admin privileges";
    OBJECT = "OBJECT$";
    USER = r#"^[Uu]ser ["']+([^"']+)["']+ (?:\(groups=\[[^\]]*\]\) )?$"#;
    ACCESS = r#"^cannot (WORD) (?:resource Q(WORD)Q in API group Q([^"' ]*)Q|([a-z0-9.-]+)(/WORD)?) (?:at the cluster scope|in (?:the namespace|project) ["']+([a-z0-9-]+))Q(: RBAC: )?"#;
    PATH = r#"^cannot (WORD) path ["']+(WORD)"#;
    RULE = r"\{((?:\w+: ?\[[^\]]*\],? ?)+)\}|\{\[([^\]]*)\] \[([^\]]*)\] \[([^\]]*)\] \[([^\]]*)\] \[([^\]]*)\]\}";
    LIST = r"(\w+): ?\[([^\]]*)\]";
    OLD_USER = r"^.*? user=&\{(WORD)";
    LOST_ROLE = r"^(?:; resolution errors: |,? ?)\[?\w*roles?\.rbac\.authorization\.k8s\.io Q(WORD)Q not found";
}

fn group(found: &Captures, index: usize) -> String {
    found
        .get(index)
        .map(|part| String::from_utf8_lossy(part.as_bytes()).into_owned())
        .unwrap_or_default()
}

fn tail(text: &[u8], most: usize) -> &[u8] {
    &text[text.len().saturating_sub(most)..]
}

/// Adds the messages whose marking words start within `range`.
pub fn find(text: &[u8], range: Range<usize>, found: &mut Explanation) {
    let mut marks = MARK
        .find_iter(&text[range.start..])
        .map(|mark| range.start + mark.start())
        .peekable();
    while let Some(at) = marks.next().filter(|&at| at < range.end) {
        let end = marks
            .peek()
            .map_or(text.len(), |&next| next)
            .min(at + LONGEST_MESSAGE);
        let (before, message) = (tail(&text[..at], LONGEST_LEAD), &text[at..end]);
        if message.starts_with(b"attempt to") {
            old_escalation(message, found);
        } else if let Some((before, user)) = user_at_end(before) {
            if message.starts_with(b"cannot") {
                access(before, user, message)
                    .into_iter()
                    .for_each(|denial| found.add(denial));
            } else {
                escalation(&user, message, found);
            }
        } else if let Some(hint) = hint(before, message) {
            found.add_hint(hint);
        }
    }
}

fn user_at_end(before: &[u8]) -> Option<(&[u8], String)> {
    let mut starts = memchr::memmem::rfind_iter(before, b"ser ")
        .take(3)
        .filter_map(|at| at.checked_sub(1));
    starts.find_map(|at| Some((&before[..at], group(&USER.captures(&before[at..])?, 1))))
}

fn access(before: &[u8], user: String, message: &[u8]) -> Option<Denial> {
    if let Some(path) = PATH.captures(message) {
        return Some(Denial {
            user,
            verb: group(&path, 1),
            resource: group(&path, 2),
            is_url: true,
            is_cluster: true,
            ..Denial::default()
        });
    }
    let parts = ACCESS.captures(message)?;
    // Before Kubernetes 1.12 the resource was written `plural.group/subresource`.
    let dotted = group(&parts, 4);
    let (plural, old_group) = dotted.split_once('.').unwrap_or((&dotted, ""));
    Some(Denial {
        user,
        verb: group(&parts, 1),
        group: group(&parts, 3) + old_group,
        resource: group(&parts, 2) + plural + &group(&parts, 5),
        name: OBJECT
            .captures(tail(before, 600))
            .map(|object| group(&object, 2))
            .unwrap_or_default(),
        namespace: group(&parts, 6),
        is_cluster: parts.get(6).is_none(),
        missing_roles: parts
            .get(7)
            .map(|lead| lost_roles(&message[lead.end()..]))
            .unwrap_or_default(),
        ..Denial::default()
    })
}

fn lost_roles(mut text: &[u8]) -> Vec<String> {
    let roles = std::iter::from_fn(|| {
        let role = LOST_ROLE.captures(text)?;
        text = &text[role[0].len()..];
        Some(group(&role, 1))
    });
    roles.collect()
}

fn escalation(user: &str, message: &[u8], found: &mut Explanation) {
    // Each rule is on a line of its own, and a log may put a prefix before each line.
    const LONGEST_PREFIX: usize = 300;
    let (mut rules, mut end) = (Vec::new(), 0);
    for rule in RULE.captures_iter(message) {
        if rule.get_match().start() - end > LONGEST_PREFIX {
            break;
        }
        end = rule.get_match().end();
        rules.push(rule_of(&rule));
    }
    add_rules(user, &rules, &lost_roles(&message[end..]), found);
}

fn old_escalation(message: &[u8], found: &mut Explanation) {
    if let Some(lead) = OLD_USER.captures(message) {
        let rules: Vec<_> = RULE
            .captures_iter(&lead[0])
            .map(|rule| rule_of(&rule))
            .collect();
        add_rules(&group(&lead, 1), &rules, &[], found);
    }
}

fn rule_of(found: &Captures) -> OwnedRule {
    let items = |list: String| {
        list.split([' ', ','])
            .filter(|item| !item.is_empty())
            .map(|item| item.trim_matches(['"', '\'']).to_owned())
            .collect()
    };
    let list = |name: &str, position| match found.get(1) {
        Some(body) => LIST
            .captures_iter(body.as_bytes())
            .find(|list| &list[1] == name.as_bytes())
            .map_or(Vec::new(), |list| items(group(&list, 2))),
        None => items(group(found, position)),
    };
    let mut rule = OwnedRule {
        verbs: list("Verbs", 2),
        groups: list("APIGroups", 3),
        resources: list("Resources", 4),
        names: list("ResourceNames", 5),
        urls: list("NonResourceURLs", 6),
    };
    // The oldest form prints the core group as nothing.
    rule.groups.resize(rule.groups.len().max(1), String::new());
    rule
}

fn add_rules(user: &str, rules: &[OwnedRule], lost_roles: &[String], found: &mut Explanation) {
    for rule in rules.iter().map(OwnedRule::view) {
        for request in rule.requests().take(limits::DENIALS) {
            found.add(Denial {
                kind: Kind::Escalation,
                user: user.to_owned(),
                verb: request.verb.into(),
                group: request.group.into(),
                resource: request.resource.into(),
                name: request.name.into(),
                is_url: request.is_url,
                is_cluster: true,
                missing_roles: lost_roles.to_vec(),
                ..Denial::default()
            });
        }
    }
}

/// The message's start, its kind, what it means, and the cure with `THIS` for the object's resource.
const HINTS: &[(&str, &str, &str, &str)] = &[
    (
        "cannot set blockOwnerDeletion if",
        "block_owner_deletion",
        "an owner reference blocks deletion, and the user may not update the owner's finalizers",
        "grant `update` on the `finalizers` subresource of the owner, which is usually the main's own custom resource",
    ),
    (
        "cannot set an ownerRef",
        "owner_ref_needs_delete",
        "changing an owner reference needs `delete`",
        "grant `delete` on THIS",
    ),
    (
        "cannot set blockOwnerDeletion in",
        "owner_kind_unknown",
        "the server does not know the kind in an owner reference",
        "check the reference's apiVersion and kind, and that its CRD is installed",
    ),
    (
        "must have cluster-admin",
        "aggregation",
        "an aggregationRule needs every permission",
        "ship the role, or grant `escalate` on THIS",
    ),
];

fn hint(before: &[u8], message: &[u8]) -> Option<Hint> {
    let &(_, kind, meaning, cure) = HINTS
        .iter()
        .find(|(start, ..)| message.starts_with(start.as_bytes()))?;
    let (qualified, name) = OBJECT
        .captures(tail(before, 600))
        .map(|object| (group(&object, 1), group(&object, 2)))
        .unwrap_or_default();
    let (resource, api_group) = qualified.split_once('.').unwrap_or((&qualified, ""));
    Some(Hint {
        kind,
        group: api_group.into(),
        resource: resource.into(),
        name,
        message: meaning,
        help: cure.replace("THIS", &qualified),
    })
}
