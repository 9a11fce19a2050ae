use super::missing_csv;
use crate::kube::KindlessObject;
use crate::olm::csv_schema::{Flaw, Mismatch};
use crate::rules::prelude::*;
use crate::yaml::{File, Kind, Problem, is_manifest_name};

pub const RULE: Rule = Rule {
    id: "manifest-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "A file cannot be read as OLM would read it",
    doc: "\
The rule reports these:

- A YAML or JSON file that does not parse, or that is past one of olmscan's limits. A stray file in
  `metadata/` is only a warning.
- An object that has no `kind`.
- A bundle that has no CSV. If the CSV's file is there and holds no object, the finding names the
  file and says what it holds.
- A field of the CSV that has the wrong type. OLM reads YAML 1.1, in which an unquoted `yes`, `on`
  or `1.10` is not a string.

A file of a bundle that holds no Kubernetes object is ignored, unless its name ends in `.yaml`,
`.yml` or `.json`.",
    sources: &[
        "operator-framework/operator-registry pkg/registry/parse.go addManifests addMetadata",
        "operator-framework/operator-registry pkg/configmap/configmap.go loadBundle",
    ],
    requires: &[],
    check: Check::Files(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let input = cx.operator.input;
    for file in input.broken_files() {
        if let Some(problem) = file.problem() {
            let draft = describe_broken(file, problem);
            if is_unread_metadata(cx.operator, file) {
                out.report(draft.severity(Warning).effect("opm ignores the file"));
            } else {
                out.report(draft);
            }
        }
    }
    for file in &input.manifests {
        if is_manifest_name(file.name()) {
            for object in file.documents().filter_map(KindlessObject::read) {
                out.report(describe_kindless(file, &object));
            }
        }
    }
    // A broken file may be the CSV.
    if cx.operator.lacks_csv() && input.broken_files().next().is_none() {
        out.report(missing_csv::describe(input));
    }
    for mismatch in cx.mismatches() {
        if let Flaw::WrongType(expected) = mismatch.flaw {
            out.report(describe_wrong_type(mismatch, expected));
        }
    }
}

/// Whether it lies in `metadata/`, and is by its name none of the files that opm reads there.
fn is_unread_metadata(operator: &Operator, file: &File) -> bool {
    let Some(bundle) = operator.bundle() else {
        return false;
    };
    let mut metadata = bundle.files.metadata.iter();
    let name = file.name().to_ascii_lowercase();
    metadata.any(|other| other.path == file.path)
        && bundle.annotations.exists()
        && !["annotation", "dependenc", "propert"]
            .iter()
            .any(|stem| name.contains(stem))
}

fn describe_broken(file: &File, problem: &Problem) -> Draft {
    Draft::new(
        file.span(problem.offset, problem.offset + 1),
        format!("`{}` cannot be read: {}", file.name(), problem.cause),
        "correct the file",
    )
    .about(file.name())
    .parts([file.problem_line()])
    .effect("OLM's tools refuse the bundle, or leave the file out")
}

fn describe_kindless(file: &File, object: &KindlessObject) -> Draft {
    Draft::new(
        object.api_version,
        format!("an object in `{}` has no `kind`", file.name()),
        "add the object's `kind`",
    )
    .about(file.name())
    .parts([object.name])
    .effect("the object is not installed")
}

fn describe_wrong_type(mismatch: &Mismatch, expected: Kind) -> Draft {
    let value = mismatch.node;
    let message = format!(
        "`{}` must be {}, and is {}",
        mismatch.field,
        expected.describe(),
        value.kind().describe()
    );
    let draft = match (expected, value.kind()) {
        (Kind::String, Kind::Bool | Kind::Number) => {
            Draft::new(value, message, "quote the value").yaml(scalar(value.text()))
        }
        (Kind::Bool | Kind::Number, Kind::String) => {
            Draft::new(value, message, "write the value without quotes")
        }
        _ => {
            let help = format!("make the value {}", expected.describe());
            Draft::new(value, message, help)
        }
    };
    draft
        .about(mismatch.field)
        .parts([value.span().line_text().trim()])
        .effect("OLM cannot unmarshal the CSV, and the install fails")
}
