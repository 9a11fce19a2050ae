//! What the CSV's own schema, OLM v0 and the API server refuse in a CSV's webhooks.

use itertools::Itertools;

use super::csv::{Csv, Webhook, WebhookRule};
use crate::kube::{Cause, Fault, names};
use crate::yaml::Node;

const TYPES: [&str; 3] = [
    "ValidatingAdmissionWebhook",
    "MutatingAdmissionWebhook",
    "ConversionWebhook",
];

const OPERATIONS: [&str; 5] = ["CREATE", "UPDATE", "DELETE", "CONNECT", "*"];

/// Who refuses a webhook. Each comes into play only if the one before it has not.
#[derive(Clone, Copy)]
pub enum Refuser {
    /// The API server, when OLM creates the CSV.
    CsvSchema,
    Olm,
    /// The API server, when OLM creates the webhook's configuration, or puts it into a CRD.
    Admission,
}

/// Each fault's `problem` is the rest of a sentence that starts with the webhook.
pub struct WebhookFault<'a> {
    pub webhook: Webhook<'a>,
    pub refuser: Refuser,
    pub fault: Fault<'a>,
}

pub fn of<'a>(csv: &Csv<'a>) -> Vec<WebhookFault<'a>> {
    let mut found = Vec::new();
    let mut seen_names = Vec::new();
    for webhook in csv.webhooks() {
        let mut by_olm = by_olm(csv, webhook);
        let name = webhook.name();
        if seen_names.contains(&name.text()) {
            by_olm.push(fault(
                "name-repeated",
                name,
                "has the same `generateName` as another",
                "give each webhook a name of its own, whatever its type",
            ));
        }
        seen_names.push(name.text());
        for (refuser, faults) in [
            (Refuser::CsvSchema, by_csv_schema(webhook)),
            (Refuser::Olm, by_olm),
            (Refuser::Admission, by_admission(webhook)),
        ] {
            found.extend(faults.into_iter().map(|fault| WebhookFault {
                webhook,
                refuser,
                fault,
            }));
        }
    }
    found
}

fn by_csv_schema(webhook: Webhook<'_>) -> Vec<Fault<'_>> {
    let mut faults = Vec::new();
    let required = [
        ("sideEffects", webhook.side_effects(), "None"),
        ("admissionReviewVersions", webhook.review_versions(), "[v1]"),
    ];
    let absent = required.iter().filter(|(_, node, _)| !node.exists());
    let absent = absent.collect_vec();
    if let Some(&&(_, at, _)) = absent.first() {
        let names = absent.iter().map(|(name, ..)| format!("`{name}`"));
        let lines = absent
            .iter()
            .map(|(name, _, value)| format!("`{name}: {value}`"));
        faults.push(fault(
            "field-absent",
            at,
            format!("has no {}", names.format(" and no ")),
            format!("add {}", lines.format(" and ")),
        ));
    }
    if !TYPES.contains(&webhook.type_name()) {
        faults.push(fault(
            "type-unknown",
            webhook.type_node(),
            "has no known `type`",
            format!("choose one of {}", TYPES.join(", ")),
        ));
    }
    // OLM leaves a zero out, and the default then applies.
    if is_outside(webhook.port(), 0, 65535) {
        let problem = "has a `containerPort` that is no port";
        faults.push(fault("port", webhook.port(), problem, "give 1 to 65535"));
    }
    faults
}

fn by_olm<'a>(csv: &Csv<'a>, webhook: Webhook<'a>) -> Vec<Fault<'a>> {
    let mut faults = Vec::new();
    let mut rules = webhook.rules();
    let protected = rules.find_map(|rule| rule.groups().find(|group| is_protected(*group, rule)));
    if let Some(group) = protected {
        faults.push(fault(
            "group-protected",
            group,
            format!("covers the group `{}`, which OLM protects", group.text()),
            "name only the groups of your own resources",
        ));
    }
    if !webhook.is_conversion() {
        return faults;
    }
    let converted = webhook.converted_crds();
    if converted.items().len() == 0 {
        let cure = "name an owned CRD in `conversionCRDs`, or remove the webhook";
        faults.push(fault(
            "converts-nothing",
            converted,
            "converts no CRD",
            cure,
        ));
    }
    for crd in converted.items() {
        let mut owned = csv.owned_crd_descriptions();
        if !owned.any(|entry| entry.name.text() == crd.text()) {
            faults.push(Fault::new(
                Cause::of("converts-unowned", &[crd.text()]),
                crd,
                format!("converts `{}`, which the CSV does not own", crd.text()),
                "own the CRD, or take it out of `conversionCRDs`",
            ));
        }
    }
    faults
}

/// OLM compares the resources with the names of the kinds, so the real plurals pass.
fn is_protected(group: Node, rule: WebhookRule) -> bool {
    const CONFIGURATIONS: [&str; 3] = [
        "*",
        "MutatingWebhookConfiguration",
        "ValidatingWebhookConfiguration",
    ];
    match group.text() {
        "*" | "operators.coreos.com" => true,
        "admissionregistration.k8s.io" => rule.resources().any(|one| CONFIGURATIONS.contains(&one)),
        _ => false,
    }
}

fn by_admission(webhook: Webhook<'_>) -> Vec<Fault<'_>> {
    let mut faults = Vec::new();
    let versions = webhook.review_versions();
    let mut listed = versions.items();
    if versions.exists() && !listed.any(|version| matches!(version.text(), "v1" | "v1beta1")) {
        let problem = "lists no known `admissionReviewVersions`";
        faults.push(fault("review-versions", versions, problem, "add `v1`"));
    }
    let path = webhook.path();
    if path.non_empty().is_some_and(|text| !text.starts_with('/')) {
        let problem = "has a `webhookPath` that does not start with a slash";
        faults.push(fault("path", path, problem, "start it with `/`"));
    }
    if webhook.is_conversion() {
        return faults;
    }
    let mut operations = webhook.rules().flat_map(|rule| rule.operations());
    if let Some(unknown) = operations.find(|operation| !OPERATIONS.contains(&operation.text())) {
        let cure = format!("choose from {}", OPERATIONS.join(", "));
        faults.push(fault(
            "operation",
            unknown,
            "has an unknown operation",
            cure,
        ));
    }
    let matching = webhook.match_policy();
    if matching.is_other_than(&["Exact", "Equivalent"]) {
        let problem = "has an unknown `matchPolicy`";
        faults.push(fault(
            "match-policy",
            matching,
            problem,
            "give `Exact` or `Equivalent`",
        ));
    }
    let name = webhook.name();
    if !names::is_dns_subdomain(name.text()) || name.text().split('.').count() < 3 {
        faults.push(fault(
            "name-short",
            name,
            "has a name that is not a domain of three parts or more",
            "name it like `vwidget.example.com`",
        ));
    }
    let side_effects = webhook.side_effects();
    if side_effects.is_other_than(&["None", "NoneOnDryRun"]) {
        let problem = "has `sideEffects` that admissionregistration.k8s.io/v1 does not take";
        let cure = "give `None` or `NoneOnDryRun`";
        faults.push(fault("side-effects", side_effects, problem, cure));
    }
    let policy = webhook.failure_policy();
    if policy.is_other_than(&["Fail", "Ignore"]) {
        let problem = "has an unknown `failurePolicy`";
        faults.push(fault(
            "failure-policy",
            policy,
            problem,
            "give `Fail` or `Ignore`",
        ));
    }
    if is_outside(webhook.timeout(), 1, 30) {
        let problem = "has a `timeoutSeconds` out of range";
        faults.push(fault("timeout", webhook.timeout(), problem, "give 1 to 30"));
    }
    faults
}

fn is_outside(number: Node, least: i64, most: i64) -> bool {
    let number = number.text().parse::<i64>();
    number.is_ok_and(|number| !(least..=most).contains(&number))
}

fn fault<'a>(
    cause: &'static str,
    at: Node<'a>,
    problem: impl Into<String>,
    cure: impl Into<String>,
) -> Fault<'a> {
    Fault::new(Cause::new(cause), at, problem, cure)
}
