//! Lays a document out: which line and which rule goes where on which page.

use std::ops::Range;

use super::text::Typesetter;
use crate::write::document::{Block, Grid, GridRow, Role, Text};
use crate::write::page::{INDENT, PADDING, Page, TITLE_SIZE, heading_size};
use crate::write::theme::{ACCENT, Colour, INK, MUTED, RULE, SHADE};

const LEADING: f32 = 1.4;
/// Above and below the text of a row.
const ROW_PADDING: f32 = 2.6;
const FOOTER_ROOM: f32 = 12.0;

pub(super) enum Mark<'a> {
    Line {
        text: &'a Text,
        range: Range<usize>,
        place: Place,
        baseline: f32,
    },
    /// From margin to margin.
    Band {
        top: f32,
        height: f32,
        colour: Colour,
    },
}

/// Where and how a text's lines are set.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub left: f32,
    pub width: f32,
    pub is_right_aligned: bool,
    pub size: f32,
    pub colour: Colour,
}

/// Texts side by side, already wrapped.
#[derive(Clone)]
struct Strip<'a>(Vec<(&'a Text, Place, Vec<Range<usize>>)>);

impl Strip<'_> {
    fn lines(&self) -> usize {
        self.0.iter().map(|(_, _, lines)| lines.len()).max().unwrap_or(0)
    }

    fn leading(&self) -> f32 {
        self.0.first().map_or(0.0, |(_, place, _)| place.size * LEADING)
    }

    fn height(&self) -> f32 {
        self.lines() as f32 * self.leading()
    }
}

pub(super) struct Flow<'a, 'b> {
    page: &'b Page,
    typesetter: &'b mut Typesetter,
    done: Vec<Vec<Mark<'a>>>,
    marks: Vec<Mark<'a>>,
    y: f32,
    /// What opens each page while a grid lasts: its header, and the heading of the open group.
    repeated: Vec<(Role, Strip<'a>)>,
}

impl<'a, 'b> Flow<'a, 'b> {
    pub fn new(page: &'b Page, typesetter: &'b mut Typesetter) -> Self {
        Self {
            page,
            typesetter,
            done: Vec::new(),
            marks: Vec::new(),
            y: page.margin,
            repeated: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Vec<Vec<Mark<'a>>> {
        self.done.push(self.marks);
        self.done
    }

    pub fn heading(&mut self, company: &'a Text, title: &'a Text, details: &'a [(Text, Text)]) {
        for (text, size, colour) in [(company, 10.0, ACCENT), (title, TITLE_SIZE, INK)] {
            if !text.plain.is_empty() {
                self.texts([(text, Place { colour, ..self.place(0.0, size) })]);
            }
        }
        self.y += 4.0;
        let size = self.page.text_size;
        let labels = details.iter().map(|(label, _)| self.typesetter.extremes(label).0 * size);
        let width = (labels.fold(0.0, f32::max) + 1.0).min(self.page.room() / 3.0);
        for (label, value) in details {
            let beside = self.place(width + 12.0, size);
            self.texts([
                (label, Place { width, colour: MUTED, ..self.place(0.0, size) }),
                (value, beside),
            ]);
        }
        self.y += 12.0;
    }

    pub fn blocks(&mut self, blocks: &'a [Block]) {
        let (size, mut widths) = (self.page.text_size, self.page.grids.iter());
        for (index, block) in blocks.iter().enumerate() {
            match block {
                Block::Heading(level, text) => {
                    self.y += 8.0;
                    self.keep(7.0 * size);
                    self.texts([(text, self.place(0.0, heading_size(*level)))]);
                    self.y += 4.0;
                }
                Block::Paragraph { depth, marker, text } => {
                    let indent = INDENT * *depth as f32;
                    let body = (text, self.place(indent, size));
                    // A long number hangs further to the left.
                    let hung = Place {
                        width: 4.0 * INDENT,
                        is_right_aligned: true,
                        ..self.place(indent - 4.3 * INDENT, size)
                    };
                    self.texts(marker.iter().map(|it| (it, hung)).chain([body]));
                    let goes_on =
                        matches!(blocks.get(index + 1), Some(Block::Paragraph { depth: 1.., .. }));
                    self.y += if goes_on && *depth > 0 { 3.0 } else { 8.0 };
                }
                Block::Rule => {
                    self.keep(size);
                    self.band(0.5, RULE);
                    self.y += size;
                }
                Block::Grid(grid) => self.grid(grid, widths.next().map_or(&[], Vec::as_slice)),
            }
        }
    }

    fn grid(&mut self, grid: &'a Grid, widths: &[f32]) {
        let edges: Vec<f32> = (0..=widths.len()).map(|end| widths[..end].iter().sum()).collect();
        let row_height = self.page.grid_size * LEADING + 2.0 * ROW_PADDING;
        for (index, row) in grid.rows.iter().enumerate() {
            let strip = self.cells(grid, row, &edges);
            if matches!(row.role, Role::Group | Role::Total) {
                self.repeated.retain(|(role, _)| *role == Role::Header);
            }
            // A heading stays with what follows it, and a total with what it follows.
            let is_sum = |next: &&GridRow| matches!(next.role, Role::Subtotal | Role::Total);
            let companions = match row.role {
                Role::Header | Role::Group => 4,
                _ => grid.rows[index + 1..].iter().take_while(is_sum).count(),
            };
            self.keep(strip.height() + 2.0 * ROW_PADDING + companions as f32 * (row_height + 3.0));
            self.row(row.role, &strip);
            // One that filled the page would leave no room for the rows.
            if matches!(row.role, Role::Header | Role::Group)
                && strip.height() < self.page.height / 5.0
            {
                self.repeated.push((row.role, strip));
            }
        }
        self.repeated.clear();
        self.y += 12.0;
    }

    fn cells(&mut self, grid: &Grid, row: &'a GridRow, edges: &[f32]) -> Strip<'a> {
        let base = self.place(0.0, self.page.grid_size);
        self.strip(grid.cells(row).map(|(span, text)| {
            let place = Place {
                left: base.left + edges[span.start] + PADDING,
                width: edges[span.end] - edges[span.start] - 2.0 * PADDING,
                is_right_aligned: grid.is_right_aligned(row, &span),
                ..base
            };
            match row.role {
                Role::Group => (text, Place { colour: ACCENT, size: base.size + 0.5, ..place }),
                _ => (text, place),
            }
        }))
    }

    fn row(&mut self, role: Role, strip: &Strip<'a>) {
        let padding = if matches!(role, Role::Header | Role::Total) {
            2.0 * ROW_PADDING
        } else {
            ROW_PADDING
        };
        match role {
            Role::Header => self.band(strip.height() + 2.0 * padding, SHADE),
            Role::Group => self.y += 6.0,
            Role::Body => {}
            Role::Subtotal => self.band(0.6, MUTED),
            Role::Total => {
                self.y += if self.marks.last().is_some_and(|it| matches!(it, Mark::Line { .. })) {
                    6.0
                } else {
                    0.0
                };
                self.band(strip.height() + 2.0 * padding, SHADE);
                self.band(0.9, INK);
            }
        }
        self.y += padding;
        self.set(strip);
        self.y += padding;
        match role {
            Role::Header => self.band(0.6, MUTED),
            Role::Group | Role::Body => self.band(0.4, RULE),
            Role::Subtotal | Role::Total => {}
        }
    }

    fn place(&self, indent: f32, size: f32) -> Place {
        let (left, width) = (self.page.margin + indent, self.page.room() - indent);
        Place { left, width, is_right_aligned: false, size, colour: INK }
    }

    fn strip(&mut self, texts: impl IntoIterator<Item = (&'a Text, Place)>) -> Strip<'a> {
        let wrap = |(text, place): (&'a Text, Place)| {
            (text, place, self.typesetter.wrap(text, place.width / place.size))
        };
        Strip(texts.into_iter().map(wrap).collect())
    }

    fn texts(&mut self, texts: impl IntoIterator<Item = (&'a Text, Place)>) {
        let strip = self.strip(texts);
        self.keep(strip.height().min(2.0 * strip.leading()));
        self.set(&strip);
    }

    /// Line by line, so that a strip taller than the page goes on over the next.
    fn set(&mut self, strip: &Strip<'a>) {
        for index in 0..strip.lines() {
            self.keep(strip.leading());
            for (text, place, lines) in &strip.0 {
                if let Some(range) = lines.get(index).filter(|it| !it.is_empty()).cloned() {
                    let baseline = self.y + place.size * 1.06;
                    self.marks.push(Mark::Line { text, range, place: *place, baseline });
                }
            }
            self.y += strip.leading();
        }
    }

    fn band(&mut self, height: f32, colour: Colour) {
        self.marks.push(Mark::Band { top: self.y, height, colour });
    }

    /// Turns the page unless it has room for `height`, or no page would have much more.
    fn keep(&mut self, height: f32) {
        let bottom = self.page.height - self.page.margin - FOOTER_ROOM;
        if self.y + height.min(self.page.height / 3.0) <= bottom {
            return;
        }
        self.done.push(std::mem::take(&mut self.marks));
        self.y = self.page.margin;
        let repeated = std::mem::take(&mut self.repeated);
        repeated.iter().for_each(|(role, strip)| self.row(*role, strip));
        self.repeated = repeated;
    }
}
