use crate::kube::names;
use crate::olm::{Csv, WebhookRule};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "v1-webhook-unsupported",
    class: Class::Fault,
    severity: Error,
    summary: "OLM v1 refuses a webhook's name, rules or conversions",
    doc: "\
OLM v1 requires these of a CSV's webhooks:

- A webhook's name is a DNS subdomain, and no other webhook of the same type has that name.
- A webhook's rules do not cover every group, OLM's own group, or the webhook configurations.
- A CRD that a webhook converts is owned by the CSV, and no other webhook converts it.",
    sources: &[
        "operator-framework/operator-controller internal/operator-controller/rukpak/render/registryv1/validators/validator.go CheckWebhookRules CheckWebhookNameUniqueness CheckConversionWebhooksReferenceOwnedCRDs",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    check_names(&bundle.csv, out);
    for webhook in bundle.csv.webhooks().filter(|one| !one.is_conversion()) {
        for rule in webhook.rules() {
            if let Some(group) = rule.groups().find(|group| is_forbidden(group.text(), rule)) {
                out.report(describe_group(group).parts([webhook.name().text()]));
            }
        }
    }
    check_conversions(cx.operator, &bundle.csv, out);
}

fn check_names(csv: &Csv, out: &mut Verdict) {
    let webhooks = csv.webhooks();
    for repeat in webhooks.duplicates_by(|webhook| (webhook.type_name(), webhook.name().text())) {
        let draft = Draft::new(
            repeat.name(),
            "OLM v1 refuses a webhook that repeats another's name",
            "rename the webhook",
        )
        .cause(&Cause::new("webhook-name-repeated"));
        out.report(draft.parts([repeat.name().text()]));
    }
    for webhook in csv.webhooks() {
        let name = webhook.name();
        if !names::is_dns_subdomain(name.text()) {
            let draft = Draft::new(
                name,
                "OLM v1 refuses a webhook that has a malformed name",
                "use a DNS subdomain",
            )
            .cause(&Cause::new("webhook-name-malformed"));
            out.report(draft.parts([name.text()]));
        }
    }
}

/// Follows `forbiddenWebhookRuleAPIGroups` and `forbiddenAdmissionRegistrationResources` in
/// operator-controller.
fn is_forbidden(group: &str, rule: WebhookRule) -> bool {
    match group {
        "*" | "olm.operatorframework.io" => true,
        "admissionregistration.k8s.io" => rule.resources().any(covers_webhook_configurations),
        _ => false,
    }
}

fn covers_webhook_configurations(resource: &str) -> bool {
    let resource = resource.to_ascii_lowercase();
    let singular = resource.trim_end_matches('s');
    matches!(
        singular,
        "*" | "mutatingwebhookconfiguration" | "validatingwebhookconfiguration"
    )
}

fn describe_group(group: Node) -> Draft {
    let name = group.text();
    Draft::new(
        group,
        format!("OLM v1 refuses a webhook that covers the group `{name}`"),
        "narrow the webhook's rule",
    )
    .cause(&Cause::of("webhook-group-forbidden", &[name]))
}

fn check_conversions(operator: &Operator, csv: &Csv, out: &mut Verdict) {
    for crd in csv.converted_crds().duplicates_by(|crd| crd.text()) {
        out.report(describe_conversion(crd, "another webhook converts too"));
    }
    for crd in csv.converted_crds() {
        if !is_owned(operator, crd.text()) {
            out.report(describe_conversion(crd, "the CSV does not own"));
        }
    }
}

fn is_owned(operator: &Operator, name: &str) -> bool {
    let mut crds = operator.crds.iter();
    crds.any(|crd| crd.is_owned && crd.name.text() == name)
}

/// `problem` is the rest of a clause that starts with "which".
fn describe_conversion(crd: Node, problem: &str) -> Draft {
    let name = crd.text();
    Draft::new(
        crd,
        format!("OLM v1 refuses a webhook that converts `{name}`, which {problem}"),
        "convert only owned CRDs, and list each under one webhook",
    )
    .cause(&Cause::new("webhook-conversion"))
    .parts([name])
}
