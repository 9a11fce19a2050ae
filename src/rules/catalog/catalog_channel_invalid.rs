use std::collections::HashSet;

use super::{Repeat, check_each, refusal};
use crate::olm::catalog::{Catalog, ChannelObject, Listing};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "catalog-channel-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "A catalog's channel is unnamed, repeated or empty, or has a bad entry",
    doc: "\
Each `olm.channel` needs a name that no other channel of the package has, and at least one entry.
An entry must name a bundle of the package, and no two entries of a channel may name the same
bundle. No name in an entry's `skips` may be empty.

Faults in a channel's edges are reported by the rules of the upgrade graph.",
    sources: &[
        "operator-framework/operator-registry alpha/declcfg/declcfg_to_model.go ConvertToModel",
        "operator-framework/operator-registry alpha/model/model.go Channel.Validate",
    ],
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    check_each(package, out, check_catalog);
}

fn check_catalog(catalog: &Catalog, out: &mut Verdict) {
    for repeat in Repeat::all_in(catalog.channels().map(ChannelObject::name)) {
        out.report(repeat.refusal(
            Cause::of("channel-repeated", &[repeat.name()]),
            format!("the channel `{}` is declared twice", repeat.name()),
            "merge the two declarations",
        ));
    }
    let bundles = bundle_names(catalog);
    for channel in catalog.channels() {
        check_name(channel, out);
        check_has_entries(channel, out);
        check_repeated_entries(channel, out);
        if let Some(bundles) = &bundles {
            check_entries_have_bundles(channel, bundles, out);
        }
        check_skips(channel, out);
    }
}

/// `None` if some may be missing, which the report explains already: a file cannot be read, a
/// template's image was not pulled, or the channels name a package that is not declared.
fn bundle_names<'a>(catalog: &Catalog<'a>) -> Option<HashSet<&'a str>> {
    if !catalog.has_all_names() || catalog.packages().next().is_none() {
        return None;
    }
    Some(catalog.listings.iter().map(Listing::name).collect())
}

fn check_name(channel: ChannelObject, out: &mut Verdict) {
    if channel.name().text().is_empty() {
        out.report(refusal(
            Cause::new("channel-unnamed"),
            channel.schema(),
            "a channel has no name",
            "set its `name`",
        ));
    }
}

fn check_has_entries(channel: ChannelObject, out: &mut Verdict) {
    if channel.entries().next().is_none() {
        let name = channel.name().text();
        out.report(refusal(
            Cause::of("channel-empty", &[name]),
            channel.name(),
            format!("the channel `{name}` has no entries"),
            "add an entry, or remove the channel",
        ));
    }
}

fn check_repeated_entries(channel: ChannelObject, out: &mut Verdict) {
    let name = channel.name().text();
    for repeat in Repeat::all_in(channel.entries().map(|entry| entry.name())) {
        out.report(repeat.refusal(
            Cause::of("channel-entry-repeated", &[name, repeat.name()]),
            format!("the channel `{name}` lists `{}` twice", repeat.name()),
            "remove one of the two entries",
        ));
    }
}

fn check_entries_have_bundles(channel: ChannelObject, bundles: &HashSet<&str>, out: &mut Verdict) {
    let name = channel.name().text();
    for entry in channel.entries() {
        let listed = entry.name().text();
        if !bundles.contains(listed) {
            out.report(refusal(
                Cause::of("channel-entry-without-bundle", &[name, listed]),
                entry.name(),
                format!("the channel `{name}` lists `{listed}`, which has no bundle"),
                "add its `olm.bundle`, or remove the entry",
            ));
        }
    }
}

fn check_skips(channel: ChannelObject, out: &mut Verdict) {
    let name = channel.name().text();
    for skipped in channel.entries().flat_map(|entry| entry.skips().items()) {
        if skipped.text().is_empty() {
            out.report(refusal(
                Cause::of("channel-entry-skips-empty", &[name]),
                skipped,
                format!("an entry of the channel `{name}` skips an empty name"),
                "remove the empty name from `skips`",
            ));
        }
    }
}
