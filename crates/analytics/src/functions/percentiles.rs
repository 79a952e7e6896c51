//! Exact `median`, `percentile_cont` and `percentile_disc`. The last two are planned with three
//! arguments: the value, the fraction, and whether the order is descending.

use std::slice;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, make_comparator, new_empty_array};
use datafusion::arrow::compute::{SortOptions, concat, filter, is_not_null};
use datafusion::arrow::datatypes::{DataType, Decimal256Type, Field, FieldRef};
use datafusion::common::utils::SingleRowListArrayBuilder;
use datafusion::common::{Result, ScalarValue};
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, Signature, Volatility,
};

use crate::QueryError;
use crate::arrays::{Scalar, bytes_of, type_name};
use crate::budget::Budget;
use crate::error::{Carry, invalid};
use crate::number::{DIGITS, Number, PLACES, Rounding, Toward};

const DISCRETE: &str = "percentile_disc";
/// What an array takes beside its values.
const PART_BYTES: usize = 128;

#[derive(Debug, Clone)]
pub(super) struct Percentile {
    name: &'static str,
    signature: Signature,
    rounding: Arc<Rounding>,
    budget: Arc<Budget>,
}

identified_by_name!(Percentile);

impl Percentile {
    pub fn functions(
        rounding: &Arc<Rounding>,
        budget: &Arc<Budget>,
    ) -> [(&'static str, Arc<AggregateUDF>); 3] {
        ["median", "percentile_cont", DISCRETE].map(|name| {
            let signature = Signature::user_defined(Volatility::Immutable);
            let (rounding, budget) = (Arc::clone(rounding), Arc::clone(budget));
            (name, Arc::new(Self { name, signature, rounding, budget }.into()))
        })
    }
}

fn is_number(given: &DataType) -> bool {
    matches!(type_name(given), "integer" | "numeric" | "null")
}

impl AggregateUDFImpl for Percentile {
    fn name(&self) -> &str {
        self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn coerce_types(&self, given: &[DataType]) -> Result<Vec<DataType>> {
        let widened = |(at, given): (usize, &DataType)| {
            let is_kept = at == 0 && self.name == DISCRETE || !is_number(given);
            if is_kept { given.clone() } else { Number::TYPE }
        };
        Ok(given.iter().enumerate().map(widened).collect())
    }

    fn return_type(&self, given: &[DataType]) -> Result<DataType> {
        match (self.name, given) {
            (DISCRETE, [value, fraction, _]) if is_number(fraction) => Ok(value.clone()),
            ("percentile_cont", [value, fraction, _])
                if is_number(value) && is_number(fraction) =>
            {
                Ok(Number::TYPE)
            }
            ("median", [value]) if is_number(value) => Ok(Number::TYPE),
            _ => invalid(
                "median and percentile_cont take numbers. For dates or text, write \
                 percentile_disc(0.5) WITHIN GROUP (ORDER BY x).",
            )
            .carry(),
        }
    }

    fn state_fields(&self, call: StateFieldsArgs<'_>) -> Result<Vec<FieldRef>> {
        let field = |part, kind| Arc::new(Field::new(format!("{}[{part}]", call.name), kind, true));
        let values = DataType::new_list(call.return_type().clone(), true);
        Ok(vec![
            field("values", values),
            field("fraction", Number::TYPE),
            field("desc", bool::TYPE),
        ])
    }

    fn accumulator(&self, call: AccumulatorArgs<'_>) -> Result<Box<dyn Accumulator>> {
        let half = Number::from(rust_decimal::Decimal::new(5, 1));
        Ok(Box::new(Sample {
            function: self.clone(),
            kind: call.return_type().clone(),
            parts: Vec::new(),
            bytes: 0,
            fraction: (self.name == "median").then_some(half),
            is_descending: false,
        }))
    }
}

#[derive(Debug)]
struct Sample {
    function: Percentile,
    kind: DataType,
    /// The values in the order of their coming, without NULLs.
    parts: Vec<ArrayRef>,
    bytes: usize,
    fraction: Option<Number>,
    is_descending: bool,
}

impl Sample {
    fn add(&mut self, values: &ArrayRef) -> Result<()> {
        let part = filter(values, &is_not_null(values)?)?;
        self.bytes += bytes_of(slice::from_ref(&part))? + PART_BYTES;
        self.parts.push(part);
        Ok(())
    }

    /// Joins the parts into one.
    fn values(&mut self) -> Result<ArrayRef> {
        let all = match &self.parts[..] {
            [] => new_empty_array(&self.kind),
            parts => concat(&Vec::from_iter(parts.iter().map(AsRef::as_ref)))?,
        };
        self.keep(Arc::clone(&all))?;
        Ok(all)
    }

    fn keep(&mut self, values: ArrayRef) -> Result<()> {
        self.parts = vec![values];
        self.bytes = bytes_of(&self.parts)?;
        Ok(())
    }

    fn settle(&mut self, settings: &[ArrayRef]) -> Result<(), QueryError> {
        let [fractions, orders] = settings else { return Ok(()) };
        let fractions = fractions.as_primitive::<Decimal256Type>().iter().flatten().map(Number);
        let known = self.fraction;
        for fraction in fractions.filter(|it| Some(*it) != known) {
            if *self.fraction.get_or_insert(fraction) != fraction
                || !(Number::default()..=1.into()).contains(&fraction)
            {
                return invalid("A percentile takes one constant from 0 to 1, such as 0.9.");
            }
        }
        self.is_descending |= orders.as_boolean().true_count() > 0;
        Ok(())
    }

    /// There is at least one of the `values`.
    fn at(&self, values: &ArrayRef, fraction: Number) -> Result<ScalarValue> {
        let (count, rounding) = (values.len() as i64, &self.function.rounding);
        let options = SortOptions { descending: self.is_descending, nulls_first: false };
        let order = make_comparator(values, values, options)?;
        let mut rows = Vec::from_iter(0..values.len());
        let mut row =
            |place: i64| *rows.select_nth_unstable_by(place as usize, |a, b| order(*a, *b)).1;
        let share = |count: i64, toward| {
            let place = fraction.times(count.into(), rounding)?;
            Ok((place, place.rounded(0, toward)?.to_integer()?))
        };
        if self.function.name == DISCRETE {
            let (_, place) = share(count, Toward::Ceiling).carry()?;
            return ScalarValue::try_from_array(values, row(place.max(1) - 1));
        }
        let (place, below) = share(count - 1, Toward::Floor).carry()?;
        let [low, high] = [below, (below + 1).min(count - 1)]
            .map(|place| Number(values.as_primitive::<Decimal256Type>().value(row(place))));
        let between = || low.plus(high.minus(low)?.times(place.minus(below.into())?, rounding)?);
        Ok(scalar(Some(between().carry()?)))
    }
}

fn scalar(number: Option<Number>) -> ScalarValue {
    ScalarValue::Decimal256(number.map(|it| it.0), DIGITS, PLACES.cast_signed())
}

impl Accumulator for Sample {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.settle(&values[1..]).carry()?;
        self.add(&values[0])
    }

    /// A window's frame loses its earliest rows.
    fn retract_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        let (all, gone) = (self.values()?, values[0].len() - values[0].logical_null_count());
        self.keep(all.slice(gone, all.len() - gone))
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn merge_batch(&mut self, state: &[ArrayRef]) -> Result<()> {
        self.settle(&state[1..]).carry()?;
        state[0].as_list::<i32>().iter().flatten().try_for_each(|values| self.add(&values))
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        // A window asks again for each row, without yielding.
        self.function.budget.check_time().carry()?;
        let values = self.values()?;
        match self.fraction.filter(|_| !values.is_empty()) {
            Some(fraction) => self.at(&values, fraction),
            None => ScalarValue::try_from(&self.kind),
        }
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        let values = SingleRowListArrayBuilder::new(self.values()?).build_list_scalar();
        Ok(vec![values, scalar(self.fraction), self.is_descending.into()])
    }

    fn size(&self) -> usize {
        size_of::<Self>() + self.bytes
    }
}
