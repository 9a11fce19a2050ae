use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "package-name-mismatch",
    severity: Error,
    summary: "The package annotation, the CSV's name and the folder disagree",
    doc: "\
A bundle that leaves the package of all earlier ones is an error, as is a first bundle whose three names differ. Where
earlier bundles already disagree in the same way, it is a note, since a published name cannot change.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let node = bundle.bundle_annotation("package.v1");
    let Some((folder, package)) = cx.package.folder.zip(node.non_empty()) else {
        return;
    };
    let previous = cx.earlier_versions().find_map(Operator::bundle);
    if let Some(previous) =
        previous.filter(|previous| previous.package != package && package != folder.name)
    {
        let draft = Draft::new(
            node,
            format!("the package is `{package}`, and was `{}`", previous.package),
            "keep the package's name",
        );
        return out.report(
            draft
                .related(
                    previous.bundle_annotation("package.v1"),
                    "the version before",
                )
                .effect("no install upgrades to this bundle"),
        );
    }
    for (cause, other, what) in [
        (
            Cause::new("package-off-folder"),
            folder.name.as_str(),
            "its folder is",
        ),
        (
            Cause::new("package-off-csv-name"),
            bundle.name_prefix(),
            "the CSV's name starts with",
        ),
    ] {
        if other != package {
            let draft = Draft::new(
                node,
                format!("the package is `{package}`, but {what} `{other}`"),
                "use one name for all three",
            );
            let is_published = cx.lineage().operators.len() > 1;
            out.report(
                draft
                    .cause(&cause)
                    .severity(if is_published { Note } else { Error }),
            );
        }
    }
}
