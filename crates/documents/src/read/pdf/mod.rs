//! A PDF: its text as it is laid out, the pages that must be looked at, and the files in it.

mod layout;
mod sheet;

use std::fmt::Write;

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::object::{Array, Dict, Name, Object, Stream, String as Text};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};

use self::sheet::{HIDDEN, Sheet};
use super::{
    Attachment, Bytes, MIB, MOST_ATTACHMENTS, MOST_TEXT_BYTES, ReadError, Upload, excerpt,
};
use crate::media;

const MOST_LISTED_PAGES: usize = 20;
/// Of the lists that name its files.
const MOST_LISTS: usize = 1_000;

pub(super) fn read(bytes: &[u8]) -> Result<Upload, ReadError> {
    // The parser would make what it can of the rest, and leave pages out in silence.
    let last = |word: &[u8]| bytes.windows(word.len()).rposition(|it| it == word);
    if last(b"%%EOF") <= last(b"endobj") {
        return Err(ReadError::damaged("it is cut short"));
    }
    // One that is protected only against changes opens.
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => ReadError::Encrypted,
        LoadPdfError::Invalid => ReadError::damaged("its structure is not valid"),
    })?;
    if pdf.pages().is_empty() {
        return Err(ReadError::damaged("it has no pages"));
    }
    let (cache, mut text, mut has_text) = (InterpreterCache::new(), String::new(), false);
    let mut pictures = Vec::new();
    let mut first_comments = Vec::new();
    for (page, number) in pdf.pages().iter().zip(1..) {
        let sheet = Sheet::of(page, &cache);
        pictures.extend(sheet.is_picture().then(|| format!("{number}")));
        let own = layout::text(sheet.glyphs);
        has_text |= !own.is_empty();
        if pdf.pages().len() > 1 {
            let _ = writeln!(text, "[Page {number}]");
        }
        text.push_str(&own);
        for comment in comments(page) {
            let _ = writeln!(text, "[A comment on this page: {comment}]");
            if first_comments.len() < MOST_LISTED_PAGES {
                first_comments
                    .push(format!("A comment on page {number}: `{}`.", excerpt(&comment, 200)));
            }
        }
        if text.len() > MOST_TEXT_BYTES {
            return Err(ReadError::past(MOST_TEXT_BYTES / MIB, "MiB of text"));
        }
    }
    let mut upload = Upload::empty(media::PDF);
    upload.is_picture = !has_text || !pictures.is_empty();
    upload.notes.extend(upload.is_picture.then(|| note(has_text, pictures)));
    // A scan has no text to hold them.
    upload.notes.extend(first_comments.into_iter().filter(|_| !has_text));
    upload.text = has_text.then_some(text);
    upload.attachments = attachments(&pdf)?;
    Ok(upload)
}

/// What people have typed onto a page, where it is not drawn with it.
fn comments(page: &Page<'_>) -> Vec<String> {
    let comment = |annotation: &Dict<'_>| {
        let is_undrawn = match &*annotation.get::<Name<'_>>("Subtype")? {
            b"FreeText" => !annotation.contains_key("AP"),
            other => other == b"Text" || other == b"Highlight",
        };
        (is_undrawn && annotation.get::<u32>("F").unwrap_or_default() & HIDDEN == 0)
            .then_some(())?;
        let text = decoded(&annotation.get::<Text<'_>>("Contents")?);
        Some(Vec::from_iter(text.split_whitespace()).join(" ")).filter(|it| !it.is_empty())
    };
    dictionaries(page.raw(), "Annots").iter().filter_map(comment).collect()
}

fn note(has_text: bool, mut pages: Vec<String>) -> String {
    if !has_text {
        return "The PDF has no text: it is a scan, for a model that can see.".into();
    }
    let more = if pages.len() > MOST_LISTED_PAGES { " and more" } else { "" };
    pages.truncate(MOST_LISTED_PAGES);
    format!(
        "Pages that show more than their text, for a model that can see: {}{more}.",
        pages.join(", ")
    )
}

fn attachments(pdf: &Pdf) -> Result<Vec<Attachment>, ReadError> {
    let Some(root) = pdf.xref().get::<Dict<'_>>(pdf.xref().root_id()) else {
        return Ok(Vec::new());
    };
    let mut files = dictionaries(&root, "AF");
    let mut lists = Vec::from_iter(
        root.get::<Dict<'_>>("Names").and_then(|it| it.get::<Dict<'_>>("EmbeddedFiles")),
    );
    for _ in 0..MOST_LISTS {
        let Some(list) = lists.pop() else { break };
        files.extend(dictionaries(&list, "Names"));
        lists.extend(dictionaries(&list, "Kids"));
    }
    let mut found: Vec<Attachment> = Vec::new();
    for file in files {
        let streams = file.get::<Dict<'_>>("EF");
        let stream = streams.and_then(|it| it.get::<Stream<'_>>("F").or_else(|| it.get("UF")));
        let Some(stream) = stream else { continue };
        let name = ["UF", "F"].into_iter().find_map(|key| file.get::<Text<'_>>(key));
        let name = name.map_or_else(|| "attachment".into(), |it| decoded(&it));
        let bytes =
            stream.decoded().map_err(|_| ReadError::damaged("a file in it cannot be unpacked"))?;
        if found.iter().all(|it| it.bytes.0 != *bytes) {
            found.push(Attachment { name, bytes: Bytes(bytes.into_owned()) });
        }
        if found.len() > MOST_ATTACHMENTS {
            return Err(ReadError::past(MOST_ATTACHMENTS, "files in it"));
        }
    }
    Ok(found)
}

fn dictionaries<'a>(within: &Dict<'a>, key: &str) -> Vec<Dict<'a>> {
    let Some(items) = within.get::<Array<'a>>(key) else { return Vec::new() };
    items.filter_iter::<Object<'a>>().filter_map(Object::into_dict).collect()
}

/// A text outside any page is in Unicode if it is so marked, and else much as in Latin-1.
fn decoded(text: &Text<'_>) -> String {
    match text.as_bytes() {
        [0xFE, 0xFF, wide @ ..] => String::from_utf16_lossy(&Vec::from_iter(
            wide.as_chunks().0.iter().map(|it| u16::from_be_bytes(*it)),
        )),
        [0xEF, 0xBB, 0xBF, rest @ ..] => String::from_utf8_lossy(rest).into_owned(),
        narrow => narrow.iter().map(|it| if *it == 0xA0 { '€' } else { char::from(*it) }).collect(),
    }
}
