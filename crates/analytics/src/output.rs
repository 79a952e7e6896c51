//! From the engine's columns to the table that people and models read.

use countersign_table::{Column, Kind, Value};
use datafusion::arrow::array::{ArrayRef, RecordBatch};
use datafusion::arrow::compute::{CastOptions, cast_with_options};
use datafusion::arrow::datatypes::Field;
use datafusion::common::Result;
use jiff::Timestamp;
use jiff::civil::Date;

use crate::arrays::{Scalar, Text, type_name};
use crate::error::Carry;
use crate::number::{Number, Rounding, Toward};
use crate::plan::Lineage;
use crate::scan::SourceColumn;
use crate::syntax::{Spellings, fold};

/// What [`Value::Decimal`] can always hold.
const MOST_DIGITS: i64 = 28;
/// A quotient that does not end shows this many places, and at least as many digits.
const QUOTIENT_DIGITS: i64 = 16;
const PLACES_OF_AN_AMOUNT: u32 = 2;

pub(crate) struct Output<'a> {
    pub batches: &'a [RecordBatch],
    pub spellings: &'a Spellings,
    pub rounding: &'a Rounding,
}

impl Output<'_> {
    pub fn column(
        &self,
        at: usize,
        field: &Field,
        lineage: &Lineage,
    ) -> Result<(Column, Vec<Value>)> {
        let origin = lineage.origin.as_ref().map(SourceColumn::field);
        let (kind, values) = match type_name(field.data_type()) {
            "boolean" => (Kind::Boolean, self.values::<bool>(at, Value::from)?),
            "integer" => (Kind::Integer, self.values::<i64>(at, Value::from)?),
            "numeric" => self.numbers(at, lineage)?,
            "date" => (Kind::Date, self.values::<Date>(at, Value::from)?),
            "timestamp" => (Kind::Timestamp, self.values::<Timestamp>(at, Value::from)?),
            _ if origin.is_some_and(|origin| origin.kind == Kind::Guid) => {
                let guid = |text: Text| Value::parse(Kind::Guid, &text).unwrap_or_default();
                (Kind::Guid, self.values(at, guid)?)
            }
            _ => (Kind::Text, self.values(at, Value::Text)?),
        };
        let name = match origin {
            Some(origin) if !lineage.renamed && fold(&origin.name) == *field.name() => &origin.name,
            _ => self.spellings.of(field.name()),
        };
        Ok((Column { name: name.to_owned(), kind }, values))
    }

    fn read<T: Scalar>(&self, at: usize) -> Result<Vec<Option<T>>> {
        let strict = CastOptions { safe: false, ..CastOptions::default() };
        let mut all = Vec::new();
        for batch in self.batches {
            let array: ArrayRef = cast_with_options(batch.column(at), &T::TYPE, &strict)?;
            all.extend(T::read(&array).carry()?);
        }
        Ok(all)
    }

    fn values<T: Scalar>(&self, at: usize, value: impl Fn(T) -> Value) -> Result<Vec<Value>> {
        Ok(present(self.read(at)?, value))
    }

    /// A column with an exact number too long for a decimal is text, so that no digit is lost.
    fn numbers(&self, at: usize, lineage: &Lineage) -> Result<(Kind, Vec<Value>)> {
        let mut numbers = self.read::<Number>(at)?;
        if lineage.quotient && self.rounding.happened() {
            for number in numbers.iter_mut().flatten().filter(|it| it.to_decimal().is_none()) {
                let whole = number.magnitude();
                let places = (QUOTIENT_DIGITS - whole.min(0)).min(MOST_DIGITS - whole.max(0));
                *number = number.rounded(places.max(0), Toward::Nearest).carry()?;
            }
        }
        let amount = lineage.inputs.iter().any(SourceColumn::is_fractional);
        let places = lineage.places.unwrap_or(if amount { PLACES_OF_AN_AMOUNT } else { 0 });
        let decimals = numbers.iter().map(|number| {
            let Some(number) = number else { return Some(Value::Null) };
            let mut decimal = number.to_decimal()?;
            decimal.rescale(places.clamp(decimal.scale(), MOST_DIGITS as u32));
            Some(decimal.into())
        });
        Ok(match decimals.collect() {
            Some(decimals) => (Kind::Decimal, decimals),
            None => (Kind::Text, present(numbers, |number| number.to_string().into())),
        })
    }
}

fn present<T>(cells: Vec<Option<T>>, value: impl Fn(T) -> Value) -> Vec<Value> {
    cells.into_iter().map(|cell| cell.map_or(Value::Null, &value)).collect()
}
