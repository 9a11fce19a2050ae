use crate::kube::Object;
use crate::olm::{CSV_KIND, Form};
use crate::operator::Input;
use crate::rules::prelude::*;
use crate::text::Span;
use crate::yaml::is_manifest_name;

pub const RULE: Rule = Rule {
    id: "bundle-layout-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "The bundle's folders are not as OLM's tools expect",
    doc: "\
A bundle's objects belong in `manifests/`, which must hold exactly one CSV and no folders.

| Case | Severity |
| --- | --- |
| A second CSV; which of the two counts depends on the files' names | error |
| No `manifests/` folder, so that no bundle image can be built | warning |
| A folder in `manifests/` | warning |
| A YAML or JSON file there that holds no object | policy |
| A file or folder in `manifests/` whose name starts with a dot | note |

`opm` ignores an entry of `manifests/` that is not an object, but `operator-sdk` refuses the
bundle.",
    sources: &[
        "operator-framework/operator-registry pkg/configmap/configmap_writer.go Populate",
        "operator-framework/api pkg/manifests/bundleloader.go loadBundle",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let input = cx.operator.input;
    match bundle.files.form {
        Form::Flat => out.report(describe_flat(input)),
        Form::Bundle => {
            check_one_csv(cx.operator, bundle, out);
            check_only_objects(input, bundle, out);
        }
        // These have no folders.
        Form::LoneCsv | Form::Embedded | Form::Listing | Form::Loose => {}
    }
}

fn describe_flat(input: &Input) -> Draft {
    Draft::new(
        input.whole.start(),
        "the bundle has no `manifests/` folder",
        "move the CSV and its CRDs into `manifests/`",
    )
    .severity(Warning)
    .effect("no bundle image can be built from the folder")
}

fn check_one_csv(operator: &Operator, bundle: &Bundle, out: &mut Verdict) {
    // The CSV that counts is not among the operator's objects.
    for object in &operator.objects {
        if object.kind != CSV_KIND {
            continue;
        }
        let draft = Draft::new(
            object.kind_node(),
            format!("the bundle has a second CSV, `{}`", object.name),
            "keep only one CSV",
        )
        .related(bundle.csv.kind_node(), "this one counts");
        out.report(draft.about(object.name));
    }
}

fn check_only_objects(input: &Input, bundle: &Bundle, out: &mut Verdict) {
    for name in &bundle.files.strays {
        let draft = describe_non_object(input.whole.start(), name);
        // A stray is a folder or a dot file.
        if name.starts_with('.') {
            out.report(draft);
        } else {
            let effect = "OLM's job cannot unpack a bundle image that has this folder";
            out.report(draft.class(Class::Fault).effect(effect));
        }
    }
    for file in &input.manifests {
        // A file that cannot be parsed is for `manifest-invalid` to report.
        if is_manifest_name(file.name()) && file.problem().is_none() && !Object::is_any_in(file) {
            out.report(describe_non_object(file.start(), file.name()));
        }
    }
}

fn describe_non_object(at: Span, name: &str) -> Draft {
    let draft = Draft::new(
        at,
        format!("`manifests/{name}` is not a Kubernetes object"),
        "remove it from `manifests/`",
    )
    .about(name)
    .effect("opm ignores it, and operator-sdk refuses the bundle");
    if name.starts_with('.') {
        draft.class(Class::Policy).severity(Note)
    } else {
        only_sdk_refuses(draft)
    }
}
