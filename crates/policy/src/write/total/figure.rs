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

    pub(super) fn minus(self, other: Self) -> Self {
        self.with(other, Decimal::checked_sub)
    }

    pub(super) fn times(self, other: Self) -> Self {
        self.with(other, Decimal::checked_mul)
    }

    pub(super) fn min(self, other: Self) -> Self {
        self.with(other, |a, b| Some(a.min(b)))
    }

    /// A rule never relies on an estimate.
    pub(super) fn certain(self) -> Option<Decimal> {
        self.value.filter(|_| !self.estimated)
    }
}
