use super::{REFUSED, check_each, refusal, refusal_for};
use crate::olm::catalog::{Catalog, CatalogObject};
use crate::rules::prelude::*;
use crate::yaml::{File, Kind};

pub const RULE: Rule = Rule {
    id: "catalog-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "A catalog's file or object cannot be read",
    doc: "\
Every file in a catalog must be YAML or JSON, unless `.indexignore` leaves it out. Every object
needs a `schema`. In an `olm.package`, `olm.channel`, `olm.bundle` or `olm.deprecations`, each
field must have the type that opm expects. opm ignores the case of keys, so an object cannot have
two keys that differ only in case.",
    sources: &[
        "operator-framework/operator-registry alpha/declcfg/load.go WalkMetasReader",
        "operator-framework/operator-registry alpha/declcfg/declcfg.go extractUniqueMetaKeys",
    ],
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    check_each(package, out, check_catalog);
}

fn check_catalog(catalog: &Catalog, out: &mut Verdict) {
    for file in &catalog.input.files {
        check_syntax(file, out);
    }
    for &object in &catalog.objects {
        if object.kind() != Kind::Map {
            out.report(not_an_object(object));
            continue;
        }
        for fault in CatalogObject::new(object).shape_faults() {
            out.report(refusal_for(fault));
        }
        check_key_case(object, out);
    }
}

fn check_syntax(file: &File, out: &mut Verdict) {
    let Some(problem) = file.problem() else {
        return;
    };
    let at = file.span(problem.offset, problem.offset + 1);
    let message = format!("`{}` cannot be read: {}", file.name(), problem.cause);
    out.report(
        Draft::new(
            at,
            message,
            "correct the file, or list it in `.indexignore`",
        )
        .about(file.name())
        .parts([file.problem_line()])
        .effect(REFUSED),
    );
}

fn not_an_object(value: Node) -> Draft {
    let file_name = value.file.name();
    let kind = value.kind();
    refusal(
        Cause::of("catalog-holds-no-object", &[file_name, kind.key()]),
        value,
        format!(
            "`{file_name}` holds {} in place of an object",
            kind.describe()
        ),
        "remove the file, or list it in `.indexignore`",
    )
}

fn check_key_case(object: Node, out: &mut Verdict) {
    let distinct_keys = object.entries().unique_by(|(key, _)| *key);
    for (key, value) in distinct_keys.duplicates_by(|(key, _)| key.to_lowercase()) {
        out.report(refusal(
            Cause::of("catalog-key-case-twin", &[key]),
            value,
            format!("the key `{key}` differs from another only in case"),
            "remove one of the two keys",
        ));
    }
}
