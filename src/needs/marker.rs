//! The grammar of `+kubebuilder:rbac` markers, after `pkg/markers/parse.go` and
//! `pkg/rbac/parser.go` in controller-tools.
//!
//! A marker is `key=value` pairs with commas between them. A list is `a;b` or `{a,b}`, and an item
//! is bare, "quoted" or in backticks.

use super::OwnedRule;

pub const PREFIX: &str = "+kubebuilder:rbac:";

/// What one marker asks for.
#[derive(Debug, Default, PartialEq)]
pub struct Marker {
    pub rule: OwnedRule,
    /// The namespace of the Role that the rule goes into. Without one it goes into the ClusterRole.
    pub namespace: Option<String>,
}

/// Reads what follows [`PREFIX`]. The error says why controller-gen would refuse the marker.
pub fn parse(arguments: &str) -> Result<Marker, String> {
    let mut marker = Marker::default();
    let mut scanner = Scanner {
        rest: arguments.trim(),
    };
    while !scanner.rest.is_empty() {
        read_argument(&mut scanner, &mut marker)?;
        if !scanner.skip(',') && !scanner.rest.is_empty() {
            return Err(format!("a comma is missing before `{}`", scanner.rest));
        }
    }
    if marker.rule.verbs.is_empty() {
        return Err("it has no `verbs`".into());
    }
    // Markers may give a name to the core group, which has none in RBAC.
    for group in &mut marker.rule.groups {
        if group == "core" {
            group.clear();
        }
    }
    Ok(marker)
}

/// Reads one `key=value`. A repeated key keeps its last value.
fn read_argument(scanner: &mut Scanner, marker: &mut Marker) -> Result<(), String> {
    match scanner.key()? {
        "verbs" => marker.rule.verbs = scanner.list()?,
        "groups" => marker.rule.groups = scanner.list()?,
        "resources" => marker.rule.resources = scanner.list()?,
        "resourceNames" => marker.rule.names = scanner.list()?,
        "urls" => marker.rule.urls = scanner.list()?,
        "namespace" => marker.namespace = scanner.item()?.filter(|name| !name.is_empty()),
        "roleName" => {
            // What the generated role is called makes no difference to what is needed.
            scanner.item()?;
        }
        unknown => return Err(format!("`{unknown}` is not a key")),
    }
    Ok(())
}

/// Takes a marker's text apart from left to right.
struct Scanner<'a> {
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    /// Skips white space, and then `wanted` if it comes next. Returns whether it did.
    fn skip(&mut self, wanted: char) -> bool {
        self.rest = self.rest.trim_start();
        let Some(rest) = self.rest.strip_prefix(wanted) else {
            return false;
        };
        self.rest = rest;
        true
    }

    /// The text before the next `delimiter`, which is skipped too.
    fn take_until(&mut self, delimiter: char) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(delimiter)?;
        self.rest = rest;
        Some(taken)
    }

    fn key(&mut self) -> Result<&'a str, String> {
        match self.take_until('=') {
            Some(key) => Ok(key.trim()),
            None => Err(format!("`{}` has no value", self.rest)),
        }
    }

    /// Gives `None` where nothing is written: `groups=` has no group, but `groups=""` has one.
    fn item(&mut self) -> Result<Option<String>, String> {
        for quote in ['"', '`'] {
            if self.skip(quote) {
                let item = self.take_until(quote).ok_or("a quote is not closed")?;
                return Ok(Some(item.to_owned()));
            }
        }
        let end = self.rest.find([',', ';', '}']).unwrap_or(self.rest.len());
        let item = self.rest[..end].trim();
        self.rest = &self.rest[end..];
        if item.is_empty() {
            return Ok(None);
        }
        Ok(Some(item.to_owned()))
    }

    fn list(&mut self) -> Result<Vec<String>, String> {
        if !self.skip('{') {
            return self.items(';');
        }
        let items = self.items(',')?;
        if !self.skip('}') {
            return Err("a `{` is not closed".into());
        }
        Ok(items)
    }

    fn items(&mut self, separator: char) -> Result<Vec<String>, String> {
        let mut items = Vec::new();
        loop {
            if let Some(item) = self.item()? {
                items.push(item);
            }
            if !self.skip(separator) {
                return Ok(items);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn follows_the_grammar() {
        let text = "verbs=x, groups=core;\"\";apps;,resources={ a/status, `b`,\"c;d\"},\
                    namespace=ns,roleName=other,verbs=get";
        let marker = parse(text).unwrap();
        assert_eq!(marker.rule.groups, ["", "", "apps"]);
        assert_eq!(marker.rule.resources, ["a/status", "b", "c;d"]);
        assert_eq!(marker.rule.verbs, ["get"]);
        assert_eq!(marker.namespace.as_deref(), Some("ns"));
    }

    #[test]
    fn a_key_with_nothing_after_it_is_an_empty_list() {
        let marker = parse("groups=,resources=pods,verbs=get").unwrap();
        assert!(marker.rule.groups.is_empty());
    }

    #[test]
    fn a_malformed_marker_is_refused_with_its_cause() {
        for (text, cause) in [
            ("resource=pods,verbs=get", "`resource` is not a key"),
            ("resources=pods", "it has no `verbs`"),
            ("verbs=get,list", "`list` has no value"),
            ("verbs={get", "a `{` is not closed"),
            ("verbs=\"get", "a quote is not closed"),
            ("verbs={get} urls=/", "a comma is missing before `urls=/`"),
        ] {
            assert_eq!(parse(text), Err(cause.to_owned()));
        }
    }

    /// A value, and one of the ways to write it.
    #[derive(Clone, Debug)]
    struct Spelt<T> {
        value: T,
        text: String,
    }

    fn any_item() -> impl Strategy<Value = Spelt<String>> {
        // Quotes may hold anything that means something outside them. No item is `core`.
        let bare = ("[a-d*/.é]{1,6}", Just(""));
        let quoted = ("[a-d=,;{}` ]{0,6}", Just("\""));
        let in_backticks = ("[a-d=,;{}\" ]{0,6}", Just("`"));
        let item = prop_oneof![bare, quoted, in_backticks];
        (item, " ?").prop_map(|((value, quote), space)| Spelt {
            text: format!("{space}{quote}{value}{quote}{space}"),
            value,
        })
    }

    fn any_list(fewest_items: usize) -> impl Strategy<Value = Spelt<Vec<String>>> {
        let items = prop::collection::vec(any_item(), fewest_items..4);
        (items, any::<bool>()).prop_map(|(items, is_braced)| {
            let texts: Vec<&str> = items.iter().map(|item| item.text.as_str()).collect();
            let text = if is_braced {
                format!("{{{}}}", texts.join(","))
            } else {
                texts.join(";")
            };
            let value = items.into_iter().map(|item| item.value).collect();
            Spelt { value, text }
        })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_rule_reads_back_however_it_is_spelt(
            verbs in any_list(1),
            groups in any_list(0),
            resources in any_list(0),
            names in any_list(0),
            urls in any_list(0),
            order in Just(vec![0, 1, 2, 3, 4]).prop_shuffle(),
        ) {
            let arguments = [
                format!("verbs={}", verbs.text),
                format!("groups={}", groups.text),
                format!("resources={}", resources.text),
                format!("resourceNames={}", names.text),
                format!("urls={}", urls.text),
            ];
            let shuffled: Vec<&str> = order.iter().map(|&at| arguments[at].as_str()).collect();
            let rule = OwnedRule {
                verbs: verbs.value,
                groups: groups.value,
                resources: resources.value,
                names: names.value,
                urls: urls.value,
            };
            prop_assert_eq!(parse(&shuffled.join(",")), Ok(Marker { rule, namespace: None }));
        }
    }
}
