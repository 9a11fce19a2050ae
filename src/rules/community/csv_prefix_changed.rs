use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "csv-prefix-changed",
    severity: Warning,
    summary: "The CSV's name starts differently from the one before",
    doc: "\
The community pipeline wants one prefix for all of a package's CSVs. OLM itself follows the rename.",
    check: Check::Bundle(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let previous = cx
        .lineage
        .before(cx.bundle)
        .next()
        .filter(|_| !cx.package.uses_fbc());
    if let Some(previous) =
        previous.filter(|previous| previous.name_prefix() != cx.bundle.name_prefix())
    {
        let message = format!(
            "the name starts with `{}`, and started with `{}`",
            cx.bundle.name_prefix(),
            previous.name_prefix()
        );
        out.report(
            Draft::new(cx.bundle.name_node, message, "keep the prefix")
                .related(previous.name_node, "the version before"),
        );
    }
}
