//! The page that a document needs and the widths of its columns, in points, for PDF and Word.
#![expect(clippy::float_arithmetic, reason = "geometry")]

use super::document::{Block, Document, Grid, Role, Text};

const A4: (f32, f32) = (595.0, 842.0);
/// Beside the text of a cell, on each side.
pub(super) const PADDING: f32 = 5.0;
pub(super) const INDENT: f32 = 16.0;
pub(super) const TITLE_SIZE: f32 = 18.0;
pub(super) const FOOTER_SIZE: f32 = 7.5;
/// In ems: a longer word may be broken, and longer text is no reason to turn the page.
const LONGEST_WORD: f32 = 11.0;
const COMFORTABLE: f32 = 17.0;

pub(super) fn heading_size(level: usize) -> f32 {
    [14.0, 12.0, 10.5][level.clamp(1, 3) - 1]
}

pub(super) struct Page {
    pub width: f32,
    pub height: f32,
    pub margin: f32,
    pub text_size: f32,
    pub grid_size: f32,
    /// The column widths of each grid, in order.
    pub grids: Vec<Vec<f32>>,
}

/// What a column takes when wrapped at every word, when wrapped for comfort, and unwrapped.
type Needs = [f32; 3];

impl Page {
    /// Upright A4, or turned, or wider still: by up to `stretch` times for comfort, and as far
    /// as the columns need. `measure` gives a text's longest line and longest word in ems.
    pub fn fit(
        document: &Document,
        stretch: f32,
        mut measure: impl FnMut(&Text) -> (f32, f32),
    ) -> Self {
        let (margin, text_size, grid_size) =
            if document.is_dense { (40.0, 8.5, 8.0) } else { (64.0, 10.0, 9.0) };
        let grids = document.blocks.iter().filter_map(|block| match block {
            Block::Grid(grid) => Some(needs(grid, grid_size, &mut measure)),
            _ => None,
        });
        let grids: Vec<Vec<Needs>> = grids.collect();
        let widest =
            |stage| grids.iter().map(|grid| total(grid, stage)).fold(0.0, f32::max) + 2.0 * margin;
        // A letter stays upright for as long as it can.
        let (width, height) = match widest(usize::from(document.is_dense)) <= A4.0 {
            true => A4,
            false => (widest(1).clamp(A4.1, A4.1 * stretch).max(widest(0)), A4.0),
        };
        let grids = grids.iter().map(|grid| share(grid, width - 2.0 * margin)).collect();
        Self { width, height, margin, text_size, grid_size, grids }
    }

    /// Between the margins.
    pub fn room(&self) -> f32 {
        self.width - 2.0 * self.margin
    }

    /// What would bring a widened page back to A4.
    pub fn scale_to_paper(&self) -> f32 {
        (A4.1 / self.width).min(1.0)
    }
}

fn needs(grid: &Grid, size: f32, measure: &mut impl FnMut(&Text) -> (f32, f32)) -> Vec<Needs> {
    let mut columns = vec![[1.0_f32; 3]; grid.columns.len()];
    for row in grid.rows.iter().filter(|row| row.role != Role::Group) {
        for (span, text) in grid.cells(row).filter(|(span, _)| span.len() == 1) {
            let (line, word) = measure(text);
            let least = word.min(LONGEST_WORD);
            let cell = match row.role {
                Role::Header => [least, least, line],
                _ if grid.columns[span.start].wraps => [least, line.min(COMFORTABLE), line],
                _ => [line; 3],
            };
            let column = &mut columns[span.start];
            *column = std::array::from_fn(|stage| column[stage].max(cell[stage]));
        }
    }
    // Half a point to spare, so that rounding breaks no line.
    columns.iter().map(|ems| ems.map(|ems| ems * size + 2.0 * PADDING + 0.5)).collect()
}

fn total(columns: &[Needs], stage: usize) -> f32 {
    columns.iter().map(|needs| needs[stage]).sum()
}

/// Fills the room, from the last stage that fits towards the next.
fn share(columns: &[Needs], room: f32) -> Vec<f32> {
    let Some(next) = (1..3).find(|stage| total(columns, *stage) > room) else {
        let stretch = room / total(columns, 2);
        return columns.iter().map(|needs| needs[2] * stretch).collect();
    };
    let (from, to) = (total(columns, next - 1), total(columns, next));
    let part = ((room - from) / (to - from).max(f32::EPSILON)).max(0.0);
    columns.iter().map(|needs| needs[next - 1] + (needs[next] - needs[next - 1]) * part).collect()
}
