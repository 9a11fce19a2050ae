use crate::olm::BundleAnnotation;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "package-name-mismatch",
    severity: Error,
    summary: "The package annotation, the CSV's name and the folder disagree",
    doc: "\
The pipelines want one name in three places: the bundle's package annotation, the start of the
CSV's name, and the package's folder.

It is an error when a bundle's annotation differs both from the folder and from the annotation of
the version before. It is also an error when the three names differ in a package's only bundle.
In a package with more bundles, any other difference is a note, since a published name cannot
change.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let annotation = package_annotation(bundle);
    let Some(package) = annotation.non_empty() else {
        return;
    };
    let Some(folder) = cx.package.folder else {
        out.skip("the bundle is not in a package's folder");
        return;
    };
    if package != folder.name {
        if let Some(previous) = cx.earlier_versions().find_map(Operator::bundle)
            && previous.package != package
        {
            out.report(left_package(annotation, previous));
            return;
        }
        let message = format!(
            "the package is `{package}`, but its folder is `{}`",
            folder.name
        );
        out.report(disagreement(cx, annotation, message).cause(&Cause::new("package-off-folder")));
    }
    let prefix = bundle.name_prefix();
    if package != prefix {
        let message =
            format!("the package is `{package}`, but the CSV's name starts with `{prefix}`");
        let cause = Cause::new("package-off-csv-name");
        out.report(disagreement(cx, annotation, message).cause(&cause));
    }
}

fn package_annotation<'a>(bundle: &Bundle<'a>) -> Node<'a> {
    bundle.annotation(BundleAnnotation::Package)
}

fn left_package(annotation: Node, previous: &Bundle) -> Draft {
    let message = format!(
        "the package is `{}`, but in the version before it was `{}`",
        annotation.text(),
        previous.package
    );
    Draft::new(annotation, message, "keep the package's name")
        .related(package_annotation(previous), "the version before")
        .effect("no install upgrades to this bundle")
}

fn disagreement(cx: &Context, annotation: Node, message: String) -> Draft {
    let is_published = cx.lineage().operators.len() > 1;
    let severity = if is_published { Note } else { Error };
    let help = "use one name for the package, its folder and the start of the CSV's name";
    Draft::new(annotation, message, help).severity(severity)
}
