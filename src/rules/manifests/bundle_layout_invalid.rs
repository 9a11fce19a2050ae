use crate::olm::{CSV_KIND, Form};
use crate::rules::prelude::*;
use crate::yaml::is_manifest_name;

pub const RULE: Rule = Rule {
    id: "bundle-layout-invalid",
    severity: Error,
    summary: "The bundle's folders are not as OLM's tools expect",
    doc: "\
`manifests/` must be flat and hold one CSV, with `metadata/` beside it.

A second CSV is an error, since which one counts depends on the file names. `opm` steps over a folder or a
YAML file that holds no object, where `operator-sdk` refuses the bundle, so those are warnings. A dot file is a note.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let input = cx.operator.input;
    if bundle.files.form == Form::Flat {
        let draft = Draft::new(
            input.whole.start(),
            "the bundle has no `manifests/` folder",
            "move the CSV and its CRDs into `manifests/`",
        );
        return out.report(
            draft
                .severity(Warning)
                .effect("it cannot be built into a bundle image"),
        );
    }
    if bundle.files.form != Form::Bundle {
        return;
    }
    for second in cx
        .operator
        .objects
        .iter()
        .filter(|object| object.kind == CSV_KIND)
    {
        let draft = Draft::new(
            second.node.get("kind"),
            format!("the bundle has a second CSV, `{}`", second.name),
            "remove one",
        );
        out.report(
            draft
                .related(bundle.csv.root.get("kind"), "this one counts")
                .about(second.name),
        );
    }
    let is_object = |root: Node| root.get("kind").exists() || root.get("apiVersion").exists();
    let empty = input.manifests.iter().filter(|file| {
        is_manifest_name(file.name())
            && file.problem().is_none()
            && !file.documents().any(is_object)
    });
    let strays = bundle
        .files
        .strays
        .iter()
        .map(|name| (input.whole.start(), name.as_str()));
    for (at, name) in strays.chain(empty.map(|file| (file.start(), file.name()))) {
        let draft = Draft::new(
            at,
            format!("`manifests/{name}` is not a Kubernetes object"),
            "remove it",
        );
        out.report(
            draft
                .about(name)
                .severity(if name.starts_with('.') { Note } else { Warning })
                .effect("opm steps over it, and operator-sdk refuses the bundle"),
        );
    }
}
