use super::refusal;
use crate::olm::shape::{Field, Shape};
use crate::rules::prelude::*;
use crate::yaml::Kind;

pub const RULE: Rule = Rule {
    id: "catalog-invalid",
    severity: Error,
    summary: "A catalog's file or object cannot be read",
    doc: "\
Every file in a catalog must be YAML or JSON, unless `.indexignore` leaves it out. Every object needs a `schema`, and
the fields of the four known schemas must have their types. Keys match in any case, so two may not differ in case
alone.",
    requires: &[],
    check: Check::Package(check),
};

const fn text(name: &'static str) -> Field {
    Field::optional(name, Shape::Text)
}

const PROPERTIES: Field = Field::optional("properties", Shape::List(&Shape::Map(&[text("type")])));
const META: Shape = Shape::Map(&[
    Field::required("schema", Shape::Text),
    text("name"),
    text("package"),
]);
const ENTRY: Shape = Shape::Map(&[
    text("name"),
    text("replaces"),
    text("skipRange"),
    Field::optional("skips", Shape::List(&Shape::Text)),
]);
const PACKAGE: Shape = Shape::Map(&[
    text("defaultChannel"),
    text("description"),
    Field::optional("icon", Shape::Map(&[text("base64data"), text("mediatype")])),
    PROPERTIES,
]);
const CHANNEL: Shape = Shape::Map(&[Field::optional("entries", Shape::List(&ENTRY)), PROPERTIES]);
const BUNDLE: Shape = Shape::Map(&[
    text("image"),
    Field::optional(
        "relatedImages",
        Shape::List(&Shape::Map(&[text("name"), text("image")])),
    ),
    PROPERTIES,
]);
const DEPRECATION: Shape = Shape::Map(&[
    Field::optional("reference", Shape::Map(&[text("schema"), text("name")])),
    text("message"),
]);
const DEPRECATIONS: Shape = Shape::Map(&[Field::optional("entries", Shape::List(&DEPRECATION))]);

fn check(package: &Package, out: &mut Verdict) {
    super::each(package, out, |catalog, found| {
        for (file, problem) in catalog
            .input
            .files
            .iter()
            .filter_map(|file| Some((file, file.problem()?)))
        {
            let message = format!("`{}` cannot be read: {}", file.name(), problem.cause);
            let draft = Draft::new(
                file.span(problem.offset, problem.offset + 1),
                message,
                "correct it, or list it in `.indexignore`",
            );
            found.push(
                draft
                    .about(file.name())
                    .parts([file.problem_line()])
                    .effect(super::REFUSED),
            );
        }
        for &object in &catalog.objects {
            if object.kind() != Kind::Map {
                found.push(refusal(
                    Cause::of(
                        "catalog-holds-no-object",
                        &[object.file.name(), object.kind().key()],
                    ),
                    object,
                    format!(
                        "`{}` holds {} in place of an object",
                        object.file.name(),
                        object.kind().describe()
                    ),
                    "remove the file, or list it in `.indexignore`",
                ));
                continue;
            }
            let own = match object.get("schema").text() {
                "olm.package" => Some(PACKAGE),
                "olm.channel" => Some(CHANNEL),
                "olm.bundle" => Some(BUNDLE),
                "olm.deprecations" => Some(DEPRECATIONS),
                _ => None,
            };
            let faults = [META]
                .into_iter()
                .chain(own)
                .flat_map(|shape| shape.faults(object.file.name(), object));
            found.extend(
                faults.map(|fault| refusal(fault.cause, fault.at, fault.problem, fault.cure)),
            );
            let twins = object
                .entries()
                .unique_by(|(key, _)| *key)
                .duplicates_by(|(key, _)| key.to_lowercase());
            found.extend(twins.map(|(key, value)| {
                refusal(
                    Cause::of("catalog-key-case-twin", &[key]),
                    value,
                    format!("the key `{key}` differs from another only in case"),
                    "remove one",
                )
            }));
        }
    });
}
