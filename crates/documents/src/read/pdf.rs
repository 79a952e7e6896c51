//! The text of a PDF, page by page, with tabs where it has columns.

use std::fmt::Write;

use pdf_extract::{Document, MediaBox, Object, OutputDev, OutputError, Transform};

use super::{MIB, MOST_TEXT_BYTES, ReadError};

const MOST_LISTED_PAGES: usize = 20;

/// The text, unless the file is a scan, and notes.
pub(super) fn read(bytes: &[u8]) -> Result<(Option<String>, Vec<String>), ReadError> {
    // Loading opens a file that is protected only against changes.
    let mut document = Document::load_mem(bytes).map_err(ReadError::damaged)?;
    if document.is_encrypted() {
        return Err(ReadError::Encrypted);
    }
    document.objects.values_mut().for_each(spell_out_widths);
    let mut pages = Pages::default();
    let outcome = pdf_extract::output_doc(&document, &mut pages);
    if pages.bytes > MOST_TEXT_BYTES {
        return Err(ReadError::past(MOST_TEXT_BYTES / MIB, "MiB of text"));
    }
    outcome.map_err(ReadError::damaged)?;
    let pages = pages.done;
    if pages.is_empty() {
        return Err(ReadError::damaged("it has no pages"));
    }

    let (mut text, mut blank) = (String::new(), Vec::new());
    for (page, number) in pages.iter().map(|page| page.trim()).zip(1..) {
        if page.is_empty() {
            blank.push(format!("{number}"));
        }
        let _ = match pages.len() {
            1 => writeln!(text, "{page}"),
            _ => writeln!(text, "[Page {number}]\n{page}"),
        };
    }
    if blank.len() == pages.len() {
        return Ok((
            None,
            vec!["The PDF has no text: it is a scan, for a model that can see.".into()],
        ));
    }
    let more = if blank.len() > MOST_LISTED_PAGES { " and more" } else { "" };
    blank.truncate(MOST_LISTED_PAGES);
    let note = format!("Pages without text, which may be scans: {}{more}.", blank.join(", "));
    Ok((Some(text), Vec::from_iter((!blank.is_empty()).then_some(note))))
}

/// Rewrites a font's `first last width` ranges as lists. `pdf_extract` misreads the ranges, and
/// a wrong width puts gaps inside words and amounts.
fn spell_out_widths(font: &mut Object) {
    let Ok(Object::Array(widths)) = font.as_dict_mut().and_then(|font| font.get_mut(b"W")) else {
        return;
    };
    let (mut lists, mut rest) = (Vec::new(), widths.as_slice());
    loop {
        rest = match rest {
            [] => return *widths = lists,
            [first, list @ Object::Array(_), rest @ ..] => {
                lists.extend([first.clone(), list.clone()]);
                rest
            }
            [
                Object::Integer(first @ 0..=0xFFFF),
                Object::Integer(last @ 0..=0xFFFF),
                width,
                rest @ ..,
            ] => {
                let list = (*first..=*last).map(|_| width.clone()).collect();
                lists.extend([Object::Integer(*first), Object::Array(list)]);
                rest
            }
            _ => return,
        };
    }
}

#[derive(Default)]
struct Pages {
    done: Vec<String>,
    current: String,
    bytes: usize,
    /// Where the last character ended.
    pen: Option<(f64, f64)>,
}

impl OutputDev for Pages {
    fn begin_page(
        &mut self,
        _: u32,
        _: &MediaBox,
        _: Option<(f64, f64, f64, f64)>,
    ) -> Result<(), OutputError> {
        self.pen = None;
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        self.done.push(std::mem::take(&mut self.current));
        Ok(())
    }

    #[expect(clippy::float_arithmetic, reason = "geometry")]
    fn output_character(
        &mut self,
        at: &Transform,
        width: f64,
        spacing: f64,
        size: f64,
        character: &str,
    ) -> Result<(), OutputError> {
        if let Some((x, y)) = self.pen {
            // In ems along and across the line, so that a turned page reads the same.
            let (dx, dy, em) = (at.m31 - x, at.m32 - y, (at.m11.powi(2) + at.m12.powi(2)) * size);
            let along = (dx * at.m11 + dy * at.m12) / em;
            let across = (dy * at.m11 - dx * at.m12) / em;
            if across.abs() > 0.6 {
                self.current.push('\n');
            } else if along.abs() > 1.0 {
                self.current.push('\t');
            } else if along > 0.15 && !self.current.ends_with(' ') && character != " " {
                self.current.push(' ');
            }
        }
        let advance = width * size + spacing;
        self.pen = Some((at.m31 + advance * at.m11, at.m32 + advance * at.m12));
        self.current.extend(character.chars().filter(|it| !it.is_control()));
        self.bytes += character.len() + 1;
        if self.bytes > MOST_TEXT_BYTES { Err(std::fmt::Error.into()) } else { Ok(()) }
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}
