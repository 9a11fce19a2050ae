//! Works out which permissions a request takes, where admission asks for more than RBAC does.

use std::sync::LazyLock;

use regex::Regex;

use crate::needs::log::{Explanation, Kind};
use crate::needs::{Evidence, Need, Observed, OwnedRule, Place, Reach};
use crate::observed::{Denial, DenialKind};
use crate::rbac::Request;
use crate::trial::stage::{Api, Entry, items, text};

/// What the admission of certificate signing requests says.
static SIGNER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"not permitted to (?<verb>approve|sign) requests with signerName "(?<signer>[^"]+)"#,
    )
    .expect("the pattern is valid")
});

/// `None` for a refusal that no permission would end, such as a webhook's.
pub fn denial(entry: &Entry, api: &Api, step: &str) -> Option<Denial> {
    let mut asked = entry.asked.clone();
    let says = |words| entry.message.contains(words);
    let rule = |verb: &str, group: &str, resource: &str| {
        OwnedRule::from(&Request::new(verb, group, resource).as_rule())
    };
    let (kind, missing) = if entry.is_unauthorized && entry.is_of_informer {
        // A cache needs both, whichever it tries first.
        let verbs = ["list", "watch"];
        let rules = verbs.map(|verb| rule(verb, &asked.group, &asked.resource));
        (DenialKind::Informer, rules.into())
    } else if entry.is_unauthorized {
        (
            DenialKind::Access,
            vec![(&asked.request().as_rule()).into()],
        )
    } else if says("is attempting to grant") {
        (DenialKind::Escalation, not_held(&entry.message))
    } else if says("to use the aggregationRule") {
        let missing = rule("escalate", &asked.group, &asked.resource);
        (DenialKind::Admission, vec![missing])
    } else if says("you can't set finalizers on") {
        (DenialKind::Admission, finalizers_of_owners(entry, api))
    } else if says("on a resource you can't delete") {
        let missing = rule("delete", &asked.group, &asked.resource);
        (DenialKind::Admission, vec![missing])
    } else if says("permission to set the host field") {
        let missing = rule("create", &asked.group, "routes/custom-host");
        (DenialKind::Admission, vec![missing])
    } else if let Some(found) = SIGNER.captures(&entry.message) {
        let mut missing = rule(&found["verb"], "certificates.k8s.io", "signers");
        missing.names.push(found["signer"].to_owned());
        (DenialKind::Admission, vec![missing])
    } else {
        // Impersonation is refused before the request itself is looked at.
        let found = Explanation::read(entry.message.as_bytes()).ok()?;
        let mut denials = found.denials.into_iter();
        let denial = denials.find(|denial| denial.verb == "impersonate")?;
        let missing = rule(&denial.verb, &denial.group, &denial.resource);
        asked.namespace = denial.namespace;
        (DenialKind::Admission, vec![missing])
    };
    let reach = if asked.namespace.is_empty() {
        Observed::Cluster
    } else {
        Observed::Namespace(asked.namespace.clone())
    };
    let needs = missing.iter().map(|rule| Need {
        rule: rule.clone(),
        evidence: Evidence::Denial,
        reach: Reach::Observed(reach.clone()),
        place: Place::of_request("trial", &asked.request()),
    });
    (!missing.is_empty()).then(|| Denial {
        asked: asked.clone(),
        kind,
        needs: needs.collect(),
        message: entry.message.clone(),
        step: step.to_owned(),
        was_probe: false,
    })
}

fn not_held(message: &str) -> Vec<OwnedRule> {
    let explanation = Explanation::read(message.as_bytes()).unwrap_or_default();
    let denials = explanation.denials.iter();
    denials
        .filter(|denial| denial.kind == Kind::Escalation)
        .map(|denial| (&denial.request().as_rule()).into())
        .collect()
}

/// What a write that went through has used, beside the request itself.
pub fn implied_by(write: &Entry, api: &Api) -> Vec<OwnedRule> {
    let mut rules = finalizers_of_owners(write, api);
    for rule in &write.handed_on {
        let list = |field: &str| {
            items(&rule[field])
                .iter()
                .map(|one| text(one).to_owned())
                .collect()
        };
        rules.push(OwnedRule {
            verbs: list("verbs"),
            groups: list("apiGroups"),
            resources: list("resources"),
            urls: list("nonResourceURLs"),
            ..OwnedRule::default()
        });
    }
    rules
}

/// The server's words do not name the owner.
fn finalizers_of_owners(entry: &Entry, api: &Api) -> Vec<OwnedRule> {
    let mut rules = Vec::new();
    for owner in &entry.owners {
        if owner["blockOwnerDeletion"] == true
            && let Ok(kind) = api.kind(text(&owner["apiVersion"]), text(&owner["kind"]))
        {
            let resource = format!("{}/finalizers", kind.plural);
            rules.push((&Request::new("update", kind.group(), &resource).as_rule()).into());
        }
    }
    rules
}
