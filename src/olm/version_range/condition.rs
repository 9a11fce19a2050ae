//! One comparison in a version range.

use std::ops::Range;

use semver::Version;

/// A comparison with one version, such as `>=1.0.0`. Build metadata plays no part in it.
#[derive(Clone, Debug)]
pub struct Condition {
    pub comparison: Comparison,
    pub bound: Version,
}

#[derive(Clone, Copy, Debug)]
pub enum Comparison {
    Equal,
    NotEqual,
    Greater,
    GreaterOrEqual,
    Less,
    LessOrEqual,
}

impl Comparison {
    pub fn of_operator(operator: &str) -> Option<Self> {
        match operator {
            "" | "=" | "==" => Some(Self::Equal),
            "!" | "!=" => Some(Self::NotEqual),
            ">" => Some(Self::Greater),
            ">=" => Some(Self::GreaterOrEqual),
            "<" => Some(Self::Less),
            "<=" => Some(Self::LessOrEqual),
            _ => None,
        }
    }
}

impl Condition {
    pub fn is_met_by(&self, version: &Version) -> bool {
        let order = version.cmp_precedence(&self.bound);
        match self.comparison {
            Comparison::Equal => order.is_eq(),
            Comparison::NotEqual => order.is_ne(),
            Comparison::Greater => order.is_gt(),
            Comparison::GreaterOrEqual => order.is_ge(),
            Comparison::Less => order.is_lt(),
            Comparison::LessOrEqual => order.is_le(),
        }
    }

    /// The part of a sorted list that holds every item that meets the condition.
    pub fn bounds<T>(&self, sorted: &[T], version_of: fn(&T) -> Option<&Version>) -> Range<usize> {
        let first_not_less = sorted.partition_point(|item| {
            version_of(item).is_none_or(|version| version.cmp_precedence(&self.bound).is_lt())
        });
        let first_greater = sorted.partition_point(|item| {
            version_of(item).is_none_or(|version| version.cmp_precedence(&self.bound).is_le())
        });
        match self.comparison {
            Comparison::Equal => first_not_less..first_greater,
            Comparison::NotEqual => 0..sorted.len(),
            Comparison::Greater => first_greater..sorted.len(),
            Comparison::GreaterOrEqual => first_not_less..sorted.len(),
            Comparison::Less => 0..first_not_less,
            Comparison::LessOrEqual => 0..first_greater,
        }
    }
}
