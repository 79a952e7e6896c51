//! `sum` and `avg` that cannot wrap: over groups, over everything, and over a moving window.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, BooleanArray};
use datafusion::arrow::datatypes::{DataType, Decimal256Type, Field, FieldRef, Int64Type};
use datafusion::common::{DataFusionError, Result, ScalarValue};
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, EmitTo, GroupsAccumulator, Signature, Volatility,
};

use crate::QueryError;
use crate::arrays::{Scalar, type_name};
use crate::error::{Carry, invalid};
use crate::number::{Number, Rounding, overflow};

#[derive(Debug)]
pub(super) struct Total {
    name: &'static str,
    signature: Signature,
    rounding: Arc<Rounding>,
}

identified_by_name!(Total);

impl Total {
    pub fn functions(rounding: &Arc<Rounding>) -> [(&'static str, Arc<AggregateUDF>); 2] {
        ["sum", "avg"].map(|name| {
            let signature = Signature::user_defined(Volatility::Immutable);
            (name, Arc::new(Self { name, signature, rounding: Arc::clone(rounding) }.into()))
        })
    }

    fn tallies(&self, call: &AccumulatorArgs<'_>, groups: usize) -> Box<Tallies> {
        let finish = match self.name {
            "avg" => Finish::Average(Arc::clone(&self.rounding)),
            _ if call.return_type().is_integer() => Finish::Integer,
            _ => Finish::Decimal,
        };
        Box::new(Tallies { groups: vec![Tally::default(); groups], finish })
    }
}

impl AggregateUDFImpl for Total {
    fn name(&self) -> &str {
        self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn coerce_types(&self, given: &[DataType]) -> Result<Vec<DataType>> {
        let widened = |given: &DataType| match type_name(given) {
            "integer" => i64::TYPE,
            "numeric" | "null" => Number::TYPE,
            _ => given.clone(),
        };
        Ok(given.iter().map(widened).collect())
    }

    fn return_type(&self, given: &[DataType]) -> Result<DataType> {
        match given.iter().map(type_name).collect::<Vec<_>>()[..] {
            ["integer"] if self.name == "sum" => Ok(i64::TYPE),
            ["integer" | "numeric" | "null"] => Ok(Number::TYPE),
            ref other => {
                invalid(format!("`{}` takes one number, not ({}).", self.name, other.join(", ")))
                    .carry()
            }
        }
    }

    fn state_fields(&self, call: StateFieldsArgs<'_>) -> Result<Vec<FieldRef>> {
        let field = |part, kind| Arc::new(Field::new(format!("{}[{part}]", call.name), kind, true));
        Ok(vec![field("sum", Number::TYPE), field("count", i64::TYPE)])
    }

    fn accumulator(&self, call: AccumulatorArgs<'_>) -> Result<Box<dyn Accumulator>> {
        Ok(self.tallies(&call, 1))
    }

    fn groups_accumulator_supported(&self, _: AccumulatorArgs<'_>) -> bool {
        true
    }

    fn create_groups_accumulator(
        &self,
        call: AccumulatorArgs<'_>,
    ) -> Result<Box<dyn GroupsAccumulator>> {
        Ok(self.tallies(&call, 0))
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    sum: Number,
    count: i64,
}

/// It has no size, so that it costs nothing in the loop over rows.
struct Overflow;

impl From<Overflow> for DataFusionError {
    fn from(_: Overflow) -> Self {
        Self::External(Box::new(overflow()))
    }
}

impl Tally {
    /// Gives each row's place and number, unless it is NULL or an aggregate's FILTER leaves it out.
    fn for_rows(
        values: &[ArrayRef],
        filter: Option<&BooleanArray>,
        mut each: impl FnMut(usize, Self) -> Result<(), Overflow>,
    ) -> Result<()> {
        let is_kept = |row| filter.is_none_or(|filter| filter.is_valid(row) && filter.value(row));
        let mut give = |row, number: Option<Number>| match number {
            Some(sum) if is_kept(row) => each(row, Self { sum, count: 1 }),
            _ => Ok(()),
        };
        let added = match values[0].as_primitive_opt::<Int64Type>() {
            Some(whole) => {
                whole.iter().enumerate().try_for_each(|(row, it)| give(row, it.map(Number::from)))
            }
            None => match values[0].as_primitive::<Decimal256Type>() {
                all if all.null_count() == 0 => all
                    .values()
                    .iter()
                    .enumerate()
                    .try_for_each(|(row, it)| give(row, Some(Number(*it)))),
                some => some.iter().enumerate().try_for_each(|(row, it)| give(row, it.map(Number))),
            },
        };
        Ok(added?)
    }

    fn of_state(state: &[ArrayRef]) -> Result<Vec<Self>> {
        let pairs = Number::read(&state[0]).carry()?.into_iter().zip(i64::read(&state[1]).carry()?);
        let tally = |(sum, count)| Some(Self { sum: sum?, count: count? });
        Ok(pairs.map(|pair| tally(pair).unwrap_or_default()).collect())
    }

    fn state(tallies: &[Self]) -> Vec<ArrayRef> {
        let sums = tallies.iter().map(|it| Some(it.sum));
        let counts = tallies.iter().map(|it| Some(it.count));
        vec![Number::array(sums), i64::array(counts)]
    }

    #[inline]
    fn add(&mut self, other: Self) -> Result<(), Overflow> {
        self.sum = self.sum.checked_add(other.sum).ok_or(Overflow)?;
        self.count += other.count;
        Ok(())
    }
}

#[derive(Debug)]
enum Finish {
    Integer,
    Decimal,
    Average(Arc<Rounding>),
}

impl Finish {
    fn apply(&self, tallies: &[Tally]) -> Result<ArrayRef> {
        fn each<T: Scalar>(
            tallies: &[Tally],
            finish: impl Fn(&Tally) -> Result<T, QueryError>,
        ) -> Result<ArrayRef> {
            let values = tallies.iter().map(|it| (it.count > 0).then(|| finish(it)).transpose());
            values.collect::<Result<Vec<_>, _>>().map(T::array).carry()
        }
        match self {
            Self::Integer => each(tallies, |tally| tally.sum.to_integer()),
            Self::Decimal => each(tallies, |tally| Ok(tally.sum)),
            Self::Average(rounding) => {
                each(tallies, |tally| tally.sum.divided_by(tally.count.into(), rounding))
            }
        }
    }
}

/// As a plain [`Accumulator`] it has one group.
#[derive(Debug)]
struct Tallies {
    groups: Vec<Tally>,
    finish: Finish,
}

impl GroupsAccumulator for Tallies {
    fn update_batch(
        &mut self,
        values: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
        total: usize,
    ) -> Result<()> {
        self.groups.resize(total, Tally::default());
        Tally::for_rows(values, filter, |row, tally| self.groups[groups[row]].add(tally))
    }

    fn merge_batch(&mut self, state: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.groups.resize(total, Tally::default());
        let mut parts = Tally::of_state(state)?.into_iter().zip(groups);
        Ok(parts.try_for_each(|(part, at)| self.groups[*at].add(part))?)
    }

    fn evaluate(&mut self, emit: EmitTo) -> Result<ArrayRef> {
        self.finish.apply(&emit.take_needed(&mut self.groups))
    }

    fn state(&mut self, emit: EmitTo) -> Result<Vec<ArrayRef>> {
        Ok(Tally::state(&emit.take_needed(&mut self.groups)))
    }

    fn convert_to_state(
        &self,
        values: &[ArrayRef],
        filter: Option<&BooleanArray>,
    ) -> Result<Vec<ArrayRef>> {
        let mut tallies = vec![Tally::default(); values[0].len()];
        Tally::for_rows(values, filter, |row, tally| tallies[row].add(tally))?;
        Ok(Tally::state(&tallies))
    }

    fn size(&self) -> usize {
        self.groups.capacity() * size_of::<Tally>()
    }
}

impl Accumulator for Tallies {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        Tally::for_rows(values, None, |_, tally| self.groups[0].add(tally))
    }

    fn retract_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        Tally::for_rows(values, None, |_, Tally { sum, count }| {
            self.groups[0].add(Tally { sum: Number(sum.0.wrapping_neg()), count: -count })
        })
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn merge_batch(&mut self, state: &[ArrayRef]) -> Result<()> {
        Ok(Tally::of_state(state)?.into_iter().try_for_each(|part| self.groups[0].add(part))?)
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        ScalarValue::try_from_array(&self.finish.apply(&self.groups)?, 0)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Tally::state(&self.groups).iter().map(|it| ScalarValue::try_from_array(it, 0)).collect()
    }

    fn size(&self) -> usize {
        size_of::<Self>()
    }
}
