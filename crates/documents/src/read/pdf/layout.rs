//! Sets a page's characters out in lines and columns by where they stand, whatever order they were
//! drawn in. Distances are in ems, the size of the type.

#![expect(clippy::float_arithmetic, reason = "geometry")]

use std::collections::HashMap;

use compact_str::{CompactString, ToCompactString};
use hayro_interpret::kurbo::{Affine, Point};

/// A narrower gap is within a word, and a wider one than the next is between cells.
const WORD_GAP: f64 = 0.15;
const CELL_GAP: f64 = 0.7;
/// How far two baselines may differ on one line.
const LINE_PLAY: f64 = 0.5;
/// What a character of the text stands for, where nothing needs more room.
const POINTS_A_COLUMN: f64 = 7.0;
const MOST_INDENT: f64 = 300.0;

#[derive(Clone)]
pub(super) struct Glyph {
    pub text: CompactString,
    /// Where its baseline begins, in points from the top left.
    pub origin: Point,
    pub width: f64,
    pub size: f64,
    /// Quarter turns, clockwise.
    pub turns: i8,
}

/// Several characters on one baseline.
type Piece = Glyph;

impl Glyph {
    fn end(&self) -> f64 {
        self.origin.x + self.width
    }

    fn is_level_with(&self, other: &Self, play: f64) -> bool {
        (self.origin.y - other.origin.y).abs() <= play * self.size.min(other.size)
    }

    /// Adds `next` if it follows within so many ems.
    fn join(&mut self, next: &Self, most_gap: f64) -> bool {
        let gap = (next.origin.x - self.end()) / self.size.min(next.size);
        let follows = (-0.3..most_gap).contains(&gap);
        if follows {
            self.text.extend((gap >= WORD_GAP).then_some(' '));
            self.text.push_str(&next.text);
            self.width = self.width.max(next.end() - self.origin.x);
        }
        follows
    }
}

/// What runs another way, as a note in the margin does, comes after the rest.
pub(super) fn text(glyphs: Vec<Glyph>) -> String {
    let mut directions: [Vec<Glyph>; 4] = Default::default();
    for mut glyph in glyphs {
        glyph.origin = Affine::rotate((f64::from(glyph.turns) * -90.0).to_radians()) * glyph.origin;
        directions[glyph.turns as usize].push(glyph);
    }
    directions.sort_by_key(|glyphs| std::cmp::Reverse(glyphs.len()));
    let texts = directions.into_iter().map(|glyphs| set_out(&lines(words(glyphs))));
    Vec::from_iter(texts.filter(|text| !text.is_empty())).join("\n")
}

/// In the order of drawing, so that texts which run into each other stay apart.
fn words(glyphs: Vec<Glyph>) -> Vec<Piece> {
    let mut words: Vec<Piece> = Vec::new();
    let mut drawn = Drawn::default();
    for mut glyph in glyphs {
        if glyph.text.trim().is_empty() || drawn.repeats(&glyph) {
            continue;
        }
        glyph.text = glyph.text.chars().filter(|it| !it.is_control()).map(plain).collect();
        let last = words.last_mut().filter(|last| last.is_level_with(&glyph, 0.1));
        if !last.is_some_and(|last| last.join(&glyph, WORD_GAP)) {
            words.push(glyph);
        }
    }
    words
}

fn plain(character: char) -> CompactString {
    match character {
        'ﬀ' => "ff".into(),
        'ﬁ' => "fi".into(),
        'ﬂ' => "fl".into(),
        'ﬃ' => "ffi".into(),
        'ﬄ' => "ffl".into(),
        '\u{ad}' | '‐' | '‑' => "-".into(),
        other => other.to_compact_string(),
    }
}

/// The characters so far, by the square that they stand in.
#[derive(Default)]
struct Drawn(HashMap<(CompactString, i32, i32), Vec<Point>>);

impl Drawn {
    /// Bold is faked by printing the same again, a hair to the side.
    fn repeats(&mut self, glyph: &Glyph) -> bool {
        let Glyph { text, origin, width, size, .. } = glyph;
        let (across, down) = ((width * 0.4).min(size * 0.2).min(4.0), (size * 0.2).min(4.0));
        let square =
            |x: f64, y: f64| (text.clone(), (x / 16.0).floor() as i32, (y / 16.0).floor() as i32);
        let (from, to) = (
            square(origin.x - across, origin.y - down),
            square(origin.x + across, origin.y + down),
        );
        let near = (from.1..=to.1).flat_map(|x| (from.2..=to.2).map(move |y| (text.clone(), x, y)));
        let is_beside =
            |it: &Point| (it.x - origin.x).abs() <= across && (it.y - origin.y).abs() <= down;
        let is_repeat = near.filter_map(|it| self.0.get(&it)).flatten().any(is_beside);
        self.0.entry(square(origin.x, origin.y)).or_default().push(*origin);
        is_repeat
    }
}

/// Each line's cells, from the left.
fn lines(mut words: Vec<Piece>) -> Vec<Vec<Piece>> {
    words.sort_by(|a, b| a.origin.y.total_cmp(&b.origin.y));
    let mut lines: Vec<Vec<Piece>> = Vec::new();
    for word in words {
        match lines.last_mut().filter(|line| line[0].is_level_with(&word, LINE_PLAY)) {
            Some(line) => line.push(word),
            None => lines.push(vec![word]),
        }
    }
    for line in &mut lines {
        line.sort_by(|a, b| a.origin.x.total_cmp(&b.origin.x));
        let mut cells: Vec<Piece> = Vec::new();
        for word in line.drain(..) {
            let mut latest = cells.iter_mut().rev().take(2);
            if !latest.any(|cell| cell.join(&word, CELL_GAP)) {
                cells.push(word);
            }
        }
        *line = cells;
    }
    lines
}

/// Cells that begin alike get the same column, and one that stands wholly to the right of another,
/// on any line, does so in the text too. So a value stays under its own heading.
fn columns(lines: &[Vec<Piece>]) -> Vec<Vec<usize>> {
    let places = lines
        .iter()
        .enumerate()
        .flat_map(|(line, cells)| (0..cells.len()).map(move |at| (line, at)));
    let cell = |&(line, at): &(usize, usize)| &lines[line][at];
    let mut starts = Vec::from_iter(places);
    starts.sort_by(|a, b| cell(a).origin.x.total_cmp(&cell(b).origin.x));
    let mut ends = starts.clone();
    ends.sort_by(|a, b| cell(a).end().total_cmp(&cell(b).end()));
    let mut ends = ends.iter().peekable();
    let left = starts.first().map_or(0.0, |it| cell(it).origin.x);

    let mut columns = vec![Vec::new(); lines.len()];
    let after = |columns: &[Vec<usize>], place: &(usize, usize)| {
        columns[place.0].get(place.1).map_or(0, |column| column + cell(place).text.chars().count())
    };
    let mut least = 0;
    for alike in starts.chunk_by(|a, b| cell(b).origin.x - cell(a).origin.x < 0.25) {
        let x = cell(&alike[0]).origin.x;
        while let Some(ended) = ends.next_if(|it| cell(it).end() <= x) {
            least = least.max(after(&columns, ended) + 1);
        }
        let past_neighbour = |columns: &[Vec<usize>], &(line, at): &(usize, usize)| {
            at.checked_sub(1).map_or(0, |before| after(columns, &(line, before)) + 2)
        };
        least = least.max(((x - left) / POINTS_A_COLUMN).min(MOST_INDENT) as usize);
        least = alike.iter().map(|it| past_neighbour(&columns, it)).fold(least, usize::max);
        for place in alike {
            let own = least.max(past_neighbour(&columns, place));
            columns[place.0].push(own);
        }
    }
    columns
}

fn set_out(lines: &[Vec<Piece>]) -> String {
    let (mut text, mut above) = (String::new(), None);
    for (cells, columns) in lines.iter().zip(columns(lines)) {
        let Piece { origin, size, .. } = cells[0];
        if above.replace(origin.y).is_some_and(|above| origin.y - above > 2.2 * size) {
            text.push('\n');
        }
        let mut length = 0;
        for (cell, column) in cells.iter().zip(columns) {
            text.extend((length..column).map(|_| ' '));
            text.push_str(&cell.text);
            length = column + cell.text.chars().count();
        }
        text.push('\n');
    }
    text
}
