//! The one function that gives a unit its role, by `--since`, `--package`, `--channel` and
//! `--heads`.
//!
//! It is asked before a unit is read, to spare reading it, and again afterwards. A fact that is not
//! known never leaves a unit out. So what cannot be read stays in, and is reported.

use crate::outcome::{LeftOut, Role};

#[derive(Clone, Default)]
pub struct Selection {
    /// A git reference.
    pub since: Option<String>,
    pub packages: Vec<String>,
    pub channels: Vec<String>,
    pub is_heads_only: bool,
}

/// What is known of a unit.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub is_in_target: bool,
    /// Why olmscan cannot check a unit of its kind.
    pub unsupported: Option<&'static str>,
    pub change: Change,
    pub package: Option<&'a str>,
    pub channels: Option<&'a [Membership<'a>]>,
    /// It is read for the sake of another unit.
    pub is_needed: bool,
}

/// Where a unit is reached in several ways, the greatest holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Unchanged,
    Changed,
    /// There is no `--since`, or the unit is not in a work tree.
    NotCompared,
}

/// That a unit is in a channel.
#[derive(Clone, Copy)]
pub struct Membership<'a> {
    pub channel: &'a str,
    /// It is the channel's head, or may be.
    pub is_head: bool,
}

impl Facts<'_> {
    /// A unit in a target, of which nothing else is known.
    pub fn new(change: Change) -> Self {
        Self {
            is_in_target: true,
            unsupported: None,
            change,
            package: None,
            channels: None,
            is_needed: false,
        }
    }
}

impl Selection {
    pub fn role(&self, facts: Facts) -> Role {
        match self.reason_to_leave_out(facts) {
            None => Role::Checked,
            Some(reason) if facts.is_needed => Role::History(reason),
            Some(reason) => Role::PassedOver(reason),
        }
    }

    fn reason_to_leave_out(&self, facts: Facts) -> Option<LeftOut> {
        if !facts.is_in_target {
            return Some(LeftOut::OutsideTargets);
        }
        if let Some(reason) = facts.unsupported {
            return Some(LeftOut::Unsupported(reason));
        }
        if facts.package.is_some_and(|name| !self.has_package(name)) {
            return Some(LeftOut::OtherPackage);
        }
        if facts.change == Change::Unchanged {
            return Some(LeftOut::Unchanged);
        }
        let mut chosen = facts
            .channels?
            .iter()
            .filter(|membership| self.has_channel(membership.channel))
            .peekable();
        if chosen.peek().is_none() {
            return Some(LeftOut::OtherChannel);
        }
        if self.is_heads_only && !chosen.any(|membership| membership.is_head) {
            return Some(LeftOut::NotHead);
        }
        None
    }

    /// Whether channels bear on any role. Working them out is spared when they do not.
    pub fn asks_about_channels(&self) -> bool {
        self.is_heads_only || !self.channels.is_empty()
    }

    fn has_package(&self, name: &str) -> bool {
        self.packages.is_empty() || self.packages.iter().any(|wanted| wanted == name)
    }

    /// `stable` stands for all the channels that a semver template generates from its `Stable`.
    fn has_channel(&self, name: &str) -> bool {
        self.channels.is_empty()
            || self
                .channels
                .iter()
                .any(|wanted| wanted.eq_ignore_ascii_case(name))
    }
}
