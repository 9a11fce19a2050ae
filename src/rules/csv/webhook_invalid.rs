use crate::olm::webhook_faults::{self, Refuser, WebhookFault};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "webhook-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "OLM v0 or the API server would refuse one of the CSV's webhooks",
    doc: "\
| Who | Requires |
| --- | --- |
| The CSV's own schema | `sideEffects`, `admissionReviewVersions`, a known `type`, and a \
`containerPort` that is a port |
| OLM | a `generateName` that no other webhook of any type has; no rule on every group, on \
`operators.coreos.com`, or on all of `admissionregistration.k8s.io` |
| OLM, of a conversion webhook | at least one CRD, and only owned ones |
| The API server | a known review version, and a path that starts with a slash |
| The API server, of an admission webhook | a name of three parts or more; `sideEffects` of `None` \
     or `NoneOnDryRun`; known operations and policies; a timeout of 1 to 30 seconds |

One finding names all the webhooks that have the same fault.",
    sources: &[
        "operator-framework/api crds/operators.coreos.com_clusterserviceversions.yaml",
        "operator-framework/operator-lifecycle-manager pkg/controller/operators/olm/operator.go transitionCSVState",
        "operator-framework/operator-lifecycle-manager pkg/controller/install/webhook.go ValidWebhookRules createOrUpdateConversionWebhook",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for found in webhook_faults::of(&bundle.csv) {
        // That is for `manifest-invalid` to report.
        if !cx.is_mistyped(found.fault.at) {
            out.report(describe(found).modes(bundle.modes.clone()));
        }
    }
}

fn describe(found: WebhookFault) -> Draft {
    let name = found.webhook.name().text();
    let fault = found.fault;
    let effect = match found.refuser {
        Refuser::CsvSchema => "the API server refuses the CSV, and the InstallPlan fails",
        Refuser::Olm => "OLM fails the CSV",
        Refuser::Admission => {
            "the API server refuses the webhook's configuration, and the CSV fails"
        }
    };
    let message = format!("the webhook `{name}` {}", fault.problem);
    Draft::new(fault.at, message, fault.cure)
        .about(name)
        .cause(&fault.cause)
        .kin(fault.problem, name)
        .effect(effect)
}
