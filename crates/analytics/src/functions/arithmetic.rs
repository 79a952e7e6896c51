//! Operators, rounding and conversions on numbers. Each is exact or fails.

use std::sync::Arc;

use compact_str::ToCompactString;
use countersign_table::{Kind, Value};

use super::overload::Overloads;
use crate::arrays::Text;
use crate::error::{Result, invalid};
use crate::number::{Number, Rounding, Toward, integer_overflow};

fn checked(result: Option<i64>) -> Result<i64> {
    result.map_or_else(integer_overflow, Ok)
}

pub(super) fn define(all: &mut Overloads, rounding: &Arc<Rounding>) {
    all.add("+", |(a, b): (i64, i64)| checked(a.checked_add(b)));
    all.add("+", |(a, b): (Number, Number)| a.plus(b));
    all.add("-", |(a, b): (i64, i64)| checked(a.checked_sub(b)));
    all.add("-", |(a, b): (Number, Number)| a.minus(b));
    all.add("*", |(a, b): (i64, i64)| checked(a.checked_mul(b)));
    let shared = Arc::clone(rounding);
    all.add("*", move |(a, b): (Number, Number)| a.times(b, &shared));
    let shared = Arc::clone(rounding);
    all.add("/", move |(a, b): (Number, Number)| a.divided_by(b, &shared));
    for name in ["%", "mod"] {
        all.add(name, |(a, b): (i64, i64)| match a.checked_rem(b) {
            Some(rest) => Ok(rest),
            // A divisor of zero, or the one quotient that overflows.
            None => Number::from(a).remainder(b.into())?.to_integer(),
        });
        all.add(name, |(a, b): (Number, Number)| a.remainder(b));
    }

    all.add("abs", |(x,): (i64,)| checked(x.checked_abs()));
    all.add("abs", |(x,): (Number,)| Ok(Number(x.0.wrapping_abs())));
    all.add("sign", |(x,): (Number,)| Ok(x.0.cmp(&Number::default().0) as i64));
    for (name, toward) in [
        ("round", Toward::Nearest),
        ("trunc", Toward::Zero),
        ("floor", Toward::Floor),
        ("ceil", Toward::Ceiling),
        ("ceiling", Toward::Ceiling),
    ] {
        all.add(name, move |(x,): (Number,)| x.rounded(0, toward));
        all.add(name, move |(x, places): (Number, i64)| x.rounded(places, toward));
    }

    all.add("to_char", |(x, pattern): (Number, Text)| super::number_format::format(x, &pattern));

    all.add("::ntile", |(place, rows, tiles): (i64, i64, i64)| {
        if tiles < 1 {
            return invalid("ntile takes a whole number above 0.");
        }
        // The first tiles have one row more than the others.
        let (size, larger) = (rows / tiles, rows % tiles);
        Ok(match place - 1 - larger * (size + 1) {
            ..0 => (place - 1) / (size + 1) + 1,
            past => larger + past / size.max(1) + 1,
        })
    });
    all.add("::numeric", |(x,): (i64,)| Ok(Number::from(x)));
    all.add("::numeric", |(x,): (bool,)| Ok(Number::from(i64::from(x))));
    all.add("::numeric", |(text,): (Text,)| match Value::parse(Kind::Decimal, text.trim()) {
        Ok(number) => Ok(Number::from(number.as_decimal().unwrap_or_default())),
        Err(error) => invalid(format!("{error}.")),
    });
    all.add("::integer", |(x,): (Number,)| x.to_integer());
    all.add("::text", |(x,): (Number,)| Ok(x.to_compact_string()));
}
