//! What PDF, Word and HTML print: a heading and blocks of text, with every figure already spelled.

use std::borrow::Cow;
use std::ops::Range;

#[derive(Default)]
pub(super) struct Document {
    pub title: String,
    pub company: String,
    pub details: Vec<(String, String)>,
    pub blocks: Vec<Block>,
    /// A report is set smaller and closer to the edges than a letter.
    pub is_dense: bool,
}

impl Document {
    /// For the foot of every page.
    pub fn running_title(&self) -> Text {
        let parts = [self.company.as_str(), &self.title].into_iter().filter(|it| !it.is_empty());
        Text::new(&parts.collect::<Vec<_>>().join(" · "))
    }
}

pub(super) enum Block {
    /// Of level 1 to 3.
    Heading(usize, Text),
    /// A list item has a depth of 1 or more, and a marker on its first paragraph.
    Paragraph {
        depth: usize,
        marker: Option<Text>,
        text: Text,
    },
    Rule,
    Grid(Grid),
}

pub(super) struct Grid {
    pub columns: Vec<GridColumn>,
    /// The first is the header.
    pub rows: Vec<GridRow>,
}

#[derive(Clone, Copy)]
pub(super) struct GridColumn {
    pub is_right_aligned: bool,
    /// Amounts and dates stay on one line.
    pub wraps: bool,
}

pub(super) struct GridRow {
    pub role: Role,
    pub cells: Vec<Text>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Header,
    Group,
    Body,
    Subtotal,
    Total,
}

impl Grid {
    /// A row's cells with the columns that each covers: the first takes up those it lacks.
    pub fn cells<'a>(
        &self,
        row: &'a GridRow,
    ) -> impl Iterator<Item = (Range<usize>, &'a Text)> + use<'a> {
        let spare = self.columns.len().saturating_sub(row.cells.len());
        let span =
            move |index| if index == 0 { 0..spare + 1 } else { spare + index..spare + index + 1 };
        row.cells.iter().enumerate().map(move |(index, cell)| (span(index), cell))
    }

    /// Labels of groups and totals start at the left, whatever is in the column.
    pub fn is_right_aligned(&self, row: &GridRow, span: &Range<usize>) -> bool {
        let is_label = span.start == 0 && !matches!(row.role, Role::Header | Role::Body);
        !is_label && self.columns[span.start].is_right_aligned
    }
}

/// Printable text, of which parts may be bold. A line feed breaks the line.
#[derive(Default)]
pub(super) struct Text {
    pub plain: String,
    /// In order, and apart.
    bold: Vec<Range<usize>>,
}

impl Text {
    pub fn new(text: &str) -> Self {
        let mut new = Self::default();
        new.push(text, false);
        new
    }

    pub fn bold(text: &str) -> Self {
        let mut new = Self::default();
        new.push(text, true);
        new
    }

    pub fn push(&mut self, text: &str, is_bold: bool) {
        let start = self.plain.len();
        self.plain.push_str(
            &printable(text).replace("\r\n", "\n").replace('\r', "\n").replace('\t', " "),
        );
        if is_bold {
            self.bold.push(start..self.plain.len());
        }
    }

    /// The parts of `range` in order, and whether each is bold.
    pub fn spans(&self, range: Range<usize>) -> impl Iterator<Item = (&str, bool)> {
        let mut at = range.start;
        std::iter::from_fn(move || {
            let next = self.bold.get(self.bold.partition_point(|bold| bold.end <= at));
            let (end, is_bold) = match next {
                Some(bold) if bold.start <= at => (bold.end, true),
                Some(bold) => (bold.start, false),
                None => (range.end, false),
            };
            let start = std::mem::replace(&mut at, end.min(range.end));
            (start < range.end).then(|| (&self.plain[start..at], is_bold))
        })
    }

    pub fn all_spans(&self) -> impl Iterator<Item = (&str, bool)> {
        self.spans(0..self.plain.len())
    }
}

/// Stands in for a character that cannot be shown, without losing which it was.
pub(super) fn mark(character: char) -> String {
    format!("[U+{:04X}]", u32::from(character))
}

/// Marks the characters that XML forbids and no font draws.
pub(super) fn printable(text: &str) -> Cow<'_, str> {
    let is_barred = |it: char| {
        (it.is_control() && !matches!(it, '\t' | '\n' | '\r'))
            || matches!(it, '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_barred) {
        return text.into();
    }
    text.chars()
        .map(|it| if is_barred(it) { mark(it) } else { it.into() })
        .collect::<String>()
        .into()
}
