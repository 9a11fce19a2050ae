use crate::olm::Mode;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "v1-install-mode",
    class: Class::Fault,
    severity: Error,
    summary: "OLM v1 cannot install the bundle in any of its modes",
    doc: "\
By default, OLM v1 installs a bundle only in AllNamespaces mode. OwnNamespace and SingleNamespace
work only with its alpha feature gate `SingleOwnNamespaceInstallSupport`. MultiNamespace never
works.",
    sources: &[
        "operator-framework/operator-controller internal/operator-controller/applier/provider.go RegistryV1ManifestProvider.Get",
    ],
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if bundle.supports(Mode::All) {
        return;
    }
    let works_with_gate = bundle.supports(Mode::Own) || bundle.supports(Mode::Single);
    let effect = if works_with_gate {
        "the install is refused, unless the cluster has the alpha feature gate \
         `SingleOwnNamespaceInstallSupport` on"
    } else {
        "the install is refused"
    };
    let draft = Draft::new(
        bundle.csv.install_modes(),
        "OLM v1 needs AllNamespaces",
        "support AllNamespaces",
    );
    out.report(draft.effect(effect));
}
