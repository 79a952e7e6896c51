//! Dates as Business Central orders them, with a closing date between each day and the next.

use jiff::civil::Date;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub day: Date,
    /// After every ordinary entry of the day. OData cannot show this.
    pub closing: bool,
}

impl Moment {
    pub fn on(day: Date) -> Self {
        Self { day, closing: false }
    }

    pub fn closing(day: Date) -> Self {
        Self { day, closing: true }
    }
}

/// Both ends count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Period {
    pub first: Moment,
    pub last: Moment,
}

impl Period {
    pub const ALWAYS: Self = Self {
        first: Moment { day: Date::MIN, closing: false },
        last: Moment { day: Date::MAX, closing: true },
    };

    pub fn day(day: Date) -> Self {
        Self { first: Moment::on(day), last: Moment::on(day) }
    }

    pub fn from(first: Moment) -> Self {
        Self { first, ..Self::ALWAYS }
    }

    pub fn until(last: Moment) -> Self {
        Self { last, ..Self::ALWAYS }
    }

    #[must_use]
    pub fn within(self, other: Self) -> Self {
        Self { first: self.first.max(other.first), last: self.last.min(other.last) }
    }

    pub fn covers(&self, moment: Moment) -> bool {
        (self.first..=self.last).contains(&moment)
    }
}
