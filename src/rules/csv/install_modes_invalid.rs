use crate::olm::Mode;
use crate::rules::prelude::*;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "install-modes-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "The CSV's list of install modes cannot work as it is written",
    doc: "\
It is an error when the CSV supports no mode, or lists a mode twice. It is also an error when a CSV
with a conversion webhook supports any mode but AllNamespaces.

A supported mode that OLM does not know is a warning, or an error if no known mode is supported.",
    sources: &[
        "operator-framework/api pkg/operators/v1alpha1/clusterserviceversion.go NewInstallModeSet",
        "operator-framework/operator-lifecycle-manager pkg/controller/install/webhook.go createOrUpdateConversionWebhook",
    ],
    requires: &[],
    check: Check::Listing(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let names = bundle.csv.mode_claims().map(|claim| claim.name);
    for repeat in names.duplicates_by(|name| name.text()) {
        out.report(describe_repeat(repeat));
    }

    let unknown = unknown_supported_modes(bundle);
    let supports_none = bundle.modes.is_empty();
    for &name in &unknown {
        let severity = if supports_none { Error } else { Warning };
        out.report(describe_unknown(name).severity(severity));
    }

    // A misspelt mode or a field of the wrong type is the cause, and is reported by itself.
    let list = bundle.csv.install_modes();
    if supports_none && unknown.is_empty() && !cx.is_mistyped(list) {
        let draft = Draft::new(
            list,
            "no install mode is supported",
            "support at least one mode",
        );
        out.report(draft.effect("the CSV fails: UnsupportedOperatorGroup"));
    }

    if let Some(crd) = bundle.csv.converted_crds().next()
        && !cx.operator.namespaced_modes().is_empty()
    {
        out.report(describe_conversion(bundle, crd));
    }
}

fn unknown_supported_modes<'a>(bundle: &Bundle<'a>) -> Vec<Node<'a>> {
    let claims = bundle.csv.mode_claims();
    claims
        .filter(|claim| claim.supported.is_true() && Mode::named(claim.name.text()).is_none())
        .map(|claim| claim.name)
        .collect()
}

fn describe_repeat(name: Node) -> Draft {
    Draft::new(
        name,
        format!("the install mode {} is listed twice", name.text()),
        "remove one of the two entries",
    )
    .about(name.text())
    .parts(["repeated"])
    .effect("the CSV fails: InvalidInstallModes")
}

fn describe_unknown(name: Node) -> Draft {
    let help = match closest(name.text(), Mode::EVERY.map(Mode::name)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "remove the entry".to_owned(),
    };
    let message = format!("`{}` is not an install mode", name.text());
    Draft::new(name, message, help)
        .about(name.text())
        .parts(["unknown"])
}

fn describe_conversion(bundle: &Bundle, crd: Node) -> Draft {
    Draft::new(
        bundle.csv.install_modes(),
        "a conversion webhook needs AllNamespaces to be the only mode",
        "support only AllNamespaces",
    )
    .related(crd, "converted by a webhook")
    .modes(bundle.modes.clone())
    .about("conversion")
    .effect("OLM fails the install")
}
