//! An aggregate over the numbers of rows: 1 where a group holds one twice, and otherwise NULL.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, BooleanArray, new_null_array};
use datafusion::arrow::datatypes::{DataType, Int64Type};
use datafusion::common::{HashMap, Result, ScalarValue};
use datafusion::logical_expr::function::AccumulatorArgs;
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, EmitTo, GroupsAccumulator, Signature, Volatility,
};

use crate::arrays::Scalar;

/// For a whole query. They come on top of its memory limit, so that a check cannot fail it.
const MOST_REMEMBERED: usize = 200_000;

#[derive(Debug)]
pub(super) struct Repeats {
    name: &'static str,
    signature: Signature,
    room: Arc<AtomicUsize>,
}

identified_by_name!(Repeats);

impl Repeats {
    pub fn function() -> Arc<AggregateUDF> {
        let signature = Signature::exact(vec![i64::TYPE], Volatility::Immutable);
        let room = Arc::new(MOST_REMEMBERED.into());
        Arc::new(Self { name: "repeats", signature, room }.into())
    }

    fn seen(&self, groups: usize) -> Box<Seen> {
        let room = Arc::clone(&self.room);
        Box::new(Seen {
            times: HashMap::new(),
            ascending: Vec::new(),
            greatest: 0,
            repeats: vec![0; groups],
            emitted: 0,
            room,
        })
    }
}

impl AggregateUDFImpl for Repeats {
    fn name(&self) -> &str {
        self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(i64::TYPE)
    }

    fn accumulator(&self, _: AccumulatorArgs<'_>) -> Result<Box<dyn Accumulator>> {
        Ok(self.seen(1))
    }

    fn groups_accumulator_supported(&self, _: AccumulatorArgs<'_>) -> bool {
        true
    }

    fn create_groups_accumulator(
        &self,
        _: AccumulatorArgs<'_>,
    ) -> Result<Box<dyn GroupsAccumulator>> {
        Ok(self.seen(0))
    }
}

/// As a plain [`Accumulator`] it has one group.
#[derive(Debug)]
struct Seen {
    /// By group and row.
    times: HashMap<(usize, i64), usize>,
    /// Not yet in `times`. Most rows come in the order of their numbers, and then are surely new.
    ascending: Vec<(usize, i64)>,
    /// No row that it remembers has a greater number.
    greatest: i64,
    repeats: Vec<usize>,
    /// Groups are numbered anew once the first of them have been given out.
    emitted: usize,
    room: Arc<AtomicUsize>,
}

fn rows(values: &[ArrayRef]) -> impl Iterator<Item = Option<i64>> {
    values[0].as_primitive::<Int64Type>().iter()
}

impl Seen {
    fn add(&mut self, group: usize, row: i64) {
        let key = (self.emitted + group, row);
        if row > self.greatest {
            if self.take_room() {
                self.greatest = row;
                self.ascending.push(key);
            }
        } else if let Some(times) = self.times().get_mut(&key) {
            *times += 1;
            self.repeats[group] += 1;
        } else if self.take_room() {
            self.times.insert(key, 1);
        }
    }

    /// A query has one thread, so nothing comes between the two steps.
    fn take_room(&self) -> bool {
        let room = self.room.load(Relaxed);
        self.room.store(room.saturating_sub(1), Relaxed);
        room > 0
    }

    fn times(&mut self) -> &mut HashMap<(usize, i64), usize> {
        if !self.ascending.is_empty() {
            self.times.extend(self.ascending.drain(..).map(|key| (key, 1)));
        }
        &mut self.times
    }

    fn remembered(&self) -> usize {
        self.times.len() + self.ascending.len()
    }
}

impl Drop for Seen {
    fn drop(&mut self) {
        self.room.fetch_add(self.remembered(), Relaxed);
    }
}

impl GroupsAccumulator for Seen {
    fn update_batch(
        &mut self,
        values: &[ArrayRef],
        groups: &[usize],
        _: Option<&BooleanArray>,
        total: usize,
    ) -> Result<()> {
        self.repeats.resize(total, 0);
        let pairs = rows(values).zip(groups).filter_map(|(row, group)| Some((*group, row?)));
        pairs.for_each(|(group, row)| self.add(group, row));
        Ok(())
    }

    fn merge_batch(&mut self, state: &[ArrayRef], groups: &[usize], total: usize) -> Result<()> {
        self.repeats.resize(total, 0);
        for (found, group) in rows(state).zip(groups) {
            self.repeats[*group] += usize::from(found.is_some());
        }
        Ok(())
    }

    fn evaluate(&mut self, emit: EmitTo) -> Result<ArrayRef> {
        let repeats = emit.take_needed(&mut self.repeats);
        self.emitted += repeats.len();
        let before = self.remembered();
        self.times.retain(|(group, _), _| *group >= self.emitted);
        self.ascending.retain(|(group, _)| *group >= self.emitted);
        self.room.fetch_add(before - self.remembered(), Relaxed);
        Ok(i64::array(repeats.into_iter().map(|count| (count > 0).then_some(1))))
    }

    fn state(&mut self, emit: EmitTo) -> Result<Vec<ArrayRef>> {
        Ok(vec![GroupsAccumulator::evaluate(self, emit)?])
    }

    fn convert_to_state(
        &self,
        values: &[ArrayRef],
        _: Option<&BooleanArray>,
    ) -> Result<Vec<ArrayRef>> {
        Ok(vec![new_null_array(&i64::TYPE, values[0].len())])
    }

    fn size(&self) -> usize {
        self.repeats.capacity() * size_of::<usize>()
    }
}

impl Accumulator for Seen {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        rows(values).flatten().for_each(|row| self.add(0, row));
        Ok(())
    }

    fn retract_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        for row in rows(values).flatten() {
            if let Some(times) = self.times().get_mut(&(0, row)).filter(|times| **times > 1) {
                *times -= 1;
                self.repeats[0] -= 1;
            } else if self.times.remove(&(0, row)).is_some() {
                self.room.fetch_add(1, Relaxed);
            }
        }
        Ok(())
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn merge_batch(&mut self, state: &[ArrayRef]) -> Result<()> {
        self.repeats[0] += rows(state).flatten().count();
        Ok(())
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        Ok(ScalarValue::Int64((self.repeats[0] > 0).then_some(1)))
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![Accumulator::evaluate(self)?])
    }

    fn size(&self) -> usize {
        size_of::<Self>()
    }
}
