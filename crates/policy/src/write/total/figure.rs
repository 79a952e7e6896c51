//! Arithmetic on amounts that may be unknown. An overflow is unknown too.

use rust_decimal::Decimal;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::write) struct Figure {
    pub value: Option<Decimal>,
    pub estimated: bool,
}

impl Figure {
    pub const ZERO: Self = Self::of(Some(Decimal::ZERO));

    pub const fn of(value: Option<Decimal>) -> Self {
        Self { value, estimated: false }
    }

    fn with(self, other: Self, operation: fn(Decimal, Decimal) -> Option<Decimal>) -> Self {
        let value = self.value.zip(other.value).and_then(|(a, b)| operation(a, b));
        Self { value, estimated: self.estimated || other.estimated }
    }

    pub fn plus(self, other: Self) -> Self {
        self.with(other, Decimal::checked_add)
    }

    pub fn minus(self, other: Self) -> Self {
        self.with(other, Decimal::checked_sub)
    }

    pub(super) fn times(self, other: Self) -> Self {
        self.with(other, Decimal::checked_mul)
    }

    pub(super) fn min(self, other: Self) -> Self {
        self.with(other, |a, b| Some(a.min(b)))
    }

    pub(super) fn max(self, other: Self) -> Self {
        self.with(other, |a, b| Some(a.max(b)))
    }

    /// A rule never relies on an estimate.
    pub(super) fn certain(self) -> Option<Decimal> {
        self.value.filter(|_| !self.estimated)
    }
}

/// Some lines' positive amounts and their negative ones, each added up apart and by size.
#[derive(Debug, Clone, Copy)]
pub(in crate::write) struct Sides {
    pub positive: Figure,
    pub negative: Figure,
}

impl Sides {
    pub const ZERO: Self = Self { positive: Figure::ZERO, negative: Figure::ZERO };

    pub(super) fn of(line: Figure) -> Self {
        let negative = Figure::ZERO.minus(line).max(Figure::ZERO);
        Self { positive: line.max(Figure::ZERO), negative }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            positive: self.positive.plus(other.positive),
            negative: self.negative.plus(other.negative),
        }
    }

    pub(super) fn minus(self, other: Self) -> Self {
        Self {
            positive: self.positive.minus(other.positive),
            negative: self.negative.minus(other.negative),
        }
    }

    /// What the document comes to.
    pub fn net(self) -> Figure {
        self.positive.minus(self.negative)
    }

    /// What a rule sees, which is the debits that posting would make: neither side offsets the other.
    pub(super) fn gross(self) -> Figure {
        self.positive.max(self.negative)
    }
}
