//! `olmscan rules`

use anyhow::Result;

use super::{Exit, output};
use crate::output::rule_docs;
use crate::rules::{self, Rule};

#[derive(clap::Args)]
pub struct Args {
    /// The rule to explain, with a bad and a good example. Without one, every rule is listed
    #[arg(value_parser = rules::find)]
    rule: Option<&'static Rule>,
    /// Print the documentation of every rule, as Markdown
    #[arg(long, conflicts_with = "rule")]
    markdown: bool,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let text = match self.rule {
            Some(rule) => rule_docs::one(rule),
            None if self.markdown => rule_docs::reference(),
            None => rule_docs::list(),
        };
        output::print(&text)?;
        Ok(Exit::Clean)
    }
}
