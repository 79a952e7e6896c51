//! Text to glyphs: choosing fonts, shaping, ordering right-to-left runs and breaking lines.
//! Widths are in ems.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use krilla::text::{GlyphId, KrillaGlyph};
use rustybuzz::ttf_parser::Tag;
use rustybuzz::{Direction, Feature, Script, ShapePlan, UnicodeBuffer};
use unicode_bidi::ParagraphBidiInfo;
use unicode_segmentation::UnicodeSegmentation;

use super::fonts::Font;
use crate::write::document::{Text, mark};

/// No script before Hebrew runs from right to left.
const FIRST_RIGHT_TO_LEFT: char = '\u{590}';

/// Glyphs of one font, from left to right.
#[derive(Clone)]
pub(super) struct Run {
    pub font: &'static Font,
    pub text: String,
    pub glyphs: Vec<KrillaGlyph>,
    pub width: f32,
}

impl Run {
    /// `other` must be of the same font.
    pub fn append(&mut self, other: &Self) {
        let shift = self.text.len();
        self.glyphs.extend(other.glyphs.iter().map(|glyph| KrillaGlyph {
            text_range: glyph.text_range.start + shift..glyph.text_range.end + shift,
            ..glyph.clone()
        }));
        self.text.push_str(&other.text);
        self.width += other.width;
    }

    /// Moves what is appended next to `width` from the start, unless there is no glyph yet.
    pub fn pad_to(&mut self, width: f32) -> bool {
        let Some(last) = self.glyphs.last_mut() else { return false };
        last.x_advance += width - std::mem::replace(&mut self.width, width);
        true
    }
}

/// Shapes each word once. A digit counts as a word, so amounts add nothing to what is kept.
#[derive(Default)]
pub(super) struct Typesetter {
    /// By weight and direction.
    words: [[HashMap<String, Rc<[Run]>>; 2]; 2],
    plans: HashMap<(*const Font, Script, Direction, bool), ShapePlan>,
}

impl Typesetter {
    pub fn width(&mut self, text: &Text, range: Range<usize>) -> f32 {
        let mut width = 0.0;
        self.each_run(text, range, |run| width += run.width);
        width
    }

    /// The widths of the longest line and of the longest word.
    pub fn extremes(&mut self, text: &Text) -> (f32, f32) {
        let (mut longest_line, mut longest_word, mut line) = (0.0_f32, 0.0_f32, 0.0);
        for (word, gap) in words(&text.plain) {
            let width = self.width(text, word);
            (longest_line, longest_word) =
                (longest_line.max(line + width), longest_word.max(width));
            let ends_line = &text.plain[gap.clone()] == "\n";
            line = if ends_line { 0.0 } else { line + width + self.width(text, gap) };
        }
        (longest_line, longest_word)
    }

    /// Lines no wider than `room`, broken between words where possible. There is always one.
    pub fn wrap(&mut self, text: &Text, room: f32) -> Vec<Range<usize>> {
        let (mut lines, mut line, mut used) = (Vec::new(), 0..0, 0.0);
        for (word, gap) in words(&text.plain) {
            let width = self.width(text, word.clone());
            let parts = match width <= room {
                true => vec![(word, width)],
                false => (text.plain[word.clone()].grapheme_indices(true))
                    .map(|(at, letter)| word.start + at..word.start + at + letter.len())
                    .map(|letter| (letter.clone(), self.width(text, letter)))
                    .collect(),
            };
            for (part, width) in parts {
                if used + width > room && !line.is_empty() && !part.is_empty() {
                    lines.push(std::mem::replace(&mut line, part.clone()));
                    used = 0.0;
                }
                (line.end, used) = (part.end, used + width);
            }
            if &text.plain[gap.clone()] == "\n" {
                lines.push(std::mem::replace(&mut line, gap.end..gap.end));
                used = 0.0;
            } else {
                used += self.width(text, gap);
            }
        }
        if !line.is_empty() || lines.is_empty() {
            lines.push(line);
        }
        lines
    }

    /// One line, in as few runs as its fonts allow.
    pub fn line(&mut self, text: &Text, range: Range<usize>) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        self.each_run(text, range, |run| match runs.last_mut() {
            Some(last) if std::ptr::eq(last.font, run.font) => last.append(run),
            _ => runs.push(run.clone()),
        });
        runs
    }

    fn each_run(&mut self, text: &Text, range: Range<usize>, mut visit: impl FnMut(&Run)) {
        let line = &text.plain[range.clone()];
        let mut set = |part: Range<usize>, is_reversed: bool| {
            let spans = text.spans(range.start + part.start..range.start + part.end);
            let pieces =
                spans.flat_map(|(span, is_bold)| pieces(span).map(move |it| (it, is_bold)));
            let set = |(piece, is_bold)| {
                self.word(piece, is_bold, is_reversed).iter().for_each(&mut visit)
            };
            match is_reversed {
                true => pieces.collect::<Vec<_>>().into_iter().rev().for_each(set),
                false => pieces.for_each(set),
            }
        };
        if line.chars().all(|it| it < FIRST_RIGHT_TO_LEFT) {
            return set(0..line.len(), false);
        }
        let (levels, parts) = ParagraphBidiInfo::new(line, None).visual_runs(0..line.len());
        parts.into_iter().for_each(|part| set(part.clone(), levels[part.start].is_rtl()));
    }

    fn word(&mut self, word: &str, is_bold: bool, is_reversed: bool) -> Rc<[Run]> {
        let (weight, direction) = (usize::from(is_bold), usize::from(is_reversed));
        if let Some(runs) = self.words[weight][direction].get(word) {
            return Rc::clone(runs);
        }
        let mut parts = by_font(word, Font::built_in(is_bold));
        if is_reversed {
            parts.reverse();
        }
        let shape = |(font, text, is_mark): Part| self.shape(font, text, is_reversed && !is_mark);
        let runs: Rc<[Run]> = parts.into_iter().map(shape).collect();
        self.words[weight][direction].insert(word.into(), Rc::clone(&runs));
        runs
    }

    fn shape(&mut self, font: &'static Font, text: String, is_reversed: bool) -> Run {
        let direction = if is_reversed { Direction::RightToLeft } else { Direction::LeftToRight };
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(&text);
        buffer.set_direction(direction);
        buffer.guess_segment_properties();
        let (script, is_digit) = (buffer.script(), text.bytes().all(|it| it.is_ascii_digit()));
        buffer.set_script(script);
        let plan = self.plans.entry((font, script, direction, is_digit)).or_insert_with(|| {
            // Digits of one width line amounts up. Inter's alternates would turn `->` to an arrow.
            let is_inter = [false, true].iter().any(|it| std::ptr::eq(font, Font::built_in(*it)));
            let features = [(b"tnum", is_digit), (b"calt", !is_inter)]
                .map(|(tag, is_on)| Feature::new(Tag::from_bytes(tag), is_on.into(), ..));
            ShapePlan::new(&font.face, direction, Some(script), None, &features)
        });
        let shaped = rustybuzz::shape_with_plan(&font.face, plan, buffer);

        let mut starts: Vec<usize> =
            shaped.glyph_infos().iter().map(|it| it.cluster as usize).collect();
        starts.sort_unstable();
        let em = |units: i32| units as f32 / font.face.units_per_em() as f32;
        let glyphs =
            shaped.glyph_infos().iter().zip(shaped.glyph_positions()).map(|(glyph, at)| {
                let start = glyph.cluster as usize;
                let end = starts
                    .get(starts.partition_point(|it| *it <= start))
                    .map_or(text.len(), |it| *it);
                let id = GlyphId::new(glyph.glyph_id);
                KrillaGlyph::new(
                    id,
                    em(at.x_advance),
                    em(at.x_offset),
                    em(at.y_offset),
                    0.0,
                    start..end,
                    None,
                )
            });
        let glyphs: Vec<KrillaGlyph> = glyphs.collect();
        Run { font, width: glyphs.iter().map(|glyph| glyph.x_advance).sum(), glyphs, text }
    }
}

/// Each word, and the space or line feed after it.
fn words(text: &str) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let mut start = 0;
    text.split_inclusive([' ', '\n']).map(move |part| {
        let (from, end) = (start, start + part.len());
        let gap = end - usize::from(part.ends_with([' ', '\n']));
        start = end;
        (from..gap, gap..end)
    })
}

/// Each digit and space alone, and what lies between them whole.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let alone = text.bytes().position(|it| it.is_ascii_digit() || it == b' ');
        let piece;
        (piece, text) = text.split_at(alone.map_or(text.len(), |at| at.max(1)));
        (!piece.is_empty()).then_some(piece)
    })
}

/// A font, its text, and whether that marks characters which no font has.
type Part = (&'static Font, String, bool);

fn by_font(word: &str, built_in: &'static Font) -> Vec<Part> {
    // Joiners, direction marks and variation selectors steer the shaper and need no glyph.
    let is_visible = |it: &char| !matches!(it, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}');
    let mut parts: Vec<Part> = Vec::new();
    for letter in word.graphemes(true) {
        let fits = |font: &&'static Font| letter.chars().filter(is_visible).all(|it| font.has(it));
        // Staying with the last font keeps a word of joined letters in one piece.
        let font = (Some(built_in).filter(fits))
            .or_else(|| parts.last().map(|(font, ..)| *font).filter(fits))
            .or_else(|| letter.chars().filter_map(Font::installed).find(fits));
        let text = if font.is_some() {
            letter.into()
        } else {
            letter.chars().map(mark).collect::<String>()
        };
        let (font, is_mark) = (font.unwrap_or(built_in), font.is_none());
        match parts.last_mut() {
            Some(last) if std::ptr::eq(last.0, font) && last.2 == is_mark => last.1.push_str(&text),
            _ => parts.push((font, text, is_mark)),
        }
    }
    parts
}
