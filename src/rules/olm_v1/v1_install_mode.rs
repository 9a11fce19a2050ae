use crate::olm::Mode;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "v1-install-mode",
    severity: Error,
    summary: "OLM v1 cannot install the bundle in any of its modes",
    doc: "\
OLM v1 installs only for AllNamespaces. OwnNamespace and SingleNamespace need its alpha gate
`SingleOwnNamespaceInstallSupport`, and MultiNamespace never works.",
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if !bundle.supports(Mode::All) {
        let is_gated = bundle.supports(Mode::Own) || bundle.supports(Mode::Single);
        let effect = if is_gated {
            "the install is refused, unless the cluster has the alpha gate on"
        } else {
            "the install is refused"
        };
        out.report(
            Draft::new(
                bundle.csv.install_modes(),
                "OLM v1 needs AllNamespaces",
                "support AllNamespaces",
            )
            .effect(effect),
        );
    }
}
