//! `sum` and `avg` that cannot wrap: over groups, over everything, and over a moving window.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, BooleanArray};
use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::{Result, ScalarValue};
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, EmitTo, GroupsAccumulator, Signature, Volatility,
};

use crate::QueryError;
use crate::arrays::{Scalar, type_name};
use crate::error::{Carry, invalid};
use crate::number::{Number, Rounding};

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

impl Tally {
    /// One for each row; an empty one where it is NULL or an aggregate's FILTER leaves it out.
    fn of_rows(values: &[ArrayRef], filter: Option<&BooleanArray>) -> Result<Vec<Self>> {
        let numbers = if values[0].data_type().is_integer() {
            i64::read(&values[0]).carry()?.into_iter().map(|it| it.map(Number::from)).collect()
        } else {
            Number::read(&values[0]).carry()?
        };
        let kept = |row| filter.is_none_or(|filter| filter.is_valid(row) && filter.value(row));
        let tallies = numbers.into_iter().enumerate().map(|(row, number)| match number {
            Some(sum) if kept(row) => Self { sum, count: 1 },
            _ => Self::default(),
        });
        Ok(tallies.collect())
    }

    fn of_state(state: &[ArrayRef]) -> Result<Vec<Self>> {
        let pairs = Number::read(&state[0]).carry()?.into_iter().zip(i64::read(&state[1]).carry()?);
        let tally = |(sum, count)| Some(Self { sum: sum?, count: count? });
        Ok(pairs.map(|pair| tally(pair).unwrap_or_default()).collect())
    }

    fn state(tallies: &[Self]) -> Vec<ArrayRef> {
        let (sums, counts) = tallies.iter().map(|it| (Some(it.sum), Some(it.count))).unzip();
        vec![Number::array(sums), i64::array(counts)]
    }

    fn add(&mut self, other: Self) -> Result<()> {
        *self = Self { sum: self.sum.plus(other.sum).carry()?, count: self.count + other.count };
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
            values.collect::<Result<_, _>>().map(T::array).carry()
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

impl Tallies {
    fn spread(&mut self, rows: Vec<Tally>, groups: &[usize], total: usize) -> Result<()> {
        self.groups.resize(total, Tally::default());
        rows.into_iter().zip(groups).try_for_each(|(row, &group)| self.groups[group].add(row))
    }
}

impl GroupsAccumulator for Tallies {
    fn update_batch(
        &mut self,
        values: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
        total: usize,
    ) -> Result<()> {
        self.spread(Tally::of_rows(values, filter)?, groups, total)
    }

    fn merge_batch(&mut self, state: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.spread(Tally::of_state(state)?, groups, total)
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
        Ok(Tally::state(&Tally::of_rows(values, filter)?))
    }

    fn size(&self) -> usize {
        self.groups.capacity() * size_of::<Tally>()
    }
}

impl Accumulator for Tallies {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        Tally::of_rows(values, None)?.into_iter().try_for_each(|row| self.groups[0].add(row))
    }

    fn retract_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        Tally::of_rows(values, None)?.into_iter().try_for_each(|Tally { sum, count }| {
            self.groups[0].add(Tally { sum: Number(sum.0.wrapping_neg()), count: -count })
        })
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn merge_batch(&mut self, state: &[ArrayRef]) -> Result<()> {
        Tally::of_state(state)?.into_iter().try_for_each(|part| self.groups[0].add(part))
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
