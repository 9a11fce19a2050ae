use super::{Repeat, check_each, refusal};
use crate::kube::names;
use crate::olm::catalog::{Catalog, CatalogObject, PackageObject, Schema};
use crate::rules::prelude::*;
use crate::text::decode_base64;

pub const RULE: Rule = Rule {
    id: "catalog-package-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "A catalog's package is missing, repeated, misnamed or has no default channel",
    doc: "\
A catalog declares each package in exactly one `olm.package`. The package's name must be a DNS
label, and its icon must be base64. The package needs at least one channel, and its
`defaultChannel` must name one of its channels. Every channel, bundle and deprecation must name a
package that the catalog declares.",
    sources: &[
        "operator-framework/operator-registry alpha/declcfg/declcfg_to_model.go ConvertToModel",
        "operator-framework/operator-registry alpha/model/model.go Package.Validate",
    ],
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    check_each(package, out, check_catalog);
}

fn check_catalog(catalog: &Catalog, out: &mut Verdict) {
    if catalog.name.is_empty() {
        report_objects_without_package(catalog, out);
        return;
    }
    let Some(declaration) = catalog.packages().next() else {
        report_undeclared(catalog, out);
        return;
    };
    check_repeats(catalog, out);
    check_name(catalog.name, declaration, out);
    check_icon(catalog.name, declaration, out);
    // The channels may be in a file that cannot be read, which `catalog-invalid` reports.
    if catalog.is_complete() {
        check_default_channel(catalog, declaration, out);
    }
}

/// Objects of other schemas need not belong to a package.
fn objects_that_need_a_package<'a>(
    catalog: &Catalog<'a>,
) -> impl Iterator<Item = CatalogObject<'a>> {
    Schema::ALL
        .into_iter()
        .flat_map(|schema| catalog.objects_of(schema))
}

fn report_objects_without_package(catalog: &Catalog, out: &mut Verdict) {
    for object in objects_that_need_a_package(catalog) {
        let schema = object.schema();
        out.report(refusal(
            Cause::of("object-without-package", &[schema.text()]),
            schema,
            format!("an `{}` names no package", schema.text()),
            "name its package",
        ));
    }
}

fn report_undeclared(catalog: &Catalog, out: &mut Verdict) {
    // The declaration may be in a file that cannot be read, which `catalog-invalid` reports.
    if !catalog.is_complete() {
        return;
    }
    let Some(object) = objects_that_need_a_package(catalog).next() else {
        return;
    };
    let name = catalog.name;
    out.report(refusal(
        Cause::of("package-undeclared", &[name]),
        object.package(),
        format!("the catalog has no package `{name}`"),
        "add its `olm.package`, or correct the name",
    ));
}

fn check_repeats(catalog: &Catalog, out: &mut Verdict) {
    let name = catalog.name;
    for repeat in Repeat::all_in(catalog.packages().map(PackageObject::name)) {
        out.report(repeat.refusal(
            Cause::of("package-repeated", &[name]),
            format!("the package `{name}` is declared twice"),
            "remove one of the two declarations",
        ));
    }
}

fn check_name(name: &str, declaration: PackageObject, out: &mut Verdict) {
    if !names::is_dns_label(name) {
        out.report(refusal(
            Cause::of("package-name-malformed", &[name]),
            declaration.name(),
            format!("the package's name `{name}` is not a DNS label"),
            "use lower-case letters, digits and `-`",
        ));
    }
}

fn check_icon(name: &str, declaration: PackageObject, out: &mut Verdict) {
    let icon = declaration.icon_data();
    if decode_base64(icon.text()).is_none() {
        out.report(refusal(
            Cause::of("package-icon-malformed", &[name]),
            icon,
            format!("the icon of `{name}` is not base64"),
            "encode the icon again, or remove it",
        ));
    }
}

fn check_default_channel(catalog: &Catalog, declaration: PackageObject, out: &mut Verdict) {
    let name = catalog.name;
    let channels = catalog
        .channels()
        .map(|channel| channel.name().text())
        .collect_vec();
    let default = declaration.default_channel();
    if channels.is_empty() {
        out.report(refusal(
            Cause::of("package-without-channels", &[name]),
            declaration.name(),
            format!("the package `{name}` has no channels"),
            "add an `olm.channel`",
        ));
    } else if default.text().is_empty() {
        out.report(refusal(
            Cause::of("package-without-default", &[name]),
            declaration.name(),
            format!("the package `{name}` has no `defaultChannel`"),
            format!("name one of {}", quoted_list(&channels)),
        ));
    } else if !channels.contains(&default.text()) {
        out.report(refusal(
            Cause::of("package-default-unknown", &[default.text()]),
            default,
            format!("the default channel `{}` does not exist", default.text()),
            format!("name one of {}", quoted_list(&channels)),
        ));
    }
}
