//! The one decimal type inside a query: 36 digits before the point and 40 after it.
//!
//! Business Central stores 18 and 20, so the product of any two of its numbers is exact.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use datafusion::arrow::datatypes::i256;
use num_bigint::{BigInt, Sign};
use rust_decimal::Decimal;

use crate::QueryError;
use crate::error::{Result, invalid};

pub(crate) const DIGITS: u8 = 76;
pub(crate) const PLACES: u8 = 40;

static POWERS_OF_TEN: [i256; DIGITS as usize + 1] = {
    let mut powers = [i256::ONE; DIGITS as usize + 1];
    let mut at = 1;
    while at < powers.len() {
        powers[at] = powers[at - 1].wrapping_mul(i256::from_i128(10));
        at += 1;
    }
    powers
};

/// Most numbers have no more places than Business Central's, and then fit 128 bits.
const SHORT_PLACES: u8 = 20;

/// Times this, a multiple of 5²⁰ gives its quotient, with no division.
static INVERSE: i256 = {
    let odd = i256::from_i128(5_i128.pow(SHORT_PLACES as u32));
    let (mut inverse, mut right_bits) = (i256::ONE, 1);
    // Each step of Newton's method doubles the low bits that are right.
    while right_bits < 256 {
        inverse = inverse.wrapping_mul(i256::from_i128(2).wrapping_sub(odd.wrapping_mul(inverse)));
        right_bits *= 2;
    }
    inverse
};

/// A count of units of the last place.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Number(pub i256);

/// Whether a division in this query has had to round. Until then, nothing else may.
#[derive(Debug, Default)]
pub(crate) struct Rounding(AtomicBool);

impl Rounding {
    pub fn happened(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Toward {
    /// Halves go away from zero, as in PostgreSQL and Business Central.
    Nearest,
    Zero,
    Floor,
    Ceiling,
}

impl Toward {
    /// Whether a number that lies between two others goes to the one further from zero.
    fn goes_away(self, is_negative: bool, is_half_way: bool) -> bool {
        match self {
            Self::Nearest => is_half_way,
            Self::Zero => false,
            Self::Floor => is_negative,
            Self::Ceiling => !is_negative,
        }
    }
}

/// `factor` is positive, and the product fits. Most digits fit 64 bits, and then it takes four
/// multiplications in place of ten.
#[inline]
fn scaled(digits: i128, factor: i256) -> i256 {
    let Ok(size) = u64::try_from(digits.unsigned_abs()) else {
        return i256::from_i128(digits).wrapping_mul(factor);
    };
    let size = i256::from_parts(size.into(), 0).wrapping_mul(factor);
    // It does not branch, since an amount's sign is as good as random.
    let sign = i256::from_i128(digits >> 127);
    (size ^ sign).wrapping_sub(sign)
}

fn wide(units: i256) -> BigInt {
    BigInt::from_signed_bytes_le(&units.to_le_bytes())
}

fn ten_to(exponent: u8) -> BigInt {
    wide(POWERS_OF_TEN[usize::from(exponent)])
}

/// The rounded quotient, and whether it is exact.
fn quotient(dividend: &BigInt, divisor: &BigInt, toward: Toward) -> (BigInt, bool) {
    let whole = dividend / divisor;
    let rest = dividend - &whole * divisor;
    if rest.sign() == Sign::NoSign {
        return (whole, true);
    }
    let negative = dividend.sign() != divisor.sign();
    let away = toward.goes_away(negative, rest.magnitude() * 2_u8 >= *divisor.magnitude());
    let step = if negative { -1 } else { 1 };
    (if away { whole + step } else { whole }, false)
}

impl Number {
    #[inline]
    fn new(units: i256) -> Option<Self> {
        // The highest 64 bits tell it for all but the very largest.
        let is_small = ((units.to_parts().1 >> 64) as i64).unsigned_abs() < 1 << 59;
        (is_small || Self::is_within_bounds(units)).then_some(Self(units))
    }

    #[cold]
    fn is_within_bounds(units: i256) -> bool {
        let most = POWERS_OF_TEN[usize::from(DIGITS)];
        most.wrapping_neg() < units && units < most
    }

    #[inline]
    fn bounded(units: Option<i256>) -> Result<Self> {
        units.and_then(Self::new).ok_or_else(overflow)
    }

    fn narrow(units: &BigInt) -> Result<Self> {
        let bytes = units.to_signed_bytes_le();
        let mut all = [if units.sign() == Sign::Minus { u8::MAX } else { 0 }; 32];
        let fits = all.get_mut(..bytes.len()).map(|low| low.copy_from_slice(&bytes));
        Self::bounded(fits.map(|()| i256::from_le_bytes(all)))
    }

    /// In units of the 20th place, if that is exact and fits.
    #[inline]
    fn short(self) -> Option<i128> {
        (self.0.as_i128().trailing_zeros() >= SHORT_PLACES.into()).then_some(())?;
        // Were it no multiple, a result this small could not multiply back to it.
        (self.0 >> SHORT_PLACES).wrapping_mul(INVERSE).to_i128()
    }

    fn as_divisor(self) -> Result<BigInt> {
        if self == Self::default() {
            return invalid("Division by zero. Write x / nullif(y, 0) to get NULL instead.");
        }
        Ok(wide(self.0))
    }

    /// Two numbers of 76 digits cannot wrap.
    #[inline]
    pub fn checked_add(self, other: Self) -> Option<Self> {
        Self::new(self.0.wrapping_add(other.0))
    }

    #[inline]
    pub fn plus(self, other: Self) -> Result<Self> {
        self.checked_add(other).ok_or_else(overflow)
    }

    #[inline]
    pub fn minus(self, other: Self) -> Result<Self> {
        self.plus(Self(other.0.wrapping_neg()))
    }

    #[inline]
    pub fn times(self, other: Self, rounding: &Rounding) -> Result<Self> {
        match self.short().zip(other.short()) {
            Some((a, b)) => {
                Self::bounded(Some(i256::from_i128(a).wrapping_mul(i256::from_i128(b))))
            }
            None => self.long_times(other, rounding),
        }
    }

    fn long_times(self, other: Self, rounding: &Rounding) -> Result<Self> {
        let product = wide(self.0) * wide(other.0);
        let (units, exact) = quotient(&product, &ten_to(PLACES), Toward::Nearest);
        if !exact && !rounding.happened() {
            return invalid(
                "Loss of precision: a product has more than 40 decimal places. Apply round() to \
                 a factor.",
            );
        }
        Self::narrow(&units)
    }

    pub fn divided_by(self, other: Self, rounding: &Rounding) -> Result<Self> {
        let dividend = wide(self.0) * ten_to(PLACES);
        let (units, exact) = quotient(&dividend, &other.as_divisor()?, Toward::Nearest);
        rounding.0.fetch_or(!exact, Ordering::Relaxed);
        Self::narrow(&units)
    }

    pub fn remainder(self, other: Self) -> Result<Self> {
        match self.short().zip(other.short()).and_then(|(a, b)| a.checked_rem(b)) {
            Some(rest) => Ok(Self(
                i256::from_i128(rest).wrapping_mul(POWERS_OF_TEN[usize::from(SHORT_PLACES)]),
            )),
            None => Self::narrow(&(wide(self.0) % other.as_divisor()?)),
        }
    }

    /// Negative `places` round to tens, hundreds and so on.
    pub fn rounded(self, places: i64, toward: Toward) -> Result<Self> {
        let dropped = i64::from(PLACES).saturating_sub(places).max(0);
        let Some(dropped) = u8::try_from(dropped).ok().filter(|it| *it <= DIGITS) else {
            return Ok(Self::default());
        };
        if let (Some(units), SHORT_PLACES..=PLACES) = (self.short(), dropped) {
            let step = POWERS_OF_TEN[usize::from(dropped - SHORT_PLACES)].as_i128();
            let whole = units / step;
            let rest = units - whole * step;
            let is_away = toward.goes_away(units < 0, rest.abs() * 2 >= step);
            let whole = whole + rest.signum() * i128::from(is_away);
            return Ok(Self(scaled(whole, POWERS_OF_TEN[usize::from(dropped)])));
        }
        let step = ten_to(dropped);
        Self::narrow(&(quotient(&wide(self.0), &step, toward).0 * step))
    }

    /// The digits before the point; zero or less for a fraction, by its leading zeros.
    pub fn magnitude(self) -> i64 {
        let size = self.0.wrapping_abs();
        POWERS_OF_TEN.partition_point(|power| *power <= size) as i64 - i64::from(PLACES)
    }

    pub fn to_integer(self) -> Result<i64> {
        let one = 10_i128.pow(SHORT_PLACES.into());
        if let Some(units) = self.short().filter(|units| units % one == 0) {
            // 128 bits hold only 1.7 × 10¹⁸ of those.
            return Ok((units / one) as i64);
        }
        let (whole, exact) = quotient(&wide(self.0), &ten_to(PLACES), Toward::Zero);
        match i64::try_from(whole) {
            Ok(whole) if exact => Ok(whole),
            Ok(_) => invalid(format!(
                "Loss of precision: {self} stands where a whole number is needed. Apply round() to it."
            )),
            Err(_) => integer_overflow(),
        }
    }

    /// Without trailing zeros; `None` if it has too many digits.
    pub fn to_decimal(self) -> Option<Decimal> {
        Decimal::from_str_exact(&self.to_string()).ok()
    }
}

pub(crate) fn overflow() -> QueryError {
    QueryError::Invalid("Overflow: a number has more than 36 digits before the point.".into())
}

pub(crate) fn integer_overflow<T>() -> Result<T> {
    invalid("Overflow: a whole number has passed 64 bits. Cast its operands to numeric.")
}

impl From<Decimal> for Number {
    #[inline]
    fn from(decimal: Decimal) -> Self {
        // 29 digits and 28 places at most, so this can neither wrap nor go out of bounds.
        let factor = POWERS_OF_TEN[usize::from(PLACES) - decimal.scale() as usize];
        Self(scaled(decimal.mantissa(), factor))
    }
}

impl From<i64> for Number {
    #[inline]
    fn from(integer: i64) -> Self {
        Self(scaled(integer.into(), POWERS_OF_TEN[usize::from(PLACES)]))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = usize::from(PLACES);
        let digits = format!("{:01$}", wide(self.0).magnitude(), places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        let sign = if self.0.is_negative() { "-" } else { "" };
        match fraction.trim_end_matches('0') {
            "" => write!(f, "{sign}{whole}"),
            fraction => write!(f, "{sign}{whole}.{fraction}"),
        }
    }
}
