//! The charts that have a scale: bars and lines.

use maud::{Markup, html};
use rust_decimal::Decimal;

use super::{CHARACTER, Data, MARGIN, Series, WIDTH, float, round, shorten};
use crate::write::figures;
use crate::write::theme::{MUTED, RULE};

const HEIGHT: f64 = 400.0;
/// The foot of an upright plot.
const BOTTOM: f64 = HEIGHT - 44.0;
const LONGEST_LABEL: usize = 30;

/// Round figures that span the values and zero.
struct Scale {
    ticks: Vec<Decimal>,
    step: Decimal,
}

impl Scale {
    fn of(data: &Data) -> Self {
        let values =
            || data.series.iter().flat_map(|series| series.values.iter().flatten().copied());
        let (low, high) = (
            values().fold(Decimal::ZERO, Decimal::min),
            values().fold(Decimal::ZERO, Decimal::max),
        );
        let least = high / Decimal::from(6) - low / Decimal::from(6);
        let powers =
            std::iter::successors(Some(Decimal::new(1, 12)), |it| it.checked_mul(Decimal::TEN));
        let mut steps =
            powers.flat_map(|power| [1, 2, 5].map(|it| power.saturating_mul(it.into())));
        let step = steps
            .find(|step| *step >= least)
            .filter(|_| !least.is_zero())
            .unwrap_or(Decimal::ONE)
            .normalize();
        let count = |steps: Decimal| i64::try_from(steps).unwrap_or(0);
        let (first, last) = (count((low / step).floor()), count((high / step).ceil()));
        Self {
            ticks: (first..=last.max(first + 1)).map(|it| step.saturating_mul(it.into())).collect(),
            step,
        }
    }

    /// Where a value lies between the positions of the lowest and the highest tick.
    fn position(&self, value: Decimal, (from, to): (f64, f64)) -> f64 {
        let (low, high) = (float(self.ticks[0]), float(self.ticks[self.ticks.len() - 1]));
        round(from + (float(value) - low) / (high - low) * (to - from))
    }

    fn label(&self, tick: Decimal) -> String {
        let units = [(1_000_000_000, "B"), (1_000_000, "M"), (1_000, "K")]
            .map(|(size, it)| (Decimal::from(size), it));
        match units.into_iter().find(|(size, _)| self.step >= *size && !tick.is_zero()) {
            Some((size, unit)) => figures::amount(tick / size, 0) + unit,
            None => figures::amount(tick, self.step.scale()),
        }
    }

    /// Level lines with their figures, and where the plot starts to their right.
    fn level_grid(&self, top: f64) -> (Markup, f64) {
        let longest = self.ticks.iter().map(|tick| self.label(*tick).len()).max().unwrap_or(0);
        let left = round(MARGIN + longest as f64 * CHARACTER + 8.0);
        let grid = html! {
            @for tick in &self.ticks {
                @let y = self.position(*tick, (BOTTOM, top));
                line x1=(left) x2=(WIDTH - MARGIN) y1=(y) y2=(y) stroke=(if tick.is_zero() { MUTED } else { RULE }) {}
                text x=(left - 8.0) y=(y + 4.0) text-anchor="end" fill=(MUTED) { (self.label(*tick)) }
            }
        };
        (grid, left)
    }
}

/// Equal slots for the rows along one side of the plot.
struct Slots {
    start: f64,
    size: f64,
}

impl Slots {
    fn across(data: &Data, left: f64) -> Self {
        Self { start: left, size: (WIDTH - MARGIN - left) / data.labels.len() as f64 }
    }

    fn middle(&self, row: usize) -> f64 {
        round(self.start + (row as f64 + 0.5) * self.size)
    }

    /// The start and the thickness of one series' bar.
    fn bar(&self, row: usize, series: usize, of: usize) -> (f64, f64) {
        let thickness = (self.size * 0.72 / of as f64).min(64.0);
        (
            round(self.middle(row) + (series as f64 - of as f64 / 2.0) * thickness),
            round(thickness * 0.94),
        )
    }

    /// As many labels as fit under the plot.
    fn labels(&self, data: &Data) -> Markup {
        let width = label_width(data);
        let every = (width / self.size).ceil() as usize;
        html! {
            @for (row, label) in data.labels.iter().enumerate().step_by(every.max(1)) {
                @let x = self.middle(row).clamp(width / 2.0, WIDTH - width / 2.0);
                text x=(round(x)) y=(BOTTOM + 20.0) text-anchor="middle" fill=(MUTED) { (shorten(label, LONGEST_LABEL)) }
            }
        }
    }
}

fn label_width(data: &Data) -> f64 {
    let longest = data.labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
    round(longest.min(LONGEST_LABEL) as f64 * CHARACTER + 4.0)
}

impl Series {
    fn points(&self) -> impl Iterator<Item = (usize, Decimal)> {
        self.values.iter().enumerate().filter_map(|(row, value)| Some((row, (*value)?)))
    }

    fn tooltip(&self, label: &str, value: Decimal) -> Markup {
        html! { title { (label) ", " (self.name) ": " (figures::amount(value, self.places)) } }
    }
}

/// Upright where every label fits under its bars, and lying down otherwise.
pub(super) fn bars(data: &Data) -> (Markup, f64) {
    let (scale, (legend, top)) = (Scale::of(data), data.legend());
    let (grid, left) = scale.level_grid(top);
    let slots = Slots::across(data, left);
    if label_width(data) > slots.size {
        return lying_bars(data, &scale);
    }
    let zero = scale.position(Decimal::ZERO, (BOTTOM, top));
    let drawing = html! {
        (legend) (grid) (slots.labels(data))
        @for (index, series) in data.series.iter().enumerate() {
            @for (row, value) in series.points() {
                @let (x, width) = slots.bar(row, index, data.series.len());
                @let y = scale.position(value, (BOTTOM, top));
                rect x=(x) y=(y.min(zero)) width=(width) height=(round((y - zero).abs())) fill=(series.colour) {
                    (series.tooltip(&data.labels[row], value))
                }
            }
        }
    };
    (drawing, HEIGHT)
}

fn lying_bars(data: &Data, scale: &Scale) -> (Markup, f64) {
    let (legend, top) = data.legend();
    let slots = Slots { start: top, size: 12.0 + 14.0 * data.series.len() as f64 };
    let bottom = top + slots.size * data.labels.len() as f64;
    // A single series has its figures in a column at the right.
    let amounts: Vec<(usize, String)> = match data.series.as_slice() {
        [only] => only.points().map(|(row, it)| (row, figures::amount(it, only.places))).collect(),
        _ => Vec::new(),
    };
    let longest = amounts.iter().map(|(_, amount)| amount.len()).max().unwrap_or(0);
    let ends = (MARGIN + label_width(data), WIDTH - MARGIN - 12.0 - longest as f64 * CHARACTER);
    let zero = scale.position(Decimal::ZERO, ends);
    let drawing = html! {
        (legend)
        @for tick in &scale.ticks {
            @let x = scale.position(*tick, ends);
            line x1=(x) x2=(x) y1=(top) y2=(bottom) stroke=(if tick.is_zero() { MUTED } else { RULE }) {}
            text x=(x) y=(bottom + 18.0) text-anchor="middle" fill=(MUTED) { (scale.label(*tick)) }
        }
        @for (row, label) in data.labels.iter().enumerate() {
            text x=(ends.0 - 8.0) y=(slots.middle(row) + 4.0) text-anchor="end" { (shorten(label, LONGEST_LABEL)) }
        }
        @for (row, amount) in &amounts {
            text x=(WIDTH - MARGIN) y=(slots.middle(*row) + 4.0) text-anchor="end" { (amount) }
        }
        @for (index, series) in data.series.iter().enumerate() {
            @for (row, value) in series.points() {
                @let (y, height) = slots.bar(row, index, data.series.len());
                @let x = scale.position(value, ends);
                rect x=(x.min(zero)) y=(y) width=(round((x - zero).abs())) height=(height) fill=(series.colour) {
                    (series.tooltip(&data.labels[row], value))
                }
            }
        }
    };
    (drawing, bottom + 40.0)
}

/// A missing value leaves a gap in its line.
pub(super) fn lines(data: &Data) -> (Markup, f64) {
    let (scale, (legend, top)) = (Scale::of(data), data.legend());
    let (grid, left) = scale.level_grid(top);
    let slots = Slots::across(data, left);
    let at = |row, value| (slots.middle(row), scale.position(value, (BOTTOM, top)));
    let path = |series: &Series| -> String {
        let step = |(row, value)| {
            let ((x, y), goes_on) = (at(row, value), row > 0 && series.values[row - 1].is_some());
            // A stroke of no length shows a lone value as a dot.
            if goes_on { format!("L{x} {y}") } else { format!("M{x} {y}h0") }
        };
        series.points().map(step).collect()
    };
    let drawing = html! {
        (legend) (grid) (slots.labels(data))
        @for series in &data.series {
            path d=(path(series)) fill="none" stroke=(series.colour) stroke-width="2" stroke-linejoin="round" stroke-linecap="round" {}
            @for (row, value) in series.points().filter(|_| slots.size >= 10.0) {
                @let (x, y) = at(row, value);
                circle cx=(x) cy=(y) r="3" fill=(series.colour) { (series.tooltip(&data.labels[row], value)) }
            }
        }
    };
    (drawing, HEIGHT)
}
