//! The versions of one package, in order.

use std::collections::HashMap;

use super::Operator;
use crate::olm::{Bundle, Rank};

pub struct Lineage<'a> {
    /// Lowest version first, after those that have none.
    pub operators: Vec<&'a Operator<'a>>,
    by_name: HashMap<&'a str, usize>,
    /// By the digest or commit of the operator's own image.
    first_to_run: HashMap<&'a str, usize>,
}

impl<'a> Lineage<'a> {
    pub fn new(mut operators: Vec<&'a Operator<'a>>) -> Self {
        operators.sort_by_key(|operator| (operator.rank(), &operator.input.source));
        let mut by_name = HashMap::new();
        let mut first_to_run = HashMap::new();
        for (at, operator) in operators.iter().enumerate() {
            if operator.version.is_none() {
                continue;
            }
            by_name.entry(operator.name).or_insert(at);
            if let Some(pin) = operator.own_image().and_then(|image| image.pin()) {
                first_to_run.entry(pin).or_insert(at);
            }
        }
        Self {
            operators,
            by_name,
            first_to_run,
        }
    }

    /// The versions that are bundles with a CSV.
    pub fn bundles(&self) -> impl DoubleEndedIterator<Item = &'a Bundle<'a>> + Clone {
        self.operators.iter().copied().filter_map(Operator::bundle)
    }

    /// The lower versions, nearest first. Later ones never count: a verdict must still hold next
    /// year.
    pub fn before(&self, rank: Rank) -> impl Iterator<Item = &'a Operator<'a>> + use<'_, 'a> {
        let earlier = self.operators[..self.count_before(rank)].iter().rev();
        earlier.copied().filter(|other| other.version.is_some())
    }

    pub fn count_before(&self, rank: Rank) -> usize {
        self.operators.partition_point(|other| other.rank() < rank)
    }

    pub fn named_before(&self, name: &str, rank: Rank) -> Option<&'a Operator<'a>> {
        let named = self.operators[*self.by_name.get(name)?];
        (named.rank() < rank).then_some(named)
    }

    /// The first of the lower versions whose own image was this digest or commit.
    pub fn first_to_run(&self, pin: &str, rank: Rank) -> Option<&'a Operator<'a>> {
        let first = self.operators[*self.first_to_run.get(pin)?];
        (first.rank() < rank).then_some(first)
    }

    /// The one that the CSV replaces, else the next lower version, preferably in a shared channel.
    pub fn predecessor(&self, operator: &Operator) -> Option<&'a Operator<'a>> {
        let rank = operator.rank();
        let replaced = operator
            .bundle()
            .and_then(|bundle| self.named_before(bundle.csv.replaces().text(), rank));
        replaced
            .or_else(|| {
                self.before(rank)
                    .find(|other| operator.shares_channel(other))
            })
            .or_else(|| self.before(rank).next())
    }
}
