use std::collections::HashSet;

use super::{refusal, repeats};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "catalog-channel-invalid",
    severity: Error,
    summary: "A catalog's channel is unnamed, repeated or empty, or has a bad entry",
    doc: "\
An entry is bad when it is repeated, has no bundle, or skips an empty name. The channel's edges are judged by the
rules of the upgrade graph.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    super::each(package, out, |catalog, found| {
        let channels = catalog.with_schema("olm.channel");
        for (second, first) in repeats(channels.clone().map(|channel| channel.get("name"))) {
            found.push(
                refusal(
                    Cause::of("channel-repeated", &[second.text()]),
                    second,
                    format!("the channel `{}` is declared twice", second.text()),
                    "merge the two",
                )
                .related(first, "first here"),
            );
        }
        let bundles: HashSet<_> = catalog
            .listings
            .iter()
            .map(|listing| listing.name())
            .collect();
        let is_linked =
            catalog.has_all_names() && catalog.with_schema("olm.package").next().is_some();
        for channel in channels {
            let (name, entries) = (channel.get("name").text(), channel.get("entries").items());
            if name.is_empty() {
                found.push(refusal(
                    Cause::new("channel-unnamed"),
                    channel.get("schema"),
                    "a channel has no name",
                    "set its `name`",
                ));
            }
            if entries.len() == 0 {
                found.push(refusal(
                    Cause::of("channel-empty", &[name]),
                    channel.get("name"),
                    format!("the channel `{name}` has no entries"),
                    "add one, or remove the channel",
                ));
            }
            let names = entries.clone().map(|entry| entry.get("name"));
            for (second, first) in repeats(names.clone()) {
                found.push(
                    refusal(
                        Cause::of("channel-entry-repeated", &[name, second.text()]),
                        second,
                        format!("the channel `{name}` lists `{}` twice", second.text()),
                        "remove one",
                    )
                    .related(first, "first here"),
                );
            }
            for lost in names.filter(|entry| is_linked && !bundles.contains(entry.text())) {
                found.push(refusal(
                    Cause::of("channel-entry-without-bundle", &[name, lost.text()]),
                    lost,
                    format!(
                        "the channel `{name}` lists `{}`, which has no bundle",
                        lost.text()
                    ),
                    "add its `olm.bundle`, or remove the entry",
                ));
            }
            for empty in entries
                .flat_map(|entry| entry.get("skips").items())
                .filter(|skipped| skipped.text().is_empty())
            {
                found.push(refusal(
                    Cause::of("channel-entry-skips-empty", &[name]),
                    empty,
                    format!("an entry of the channel `{name}` skips an empty name"),
                    "remove it",
                ));
            }
        }
    });
}
