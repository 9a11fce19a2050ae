use crate::olm::BundleAnnotation;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "package-name-mismatch",
    class: Class::Policy,
    severity: Error,
    summary: "The package annotation, the CSV's name and the folder disagree",
    doc: "\
The pipelines want one name in three places: the bundle's package annotation, the start of the
CSV's name, and the package's folder. They refuse a package's first bundle when these differ. In a
later bundle a difference is a note, since a published name cannot change.

A bundle whose annotation differs both from the folder and from the version before has left its
package. That is a fault, and a warning in a sweep.",
    sources: &[
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/common/bundle.py check_operator_name",
    ],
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
        .class(Class::Fault)
        .severity(Warning)
        .refused_by(Gate::Validators)
        .effect("no install upgrades to this bundle")
}

fn disagreement(cx: &Context, annotation: Node, message: String) -> Draft {
    let is_published = cx.earlier_versions().next().is_some();
    let severity = if is_published { Note } else { Error };
    let help = "use one name for the package, its folder and the start of the CSV's name";
    Draft::new(annotation, message, help).severity(severity)
}
