use crate::olm::csv_schema::Flaw;
use crate::rules::prelude::*;
use crate::yaml::{Kind, is_manifest_name};

pub const RULE: Rule = Rule {
    id: "manifest-invalid",
    severity: Error,
    summary: "A file cannot be read as OLM would read it",
    doc: "\
Reported are a YAML or JSON file that does not parse or is past a limit, an object with no `kind`, a CSV field of the
wrong type, and a bundle with no CSV. Mind that OLM reads YAML 1.1: an unquoted `yes`, `on` or `1.10` is not a string.

Files with other endings that hold no Kubernetes object are strays, and are stepped over.",
    requires: &[],
    check: Check::Files(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let input = cx.operator.input;
    for (file, problem) in input
        .broken_files()
        .filter_map(|file| Some((file, file.problem()?)))
    {
        let message = format!("`{}` cannot be read: {}", file.name(), problem.cause);
        let draft = Draft::new(
            file.span(problem.offset, problem.offset + 1),
            message,
            "correct the file",
        );
        out.report(
            draft
                .about(file.name())
                .parts([file.problem_line()])
                .effect("OLM's tools refuse the bundle, or leave the file out"),
        );
    }
    for file in input
        .manifests
        .iter()
        .filter(|file| is_manifest_name(file.name()))
    {
        let is_kindless = |root: &Node| {
            root.get("kind").text().is_empty()
                && root.get("apiVersion").exists()
                && root.get("metadata").exists()
        };
        for root in file.documents().filter(is_kindless) {
            let draft = Draft::new(
                root.get("apiVersion"),
                format!("an object in `{}` has no `kind`", file.name()),
                "add its `kind`",
            );
            out.report(
                draft
                    .about(file.name())
                    .parts([root.at("metadata.name").text()])
                    .effect("the object is not installed"),
            );
        }
    }
    if cx.operator.lacks_csv() && input.broken_files().next().is_none() {
        let draft = Draft::new(
            input.whole.start(),
            "the bundle has no ClusterServiceVersion",
            "put the CSV in `manifests/`",
        );
        out.report(draft.effect("no csv in bundle"));
    }
    for wrong in cx.mismatches() {
        let Flaw::WrongType(expected) = wrong.flaw else {
            continue;
        };
        let message = format!(
            "`{}` must be {}, and is {}",
            wrong.field,
            expected.describe(),
            wrong.node.kind().describe()
        );
        let draft = match (expected, wrong.node.kind()) {
            (Kind::String, Kind::Bool | Kind::Number) => {
                Draft::new(wrong.node, message, "quote it").yaml(scalar(wrong.node.text()))
            }
            (Kind::Bool | Kind::Number, Kind::String) => {
                Draft::new(wrong.node, message, "write the value without quotes")
            }
            _ => Draft::new(
                wrong.node,
                message,
                format!("make it {}", expected.describe()),
            ),
        };
        out.report(
            draft
                .about(wrong.field)
                .parts([wrong.node.span().line_text().trim()])
                .effect("OLM cannot unmarshal the CSV, and the install fails"),
        );
    }
}
