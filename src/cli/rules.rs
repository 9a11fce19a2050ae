//! `olmscan rules`

use anyhow::Result;

use super::{Exit, output};
use crate::output::rule_docs;
use crate::rules::{self, Rule};

#[derive(clap::Args)]
pub struct Args {
    /// The rule to explain
    #[arg(value_parser = rules::find)]
    rule: Option<&'static Rule>,
    /// Print the whole reference as Markdown
    #[arg(long, conflicts_with = "rule")]
    markdown: bool,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        output::print(&match self.rule {
            Some(rule) => rule_docs::one(rule),
            None if self.markdown => rule_docs::reference(),
            None => rule_docs::list(),
        })?;
        Ok(Exit::Clean)
    }
}
