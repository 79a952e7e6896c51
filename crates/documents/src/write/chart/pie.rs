//! Shares of a whole, largest first, beside a table of their figures.

use std::cmp::Reverse;
use std::f64::consts::TAU;

use maud::{Markup, html};
use rust_decimal::Decimal;

use super::{Data, MARGIN, PALETTE, TOP, WIDTH, float, key, round, shorten};
use crate::write::theme::{Colour, MUTED, RULE};
use crate::write::{WriteError, figures};

const RADIUS: f64 = 120.0;
const CENTRE: (f64, f64) = (MARGIN + RADIUS, TOP + 8.0 + RADIUS);
const KEY_LEFT: f64 = 300.0;
const KEY_HEIGHT: f64 = 26.0;

pub(super) fn draw(data: &Data) -> Result<(Markup, f64), WriteError> {
    let series = &data.series[0];
    let values = series.values.iter().map(|value| value.unwrap_or_default());
    let mut slices: Vec<(String, Decimal)> = data.labels.iter().cloned().zip(values).collect();
    let sum = |slices: &[(String, Decimal)]| figures::sum(slices.iter().map(|(_, value)| *value));
    let total = sum(&slices)?;
    if total.is_zero() || slices.iter().any(|(_, value)| *value < Decimal::ZERO) {
        return Err(WriteError::Shape(
            "A pie chart needs a total above zero and no negative value. Use a bar chart.".into(),
        ));
    }
    slices.sort_by_key(|(_, value)| Reverse(*value));
    if slices.len() > PALETTE.len() {
        let rest = slices.split_off(PALETTE.len() - 1);
        slices.push((format!("{} others", rest.len()), sum(&rest)?));
    }

    let mut turned = 0.0;
    let mut wedge = |value: Decimal| {
        let from = turned;
        turned += float(value / total);
        // In two arcs, since one cannot close a whole circle.
        let [start, middle, end] = [from, f64::midpoint(from, turned), turned].map(|turn| {
            let (sine, cosine) = (turn * TAU).sin_cos();
            format!("{:.2} {:.2}", CENTRE.0 + RADIUS * sine, CENTRE.1 - RADIUS * cosine)
        });
        let arc = format!("A{RADIUS} {RADIUS} 0 0 1");
        format!("M{} {}L{start}{arc} {middle}{arc} {end}Z", CENTRE.0, CENTRE.1)
    };
    let line =
        |row: usize| round(CENTRE.1 + (row as f64 - slices.len() as f64 / 2.0) * KEY_HEIGHT + 4.0);
    let (right, foot) = (WIDTH - MARGIN, line(slices.len()));
    let drawing = html! {
        @for (row, ((label, value), colour)) in slices.iter().zip(PALETTE.map(Colour)).enumerate() {
            @let amount = figures::amount(*value, series.places);
            @let share = (value / total * Decimal::ONE_HUNDRED).round_dp(1);
            path d=(wedge(*value)) fill=(colour) stroke=[(*value != total).then_some("#FFFFFF")] { title { (label) ": " (amount) } }
            (key(KEY_LEFT, line(row), colour, &shorten(label, 30)))
            text x=(right - 56.0) y=(line(row)) text-anchor="end" { (amount) }
            text x=(right) y=(line(row)) text-anchor="end" fill=(MUTED) { (figures::amount(share, 1)) "%" }
        }
        line x1=(KEY_LEFT) x2=(right) y1=(foot - 16.0) y2=(foot - 16.0) stroke=(RULE) {}
        g font-weight="600" {
            text x=(KEY_LEFT + 16.0) y=(foot) { "Total" }
            text x=(right - 56.0) y=(foot) text-anchor="end" { (figures::amount(total, series.places)) }
        }
    };
    Ok((drawing, CENTRE.1 + RADIUS + MARGIN))
}
