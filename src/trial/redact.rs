//! Keeps credentials out of what a trial reports. An operator may log whatever it reads.

use std::cmp::Reverse;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;

use crate::kube::Object;
use crate::observed::Trial;
use crate::text::decode_base64;

/// A shorter value is as likely to be a word of the log.
const SHORTEST_SECRET: usize = 6;
const MASK: &str = "***";

static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"eyJ[\w-]+\.[\w-]+\.[\w-]+").expect("the pattern is valid"));

pub struct Redactor {
    /// Longest first, since one may hold another.
    secrets: Vec<String>,
}

impl Redactor {
    /// For the values of the Secrets among `objects`, line by line, as a log would have them.
    pub fn of<'a>(objects: impl Iterator<Item = Object<'a>>) -> Self {
        let mut secrets = Vec::new();
        for secret in objects.filter(|object| object.kind == "Secret") {
            let fields = ["data", "stringData"].map(|field| secret.node.get(field));
            for (_, value) in fields.iter().flat_map(|field| field.entries()) {
                let decoded = decode_base64(value.text()).unwrap_or_default();
                let encoded = BASE64_STANDARD.encode(value.text());
                for form in [value.text(), &encoded, &String::from_utf8_lossy(&decoded)] {
                    for line in form.lines().map(str::trim) {
                        let quoted = serde_json::Value::from(line).to_string();
                        secrets.push(quoted[1..quoted.len() - 1].to_owned());
                        secrets.push(line.to_owned());
                    }
                }
            }
        }
        secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Self { secrets }
    }

    pub fn apply(&self, text: &str) -> String {
        let mut text = TOKEN.replace_all(text, MASK).into_owned();
        for secret in &self.secrets {
            text = text.replace(secret, MASK);
        }
        text
    }

    pub fn clean(&self, trial: &mut Trial) {
        let logs = trial.crashes.iter_mut().flat_map(|crash| &mut crash.log);
        let statuses = trial.unready.iter_mut().map(|one| &mut one.message);
        for line in logs.chain(statuses) {
            *line = self.apply(line);
            super::pod::crash::shorten(line);
        }
        let refusals = itertools::chain(&mut trial.install_refusals, &mut trial.example_refusals);
        let refusals = refusals.map(|refusal| &mut refusal.message);
        for text in refusals.chain(&mut trial.doubt) {
            *text = self.apply(text);
        }
    }
}
