//! The APIs of other operators that an install counts on.

use super::{Site, is_installed};
use crate::operator::Operator;
use crate::trial::exercise::Examples;
use crate::trial::stage::stand_in_api::StandInApi;

/// The APIs that the bundle requires, and those of the objects that come with it.
pub fn of(operator: &Operator, site: &Site, examples: &Examples) -> Vec<StandInApi> {
    let of_kind = |api_version: &str, kind| StandInApi::of_kind(api_version, kind, operator);
    let mut apis = Vec::new();
    if let Some(bundle) = operator.bundle() {
        for required in bundle.csv.required_crd_descriptions() {
            let (plural, group) = required.name.text().split_once('.').unwrap_or_default();
            let api_version = format!("{group}/{}", required.version().text());
            let api = of_kind(&api_version, required.kind().text());
            apis.extend(api.map(|api| StandInApi {
                plural: plural.to_owned(),
                ..api
            }));
        }
        let dependencies = bundle.declared_dependencies().map(|one| one.value());
        let services = bundle.csv.required_api_services().map(|one| one.node);
        for api in dependencies.chain(services) {
            let api_version = format!("{}/{}", api.get("group").text(), api.get("version").text());
            apis.extend(of_kind(&api_version, api.get("kind").text()));
        }
    }
    for named in site.apis {
        let (api_version, kind) = named.rsplit_once('/').unwrap_or_default();
        apis.extend(of_kind(api_version, kind));
    }
    for object in operator.objects.iter().filter(|one| is_installed(one)) {
        apis.extend(of_kind(object.api_version().text(), object.kind));
    }
    for (api_version, kind) in examples.foreign_kinds() {
        apis.extend(of_kind(api_version, kind));
    }
    apis.retain(|api| !api.kind.is_empty());
    apis
}
