//! A document as a PDF: laid out in full, so that the pages can be counted, and then painted.
#![expect(clippy::float_arithmetic, reason = "geometry")]

mod flow;
mod fonts;
mod text;

use krilla::color::rgb;
use krilla::geom::{PathBuilder, Point, Rect, Transform};
use krilla::metadata::Metadata;
use krilla::page::PageSettings;
use krilla::paint::Fill;
use krilla::surface::Surface;

use super::WriteError;
use super::document::{Document, Text};
use super::page::{FOOTER_SIZE, Page};
use super::theme::{Colour, MUTED};
use flow::{Flow, Mark, Place};
use text::{Run, Typesetter};

/// Slightly smaller print reads better than a name on two lines.
const STRETCH: f32 = 1.15;
/// Smaller print is hard to read, so past this the paper grows.
const LEAST_SCALE: f32 = 0.7;
/// In points: the most that PDF readers open.
const WIDEST_PAPER: f32 = 14_400.0;

pub(super) fn write(document: &Document) -> Result<Vec<u8>, WriteError> {
    let mut typesetter = Typesetter::default();
    let mut page = Page::fit(document, STRETCH, |text| typesetter.extremes(text));
    let scale = page.scale_to_paper().max(LEAST_SCALE);
    let paper = PageSettings::from_wh(page.width * scale, page.height)
        .filter(|_| page.width * scale <= WIDEST_PAPER)
        .ok_or_else(|| {
            WriteError::TooLarge("The table is wider than a PDF's widest page".into())
        })?;
    page.height /= scale;

    let (company, title) = (Text::bold(&document.company), Text::bold(&document.title));
    let details: Vec<(Text, Text)> = document
        .details
        .iter()
        .map(|(label, value)| (Text::new(label), Text::new(value)))
        .collect();
    let mut flow = Flow::new(&page, &mut typesetter);
    flow.heading(&company, &title, &details);
    flow.blocks(&document.blocks);
    let sheets = flow.finish();

    let mut pdf = krilla::Document::new();
    pdf.set_metadata(Metadata::new().title(document.title.clone()).creator("Countersign".into()));
    let running_title = document.running_title();
    let first_line =
        typesetter.wrap(&running_title, page.room() * 0.8 / FOOTER_SIZE).swap_remove(0);
    let count = sheets.len();
    for (marks, number) in sheets.into_iter().zip(1..) {
        let folio = Text::new(&format!("Page {number} of {count}"));
        let footer = [
            foot(&page, &running_title, first_line.clone(), false),
            foot(&page, &folio, 0..folio.plain.len(), true),
        ];
        let mut sheet = pdf.start_page_with(paper.clone());
        let mut surface = sheet.surface();
        surface.push_transform(&Transform::from_scale(scale, scale));
        for line in marks.chunk_by(share_a_line).chain([&footer[..]]) {
            paint(line, &page, &mut typesetter, &mut surface);
        }
        surface.pop();
    }
    pdf.finish().map_err(WriteError::failed)
}

fn foot<'a>(
    page: &Page,
    text: &'a Text,
    range: std::ops::Range<usize>,
    is_right_aligned: bool,
) -> Mark<'a> {
    let place = Place {
        left: page.margin,
        width: page.room(),
        is_right_aligned,
        size: FOOTER_SIZE,
        colour: MUTED,
    };
    Mark::Line { text, range, place, baseline: page.height - page.margin * 0.7 }
}

fn share_a_line(one: &Mark, other: &Mark) -> bool {
    let line = |mark: &Mark| match mark {
        Mark::Line { place, baseline, .. } => Some((*baseline, place.size, place.colour)),
        Mark::Band { .. } => None,
    };
    line(one).is_some() && line(one) == line(other)
}

/// One band, or texts that share a line.
fn paint(marks: &[Mark], page: &Page, typesetter: &mut Typesetter, surface: &mut Surface) {
    match marks {
        [] => {}
        [Mark::Band { top, height, colour }, ..] => {
            let mut path = PathBuilder::new();
            Rect::from_xywh(page.margin, *top, page.room(), *height)
                .into_iter()
                .for_each(|it| path.push_rect(it));
            surface.set_fill(Some(fill(*colour)));
            path.finish().iter().for_each(|path| surface.draw_path(path));
        }
        [Mark::Line { place, baseline, .. }, ..] => {
            surface.set_fill(Some(fill(place.colour)));
            for (x, run) in joined(marks, typesetter) {
                let (start, font) = (Point::from_xy(x, *baseline), run.font.embedded.clone());
                surface.draw_glyphs(start, &run.glyphs, font, &run.text, place.size, false);
            }
        }
    }
}

/// The runs of a line and where each starts. A run costs the PDF writer more than its glyphs do,
/// so one goes on from cell to cell for as long as the font is the same.
fn joined(marks: &[Mark], typesetter: &mut Typesetter) -> Vec<(f32, Run)> {
    let mut joined: Vec<(f32, Run)> = Vec::new();
    for mark in marks {
        let Mark::Line { text, range, place, .. } = mark else { continue };
        let runs = typesetter.line(text, range.clone());
        let spare = place.width - runs.iter().map(|run| run.width * place.size).sum::<f32>();
        let mut x = place.left + if place.is_right_aligned { spare } else { 0.0 };
        for run in runs {
            let width = run.width * place.size;
            if let Some((start, last)) = joined.last_mut()
                && std::ptr::eq(last.font, run.font)
                && last.pad_to((x - *start) / place.size)
            {
                last.append(&run);
            } else {
                joined.push((x, run));
            }
            x += width;
        }
    }
    joined
}

fn fill(colour: Colour) -> Fill {
    let [_, red, green, blue] = colour.0.to_be_bytes();
    Fill { paint: rgb::Color::new(red, green, blue).into(), ..Fill::default() }
}
