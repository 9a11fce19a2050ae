use super::{refusal, repeats};
use crate::kube::names;
use crate::rules::prelude::*;
use crate::text::decode_base64;

pub const RULE: Rule = Rule {
    id: "catalog-package-invalid",
    severity: Error,
    summary: "A catalog's package is missing, repeated, misnamed or has no default channel",
    doc: "\
Each package has one `olm.package`, whose name is a DNS label, with at least one channel and a `defaultChannel` among
them. Its icon is base64. Every channel, bundle and deprecation must name such a package.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    super::each(package, out, |catalog, found| {
        let (name, declarations) = (catalog.name, catalog.with_schema("olm.package"));
        let Some(declared) = declarations.clone().next().filter(|_| !name.is_empty()) else {
            let mut orphans = [
                "olm.package",
                "olm.channel",
                "olm.bundle",
                "olm.deprecations",
            ]
            .into_iter()
            .flat_map(|schema| catalog.with_schema(schema));
            if name.is_empty() {
                found.extend(orphans.map(|object| {
                    refusal(
                        Cause::of("object-without-package", &[object.get("schema").text()]),
                        object.get("schema"),
                        format!("an {} names no package", object.get("schema").text()),
                        "name its package",
                    )
                }));
            } else if let Some(orphan) = orphans.next().filter(|_| catalog.is_complete()) {
                found.push(refusal(
                    Cause::of("package-undeclared", &[name]),
                    orphan.get("package"),
                    format!("the catalog has no package `{name}`"),
                    "add its `olm.package`, or correct the name",
                ));
            }
            return;
        };
        for (second, first) in repeats(declarations.map(|object| object.get("name"))) {
            found.push(
                refusal(
                    Cause::of("package-repeated", &[name]),
                    second,
                    format!("the package `{name}` is declared twice"),
                    "remove one",
                )
                .related(first, "first here"),
            );
        }
        if !names::is_dns_label(name) {
            found.push(refusal(
                Cause::of("package-name-malformed", &[name]),
                declared.get("name"),
                format!("`{name}` is not a DNS label"),
                "use lower-case letters, digits and `-`",
            ));
        }
        let icon = declared.at("icon.base64data");
        if decode_base64(icon.text()).is_none() {
            found.push(refusal(
                Cause::of("package-icon-malformed", &[name]),
                icon,
                format!("the icon of `{name}` is not base64"),
                "encode it again, or remove it",
            ));
        }
        let (default, channels) = (
            declared.get("defaultChannel"),
            catalog
                .with_schema("olm.channel")
                .map(|channel| channel.get("name").text())
                .collect_vec(),
        );
        let help = format!("name one of {}", quoted_list(&channels));
        found.extend(match default.text() {
            _ if !catalog.is_complete() => None,
            _ if channels.is_empty() => Some(refusal(
                Cause::of("package-without-channels", &[name]),
                declared.get("name"),
                format!("the package `{name}` has no channels"),
                "add an `olm.channel`",
            )),
            "" => Some(refusal(
                Cause::of("package-without-default", &[name]),
                declared.get("name"),
                format!("the package `{name}` has no `defaultChannel`"),
                help,
            )),
            named => (!channels.contains(&named)).then(|| {
                refusal(
                    Cause::of("package-default-unknown", &[named]),
                    default,
                    format!("the default channel `{named}` does not exist"),
                    help,
                )
            }),
        });
    });
}
