//! Bar, line and pie charts as SVG with no script and no stylesheet, safe inline or as a file.
#![expect(clippy::float_arithmetic, reason = "geometry")]

mod axes;
mod pie;

use countersign_table::Table;
use maud::{Markup, html};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::printable;
use super::theme::{Colour, INK};
use super::{WriteError, figures, report};

const WIDTH: f64 = 720.0;
const MARGIN: f64 = 24.0;
/// Below the title.
const TOP: f64 = 56.0;
/// A generous width for one character of a label.
const CHARACTER: f64 = 6.8;
const PALETTE: [u32; 8] =
    [0x1F66AD, 0xE08A1E, 0x2A9D8F, 0xB8434F, 0x7A5CB0, 0x7FB5E3, 0x8C6D46, 0x8A94A3];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Chart {
    Bar,
    Line,
    Pie,
}

struct Data {
    labels: Vec<String>,
    series: Vec<Series>,
}

struct Series {
    name: String,
    colour: Colour,
    places: u32,
    values: Vec<Option<Decimal>>,
}

/// The first column gives the labels, and each later column of numbers a series.
pub fn chart(kind: Chart, title: &str, table: &Table) -> Result<String, WriteError> {
    let data = Data::of(kind, table)?;
    let (drawing, height) = match kind {
        Chart::Bar => axes::bars(&data),
        Chart::Line => axes::lines(&data),
        Chart::Pie => pie::draw(&data)?,
    };
    let title = printable(title);
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (WIDTH) " " (height) } width=(WIDTH) height=(height)
            role="img" font-family="Inter, 'Segoe UI', Arial, sans-serif" font-size="12" fill=(INK) {
            title { (title) }
            rect width="100%" height="100%" fill="#FFFFFF" {}
            text x=(MARGIN) y="34" font-size="16" font-weight="600" { (shorten(&title, 72)) }
            (drawing)
        }
    };
    Ok(svg.into_string())
}

impl Data {
    fn of(kind: Chart, table: &Table) -> Result<Self, WriteError> {
        report::check_rows(table)?;
        let (name, most_series, most_rows) = match kind {
            Chart::Bar => ("bar", PALETTE.len(), 60),
            Chart::Line => ("line", PALETTE.len(), 2000),
            Chart::Pie => ("pie", 1, 2000),
        };
        let refuse = |need: String| Err(WriteError::Shape(format!("A {name} chart needs {need}.")));
        let numeric: Vec<usize> =
            (1..table.columns.len()).filter(|it| table.columns[*it].kind.is_number()).collect();
        if !(1..=most_series).contains(&numeric.len()) {
            let wanted = if most_series == 1 {
                "one column".into()
            } else {
                format!("1 to {most_series} columns")
            };
            let found = numeric.len();
            return refuse(format!(
                "a first column of labels and then {wanted} of numbers, and this result has {found}"
            ));
        }
        if table.truncated || !(1..=most_rows).contains(&table.rows.len()) {
            let found =
                format!("{}{}", if table.truncated { "more than " } else { "" }, table.rows.len());
            return refuse(format!(
                "1 to {most_rows} rows, and this result has {found}. Group, filter or limit the rows"
            ));
        }
        let series = numeric.into_iter().zip(PALETTE).map(|(column, colour)| Series {
            name: printable(&figures::caption(&table.columns[column].name)).into(),
            colour: Colour(colour),
            places: figures::places(table, column),
            values: table.rows.iter().map(|row| row[column].as_decimal()).collect(),
        });
        let labels = table.rows.iter().map(|row| printable(&figures::name(&row[0])).into());
        Ok(Self { labels: labels.collect(), series: series.collect() })
    }

    /// The series' names in rows under the title, and where the drawing may start.
    fn legend(&self) -> (Markup, f64) {
        let (mut x, mut y) = (MARGIN, TOP);
        let mut entry = |series: &Series| {
            let name = shorten(&series.name, 40);
            let width = name.chars().count() as f64 * CHARACTER + 32.0;
            if x + width > WIDTH {
                (x, y) = (MARGIN, y + 20.0);
            }
            x += width;
            key(round(x - width), y, series.colour, &name)
        };
        let entries = html! { @for series in &self.series { (entry(series)) } };
        (entries, y + 24.0)
    }
}

fn key(x: f64, y: f64, colour: Colour, name: &str) -> Markup {
    html! {
        rect x=(x) y=(y - 9.0) width="10" height="10" rx="2" fill=(colour) {}
        text x=(x + 16.0) y=(y) { (name) }
    }
}

fn shorten(text: &str, most: usize) -> String {
    match text.chars().count() > most {
        true => text.chars().take(most - 1).chain(['…']).collect(),
        false => text.into(),
    }
}

/// For positions only: every figure that is shown comes from the decimal.
fn float(number: Decimal) -> f64 {
    number.to_f64().unwrap_or(0.0)
}

fn round(position: f64) -> f64 {
    (position * 10.0).round() / 10.0
}
