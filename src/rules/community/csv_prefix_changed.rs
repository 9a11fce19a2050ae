use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "csv-prefix-changed",
    severity: Warning,
    summary: "The CSV's name starts differently from the one before",
    doc: "\
The community pipeline wants one prefix for all of a package's CSVs. OLM itself follows the rename.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let previous = cx
        .earlier_versions()
        .find_map(Operator::bundle)
        .filter(|_| !cx.package.uses_fbc());
    if let Some(previous) =
        previous.filter(|previous| previous.name_prefix() != bundle.name_prefix())
    {
        let message = format!(
            "the name starts with `{}`, and started with `{}`",
            bundle.name_prefix(),
            previous.name_prefix()
        );
        out.report(
            Draft::new(bundle.name_node, message, "keep the prefix")
                .related(previous.name_node, "the version before"),
        );
    }
}
