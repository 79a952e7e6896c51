//! Knows a total by its arithmetic: it holds the sum of the records above it, and is unlike them.

use std::collections::HashSet;

use rust_decimal::Decimal;

use super::labels::mentions_total;
use super::sheet::{Row, Shape, shape};
use super::{DecimalMark, number};

/// With fewer records above it, a last one often equals their sum by chance.
const LEAST_TELLING: usize = 3;
/// So many rows without a date show which columns are worth adding up.
const SAMPLED_ROWS: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Record,
    Total,
    /// It adds up, and looks like a record.
    Doubtful,
}

/// A role for each row. `is_named` knows the totals that need no arithmetic.
pub(super) fn roles(rows: &[Row], is_named: impl Fn(&Row) -> bool) -> Vec<Role> {
    let named = Vec::from_iter(rows.iter().map(is_named));
    let undated = rows.iter().zip(&named).filter(|(row, is_named)| !**is_named && !row.has_date());
    let mut columns = HashSet::new();
    for (row, _) in undated.take(SAMPLED_ROWS) {
        columns.extend((0..row.extent()).filter(|at| shape(row.get(*at)) == Shape::Number));
    }
    let search = |takes_echoes| search(rows, &named, &columns, takes_echoes);
    match search(true) {
        found if found.has_sum || !found.has_echo => found.roles,
        _ => search(false).roles,
    }
}

#[derive(Default)]
struct Found {
    roles: Vec<Role>,
    has_sum: bool,
    /// The total of one record only echoes it, so it is believed only where other totals add up.
    has_echo: bool,
}

fn search(rows: &[Row], named: &[bool], columns: &HashSet<usize>, takes_echoes: bool) -> Found {
    let mut sums = Vec::from_iter(columns.iter().map(|at| Sums::new(*at)));
    let mut found = Found::default();
    let mut above: Option<&Row> = None;
    for (at, row) in rows.iter().enumerate() {
        let is_last = at + 1 == rows.len();
        sums.iter_mut().for_each(|it| it.read(row));
        let role = match above {
            _ if named[at] => Role::Total,
            Some(above) => match evidence(row, above, &sums, is_last) {
                Some(Evidence::Sum) => {
                    found.has_sum = true;
                    Role::Total
                }
                Some(Evidence::Echo) if takes_echoes => {
                    found.has_echo = true;
                    Role::Total
                }
                Some(Evidence::SumAlone) if is_last && at >= LEAST_TELLING => Role::Doubtful,
                _ => Role::Record,
            },
            _ => Role::Record,
        };
        if role == Role::Total {
            sums.iter_mut().for_each(Sums::start_run);
        } else {
            sums.iter_mut().for_each(Sums::add);
            above = Some(row);
        }
        found.roles.push(role);
    }
    found
}

enum Evidence {
    Sum,
    Echo,
    /// The row is no different from a record.
    SumAlone,
}

/// `above` is the nearest record.
fn evidence(row: &Row, above: &Row, sums: &[Sums], is_last: bool) -> Option<Evidence> {
    if !sums.iter().any(Sums::is_total) || row.has_date() {
        return None;
    }
    let (hits, others): (Vec<&Sums>, Vec<&Sums>) = sums.iter().partition(|it| it.is_total());
    let is_new = |at: usize| !row.get(at).is_blank() && row.get(at) != above.get(at);
    let lacks = |at: usize| row.get(at).is_blank() && !above.get(at).is_blank();
    let has_gap = (0..above.extent()).any(lacks);
    let has_own_words =
        (0..row.extent()).any(|at| is_new(at) && shape(row.get(at)) == Shape::Words);
    let has_words_for_number = (0..row.extent())
        .any(|at| shape(row.get(at)) == Shape::Words && shape(above.get(at)) == Shape::Number);
    let is_unlike = above.has_date() || has_words_for_number || has_gap && !has_own_words;
    let is_worded = mentions_total(row);
    // The third line's number is the sum of those above it, too.
    let misses = others.iter().filter(|it| it.current.iter().any(|it| !it.is_zero()));
    let mostly_adds_up = hits.len() > misses.filter(|it| is_new(it.column)).count();
    let is_echo = hits.iter().all(|it| it.current == it.previous);
    if !(is_worded || mostly_adds_up || is_last && is_unlike && !has_own_words) {
        return None;
    }
    match (is_worded || is_unlike, is_echo) {
        (true, true) if !(is_worded && has_gap) => Some(Evidence::Echo),
        (true, _) => Some(Evidence::Sum),
        (false, false) => Some(Evidence::SumAlone),
        (false, true) => None,
    }
}

/// Of one column's records, by each decimal mark.
struct Sums {
    column: usize,
    /// Of the row that is being judged, and of the record above it.
    current: [Decimal; 2],
    previous: [Decimal; 2],
    running: [Decimal; 2],
    /// What they were at the top and at each total, since a grand total spans several runs.
    starts: [HashSet<Decimal>; 2],
}

impl Sums {
    fn new(column: usize) -> Self {
        let starts = [(); 2].map(|()| HashSet::from([Decimal::ZERO]));
        let zeros = [Decimal::ZERO; 2];
        Self { column, current: zeros, previous: zeros, running: zeros, starts }
    }

    fn read(&mut self, row: &Row) {
        let read = |mark| number::of_cell(row.get(self.column), mark);
        self.current = [DecimalMark::Point, DecimalMark::Comma]
            .map(|it| read(it).map_or(Decimal::ZERO, |it| it.value));
    }

    fn add(&mut self) {
        self.previous = self.current;
        self.running = [0, 1].map(|mark| self.running[mark].saturating_add(self.current[mark]));
    }

    fn start_run(&mut self) {
        for (starts, running) in self.starts.iter_mut().zip(self.running) {
            starts.insert(running);
        }
    }

    fn is_total(&self) -> bool {
        self.current.iter().enumerate().any(|(mark, amount)| {
            !amount.is_zero()
                && self.starts[mark].contains(&self.running[mark].saturating_sub(*amount))
        })
    }
}
