//! A finding that stands for several entries names each as a part.

use super::{bundle_stranded, upgrade_cycle};
use crate::olm::catalog::{Catalog, CatalogInput};
use crate::operator::Package;
use crate::rules::{Check, Rule, Verdict};
use crate::yaml::File;

/// The parts of each of the rule's findings, in a catalog whose one channel has these entries.
fn parts(rule: &Rule, entries: &str) -> Vec<Vec<String>> {
    let channel = format!("{{schema: olm.channel, package: demo, name: a, entries: [{entries}]}}");
    let input = CatalogInput {
        source: "catalog".to_owned(),
        label: String::new(),
        other_labels: Vec::new(),
        providers: None,
        package: "demo".to_owned(),
        files: vec![File::new("catalog.yaml".to_owned(), channel.as_bytes())],
    };
    let package = Package::new("demo", None, Vec::new(), Catalog::read_all(&input));
    let Check::Package(check) = rule.check else {
        panic!("{} is not about a package", rule.id);
    };
    let mut verdict = Verdict::default();
    check(&package, &mut verdict);
    let drafts = verdict.drafts.into_iter();
    drafts
        .map(|draft| draft.finish(rule, "demo", &[]).parts)
        .collect()
}

#[test]
fn each_stranded_entry_is_a_part() {
    let entries = "{name: a}, {name: b, replaces: a}, {name: c, replaces: b}, \
                   {name: d, skips: [c]}";
    assert_eq!(parts(&bundle_stranded::RULE, entries), [["b", "a"]]);
}

#[test]
fn each_entry_of_a_cycle_is_a_part() {
    let entries = "{name: a, replaces: b}, {name: b, replaces: a}, {name: c, replaces: b}";
    assert_eq!(parts(&upgrade_cycle::RULE, entries), [["b", "a"]]);
}
