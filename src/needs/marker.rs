//! The grammar of `+kubebuilder:rbac` markers.

use super::OwnedRule;

pub const PREFIX: &str = "+kubebuilder:rbac:";

#[derive(Debug, Default, PartialEq)]
pub struct Marker {
    pub rule: OwnedRule,
    pub namespace: Option<String>,
}

/// Reads what follows [`PREFIX`].
pub fn parse(arguments: &str) -> Result<Marker, String> {
    let (mut marker, mut scanner) = (Marker::default(), Scanner(arguments.trim()));
    while !scanner.0.is_empty() {
        let (key, rest) = scanner
            .0
            .split_once('=')
            .ok_or_else(|| format!("`{}` has no value", scanner.0))?;
        scanner.0 = rest;
        match key.trim() {
            "verbs" => marker.rule.verbs = scanner.list()?,
            "groups" => marker.rule.groups = scanner.list()?,
            "resources" => marker.rule.resources = scanner.list()?,
            "resourceNames" => marker.rule.names = scanner.list()?,
            "urls" => marker.rule.urls = scanner.list()?,
            "namespace" => marker.namespace = scanner.item()?.filter(|name| !name.is_empty()),
            "roleName" => drop(scanner.item()?),
            unknown => return Err(format!("`{unknown}` is not a key")),
        }
        if !scanner.eat(',') && !scanner.0.is_empty() {
            return Err(format!("a comma is missing before `{}`", scanner.0));
        }
    }
    marker
        .rule
        .groups
        .iter_mut()
        .filter(|group| *group == "core")
        .for_each(String::clear);
    if marker.rule.verbs.is_empty() {
        Err("it has no `verbs`".into())
    } else {
        Ok(marker)
    }
}

struct Scanner<'a>(&'a str);

impl Scanner<'_> {
    fn eat(&mut self, wanted: char) -> bool {
        self.0 = self.0.trim_start();
        self.0
            .strip_prefix(wanted)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    /// `None` where nothing is written, which differs from `""`.
    fn item(&mut self) -> Result<Option<String>, String> {
        for quote in ['"', '`'] {
            if self.eat(quote) {
                let (item, rest) = self.0.split_once(quote).ok_or("a quote is not closed")?;
                self.0 = rest;
                return Ok(Some(item.to_owned()));
            }
        }
        let (item, rest) = self
            .0
            .split_at(self.0.find([',', ';', '}']).unwrap_or(self.0.len()));
        self.0 = rest;
        Ok(Some(item.trim().to_owned()).filter(|item| !item.is_empty()))
    }

    fn list(&mut self) -> Result<Vec<String>, String> {
        let is_braced = self.eat('{');
        let mut items = Vec::from_iter(self.item()?);
        while self.eat(if is_braced { ',' } else { ';' }) {
            items.extend(self.item()?);
        }
        if is_braced && !self.eat('}') {
            Err("a `{` is not closed".into())
        } else {
            Ok(items)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn follows_the_grammar() {
        let marker =
            parse(r#"verbs=x, groups=core;"";apps;,resources={ a/status, `b`,"c;d"},namespace=ns,verbs=get"#).unwrap();
        assert_eq!(marker.rule.groups, ["", "", "apps"]);
        assert_eq!(marker.rule.resources, ["a/status", "b", "c;d"]);
        assert_eq!(
            (marker.rule.verbs, marker.namespace),
            (vec!["get".to_owned()], Some("ns".to_owned()))
        );
        assert!(
            parse("groups=,resources=pods,verbs=get")
                .unwrap()
                .rule
                .groups
                .is_empty()
        );
        for malformed in [
            "resource=pods,verbs=get",
            "resources=pods",
            "verbs=get,list",
            "verbs={get",
            "verbs=\"get",
        ] {
            assert!(parse(malformed).is_err(), "{malformed}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn both_list_forms_read_back(verbs in prop::collection::vec("[a-z*/.]{1,6}", 1..5), noise in "[a-z=,;{}\"` é]{0,20}") {
            prop_assert_eq!(&parse(&format!("verbs={}", verbs.join(";"))).unwrap().rule.verbs, &verbs);
            prop_assert_eq!(&parse(&format!("verbs={{\"{}\"}}", verbs.join("\", \""))).unwrap().rule.verbs, &verbs);
            let noisy = parse(&format!("verbs={noise}"));
            prop_assert!(noisy.is_err() || noisy.is_ok_and(|marker| !marker.rule.verbs.is_empty()));
        }
    }
}
