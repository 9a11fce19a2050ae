use crate::olm::Mode;
use crate::rules::prelude::*;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "install-modes-invalid",
    severity: Error,
    summary: "No install mode can work as listed",
    doc: "\
Reported are no supported mode, a mode that is listed twice, an unknown mode, and a conversion webhook in a bundle
that supports anything but AllNamespaces alone.",
    requires: &[],
    check: Check::Listing(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let list = bundle.csv.install_modes();
    for second in list
        .items()
        .map(|entry| entry.get("type"))
        .duplicates_by(|name| name.text())
    {
        let draft = Draft::new(
            second,
            format!("the install mode {} is listed twice", second.text()),
            "remove one",
        );
        out.report(
            draft
                .about(second.text())
                .effect("the CSV fails: InvalidInstallModes"),
        );
    }
    let unknown = list
        .items()
        .filter(|entry| entry.get("supported").is_true())
        .map(|entry| entry.get("type"))
        .filter(|name| Mode::named(name.text()).is_none());
    for name in unknown.clone() {
        let help = closest(name.text(), Mode::EVERY.map(Mode::name))
            .map_or("remove it".into(), |meant| {
                format!("did you mean `{meant}`?")
            });
        let draft = Draft::new(
            name,
            format!("`{}` is not an install mode", name.text()),
            help,
        )
        .about(name.text());
        out.report(draft.severity(if bundle.modes.is_empty() {
            Error
        } else {
            Warning
        }));
    }
    if bundle.modes.is_empty() && unknown.count() == 0 && !cx.is_mistyped(list) {
        out.report(
            Draft::new(list, "no install mode is supported", "support at least one")
                .effect("the CSV fails: UnsupportedOperatorGroup"),
        );
    }
    let converted = bundle
        .csv
        .spec("webhookdefinitions")
        .items()
        .find_map(|webhook| webhook.get("conversionCRDs").items().next());
    if let Some(crd) = converted.filter(|_| !cx.operator.namespaced_modes().is_empty()) {
        let draft = Draft::new(
            list,
            "a conversion webhook needs AllNamespaces to be the only mode",
            "support only AllNamespaces",
        );
        out.report(
            draft
                .related(crd, "converted by a webhook")
                .modes(bundle.modes.clone())
                .about("conversion")
                .effect("OLM fails the install"),
        );
    }
}
