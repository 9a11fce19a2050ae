use crate::kube::names;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "v1-webhook-unsupported",
    severity: Error,
    summary: "OLM v1 refuses a webhook's name, rules or conversions",
    doc: "\
A name must be a DNS subdomain, and unique within its type. A rule may not cover every group, OLM's own group, or the
webhook configurations. A converted CRD must be owned, and have one webhook.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let webhooks = bundle.csv.spec("webhookdefinitions").items();
    let mut refuse = |cause: Cause, at: Node, problem: &str, help: &str| {
        out.report(
            Draft::new(at, format!("OLM v1 refuses a webhook that {problem}"), help).cause(&cause),
        )
    };
    for second in webhooks
        .clone()
        .duplicates_by(|webhook| ["type", "generateName"].map(|field| webhook.get(field).text()))
    {
        refuse(
            Cause::new("webhook-name-repeated"),
            second.get("generateName"),
            "repeats another's name",
            "rename it",
        );
    }
    for name in webhooks
        .clone()
        .map(|webhook| webhook.get("generateName"))
        .filter(|name| !names::is_dns_subdomain(name.text()))
    {
        refuse(
            Cause::new("webhook-name-malformed"),
            name,
            "has a malformed name",
            "use a DNS subdomain",
        );
    }
    for rule in webhooks
        .clone()
        .flat_map(|webhook| webhook.get("rules").items())
    {
        let covers_webhooks =
            rule.get("resources").texts().iter().any(|name| {
                *name == "*" || name.to_ascii_lowercase().contains("webhookconfiguration")
            });
        let is_forbidden = |group: &Node| {
            ["*", "olm.operatorframework.io"].contains(&group.text())
                || covers_webhooks && group.text() == "admissionregistration.k8s.io"
        };
        if let Some(group) = rule.get("apiGroups").items().find(is_forbidden) {
            refuse(
                Cause::of("webhook-group-forbidden", &[group.text()]),
                group,
                &format!("covers the group `{}`", group.text()),
                "narrow the rule",
            );
        }
    }
    let converted = webhooks.flat_map(|webhook| webhook.get("conversionCRDs").items());
    let is_owned = |name: &Node| {
        cx.operator
            .crds
            .iter()
            .any(|crd| crd.is_owned && crd.name.text() == name.text())
    };
    for name in converted
        .clone()
        .duplicates_by(|name| name.text())
        .chain(converted.filter(|name| !is_owned(name)))
    {
        refuse(
            Cause::new("webhook-conversion"),
            name,
            "converts a CRD that is not owned, or that another converts",
            "list each owned CRD under one webhook",
        );
    }
}
