//! What the packages of a catalog provide, and what a bundle requires of them.

use std::collections::{BTreeSet, HashMap};

use semver::Version;

use super::Listing;
use crate::yaml::Node;

/// What the bundles of one package provide.
#[derive(Clone, Default)]
pub struct Offer {
    pub versions: BTreeSet<Version>,
    /// Each as [`api_name`] spells it.
    pub apis: BTreeSet<String>,
    /// One of its bundles requires something in turn.
    pub has_requirements: bool,
}

impl Offer {
    /// Takes in one of the package's objects. Only an `olm.bundle` has any properties that count.
    pub fn add(&mut self, object: Node) {
        let listing = Listing::new(object);
        let stated = listing.package_properties();
        let versions =
            stated.filter_map(|property| property.version.text().parse::<Version>().ok());
        self.versions.extend(versions);
        self.apis
            .extend(listing.properties("olm.gvk").map(api_name));
        self.has_requirements |= !Dependency::all_of(&listing).is_empty();
    }

    pub fn merge(&mut self, other: Self) {
        self.versions.extend(other.versions);
        self.apis.extend(other.apis);
        self.has_requirements |= other.has_requirements;
    }
}

/// Every package of a catalog, by its name.
pub struct Providers(pub HashMap<String, Offer>);

impl Providers {
    pub fn versions_of(&self, package: &str) -> impl Iterator<Item = &Version> {
        self.0
            .get(package)
            .into_iter()
            .flat_map(|offer| &offer.versions)
    }

    /// Only one bundle of a package can be installed, so `requirer` provides nothing to itself.
    pub fn has_api(&self, api: &str, requirer: &str) -> bool {
        let mut others = self.0.iter().filter(|(name, _)| *name != requirer);
        others.any(|(_, offer)| offer.apis.contains(api))
    }
}

/// What OLM's resolver must find before it installs a bundle.
pub enum Dependency<'a> {
    Api {
        at: Node<'a>,
        name: String,
    },
    Package {
        name: Node<'a>,
        range: Node<'a>,
    },
    /// A constraint in CEL, or one that combines others.
    Other,
}

impl<'a> Dependency<'a> {
    pub fn all_of(listing: &Listing<'a>) -> Vec<Self> {
        let mut all = Vec::new();
        all.extend(listing.properties("olm.gvk.required").map(Self::api));
        all.extend(
            listing
                .properties("olm.package.required")
                .map(Self::package),
        );
        for constraint in listing.properties("olm.constraint") {
            let api = constraint.get("gvk").existing().map(Self::api);
            let package = constraint.get("package").existing().map(Self::package);
            all.push(api.or(package).unwrap_or(Self::Other));
        }
        all
    }

    fn api(value: Node<'a>) -> Self {
        Self::Api {
            at: value.get("kind"),
            name: api_name(value),
        }
    }

    fn package(value: Node<'a>) -> Self {
        Self::Package {
            name: value.get("packageName"),
            range: value.get("versionRange"),
        }
    }
}

/// Such as `example.com/v1 Widget`.
pub fn api_name(value: Node) -> String {
    let [group, version, kind] = ["group", "version", "kind"].map(|field| value.get(field).text());
    format!("{group}/{version} {kind}")
}
