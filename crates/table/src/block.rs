//! Rows held as columns. A ledger has many rows but few accounts and days, so what depends on one of
//! those is worked out once for each value.

use std::collections::HashMap;
use std::sync::Arc;

use crate::Value;

const UNUSED: u32 = u32::MAX;

/// One column of some rows, cheap to clone. The default is a column that was not read, which is `Null` throughout.
#[derive(Debug, Clone, Default)]
pub struct Cells {
    /// Each is the value of at least one row.
    values: Arc<Vec<Value>>,
    /// For each row, its place in `values`. Without them, each row has a value of its own.
    codes: Option<Arc<Vec<u32>>>,
}

impl Cells {
    /// `codes` name each of the values at least once.
    pub fn new(values: Vec<Value>, codes: Vec<u32>) -> Self {
        Self { values: values.into(), codes: Some(codes.into()) }
    }

    /// Holds equal values once. Numbers are left apart, since 5 and 5.00 are equal and yet differ.
    pub fn coded(values: Vec<Value>) -> Self {
        if values.first().is_none_or(|it| it.as_decimal().is_some()) {
            return values.into();
        }
        let mut places = HashMap::new();
        let mut distinct = Vec::new();
        let codes = values.iter().map(|value| {
            *places.entry(value).or_insert_with(|| {
                distinct.push(value.clone());
                distinct.len() as u32 - 1
            })
        });
        let codes = Some(Arc::new(codes.collect()));
        if distinct.len() * 2 > values.len() {
            values.into()
        } else {
            Self { values: distinct.into(), codes }
        }
    }

    pub fn repeated(value: Value, rows: usize) -> Self {
        Self::new(vec![value; rows.min(1)], vec![0; rows])
    }

    /// Every value that some row has, and perhaps more than once.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    pub fn codes(&self) -> Option<&[u32]> {
        self.codes.as_deref().map(Vec::as_slice)
    }

    pub fn get(&self, row: usize) -> &Value {
        let at = self.codes.as_ref().map_or(row, |codes| codes[row] as usize);
        self.values.get(at).unwrap_or(&Value::Null)
    }

    #[must_use]
    pub fn map(&self, change: impl FnMut(&Value) -> Value) -> Self {
        Self {
            values: Arc::new(self.values.iter().map(change).collect()),
            codes: self.codes.clone(),
        }
    }

    /// What `combine` makes of each row's two values.
    #[must_use]
    pub fn zip(
        &self,
        other: &Self,
        rows: usize,
        combine: impl Fn(&Value, &Value) -> Value,
    ) -> Self {
        let width = other.values.len();
        let pairs = self.values.len() * width;
        let (Some(own), Some(others), true) = (self.codes(), other.codes(), pairs <= rows * 4)
        else {
            return Vec::from_iter((0..rows).map(|row| combine(self.get(row), other.get(row))))
                .into();
        };
        let codes = own.iter().zip(others).map(|(a, b)| a * width as u32 + b);
        Self::of_codes(pairs, codes.collect(), |at| {
            combine(&self.values[at / width], &other.values[at % width])
        })
    }

    /// Takes out of `kept` the rows whose value fails the test.
    pub fn sift(&self, kept: &mut [bool], mut test: impl FnMut(&Value) -> bool) {
        if self.values.is_empty() {
            let passes = test(&Value::Null);
            return kept.iter_mut().for_each(|is_kept| *is_kept &= passes);
        }
        let Some(codes) = self.codes() else {
            let rows = kept.iter_mut().zip(self.values.iter());
            return rows.for_each(|(is_kept, it)| *is_kept = *is_kept && test(it));
        };
        let passes = Vec::from_iter(self.values.iter().map(test));
        match count_kept(&passes) {
            0 => kept.fill(false),
            all if all == passes.len() => {}
            _ => kept.iter_mut().zip(codes).for_each(|(it, at)| *it &= passes[*at as usize]),
        }
    }

    #[must_use]
    pub fn take(&self, rows: &[usize]) -> Self {
        match self.codes() {
            Some(codes) => {
                let codes = rows.iter().map(|row| codes[*row]).collect();
                Self::of_codes(self.values.len(), codes, |at| self.values[at].clone())
            }
            None if self.values.is_empty() => Self::default(),
            None => Vec::from_iter(rows.iter().map(|row| self.values[*row].clone())).into(),
        }
    }

    /// Of so many possible values, holds those that `codes` name.
    pub fn of_codes(possible: usize, mut codes: Vec<u32>, value: impl Fn(usize) -> Value) -> Self {
        let mut places = vec![UNUSED; possible];
        codes.iter().for_each(|code| places[*code as usize] = 0);
        let mut values = Vec::new();
        for (code, place) in places.iter_mut().enumerate().filter(|(_, it)| **it != UNUSED) {
            *place = values.len() as u32;
            values.push(value(code));
        }
        if values.len() < possible {
            codes.iter_mut().for_each(|code| *code = places[*code as usize]);
        }
        Self::new(values, codes)
    }
}

impl From<Vec<Value>> for Cells {
    fn from(values: Vec<Value>) -> Self {
        Self { values: values.into(), codes: None }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Block {
    /// Rows that are only counted have no columns.
    pub rows: usize,
    pub columns: Vec<Cells>,
}

impl Block {
    pub fn unread(rows: usize, width: usize) -> Self {
        Self { rows, columns: vec![Cells::default(); width] }
    }

    /// Each row has `width` values. A column with nothing but `Null` takes no memory.
    pub fn of_rows(width: usize, mut rows: Vec<Vec<Value>>) -> Self {
        let count = rows.len();
        let column = |at: usize| match rows.iter().all(|row| row[at] == Value::Null) {
            true => Cells::default(),
            false => Vec::from_iter(rows.iter_mut().map(|row| std::mem::take(&mut row[at]))).into(),
        };
        Self { rows: count, columns: (0..width).map(column).collect() }
    }

    pub fn row(&self, row: usize) -> Vec<Value> {
        self.columns.iter().map(|cells| cells.get(row).clone()).collect()
    }

    pub fn to_rows(&self) -> impl Iterator<Item = Vec<Value>> {
        (0..self.rows).map(|row| self.row(row))
    }

    /// The rows that are `kept`.
    #[must_use]
    pub fn only(&self, kept: &[bool]) -> Self {
        let rows = only_kept(Vec::from_iter(0..self.rows), kept);
        Self { rows: rows.len(), columns: self.columns.iter().map(|it| it.take(&rows)).collect() }
    }

    pub fn retain(&mut self, kept: &[bool]) {
        if count_kept(kept) < kept.len() {
            *self = self.only(kept);
        }
    }

    /// Keeps the rows whose value in one column passes the test.
    pub fn retain_by(&mut self, column: usize, test: impl FnMut(&Value) -> bool) {
        let mut kept = vec![true; self.rows];
        self.columns[column].sift(&mut kept, test);
        self.retain(&kept);
    }

    /// Roughly, since long texts are not counted.
    pub fn bytes(&self) -> usize {
        let of = |it: &Cells| size_of_val(it.values()) + it.codes().map_or(0, size_of_val);
        self.columns.iter().map(of).sum()
    }
}

/// It does not branch, since which rows are kept is as good as random.
pub fn only_kept(mut rows: Vec<usize>, kept: &[bool]) -> Vec<usize> {
    let all = count_kept(kept);
    if 0 < all && all < rows.len() {
        let mut count = 0;
        for (at, is_kept) in kept.iter().enumerate() {
            rows[count] = rows[at];
            count += usize::from(*is_kept);
        }
    }
    rows.truncate(all);
    rows
}

/// Many are added at a stroke, so this is quicker than a search for one that is not kept.
fn count_kept(kept: &[bool]) -> usize {
    let of = |part: &[bool]| part.iter().map(|it| u8::from(*it)).sum::<u8>();
    kept.chunks(128).map(of).map(usize::from).sum()
}
