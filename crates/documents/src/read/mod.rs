//! An uploaded file becomes tables, text or a picture, with notes on every choice made for it.

mod archive;
mod bank;
mod column;
mod date;
mod delimited;
mod invoice;
mod isolate;
mod kind;
mod labels;
mod layout;
mod mail;
mod memory;
mod names;
mod number;
mod outlook;
mod pdf;
mod picture;
mod printed;
mod sheet;
mod sheets;
mod statement;
mod tabulate;
mod totals;
mod upload;
mod word;
mod workbook;
mod xml;

use std::borrow::Cow;
use std::panic::catch_unwind;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use serde::{Deserialize, Serialize};

use self::archive::Archive;
use self::invoice::Invoice;
pub use self::isolate::{read_isolated, serve_isolated};
use self::kind::Kind;
pub use self::memory::ReadingMemory;
pub use self::printed::PrintedBill;
pub use self::upload::{
    Attachment, Bytes, Choice, DateOrder, Debits, DecimalMark, MediaType, ReadOptions, Reading,
    Upload, known_media_type,
};
use crate::media;

const MIB: usize = 1 << 20;
/// The largest upload.
pub const MOST_BYTES: usize = 20 * MIB;
/// The files within one upload, however deep.
pub const MOST_ATTACHMENTS: usize = 100;
const MOST_CELLS: usize = 3_000_000;
const MOST_COLUMNS: usize = 500;
const MOST_ROWS: usize = 500_000;
/// What a workbook or an archive may unpack to.
const MOST_UNPACKED_BYTES: usize = 200 * MIB;
/// The text that one file may yield.
const MOST_TEXT_BYTES: usize = 64 * MIB;

/// How many lines with other letters than ASCII's show a text's encoding.
const TELLING_LINES: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum ReadError {
    #[error("The file is empty.")]
    Empty,
    #[error("The file is too large: {0}. Split it, or export fewer rows or pages.")]
    TooLarge(String),
    #[error(
        "The file is too large: reading it needs more than {0} MiB of memory. Split it, or export \
         fewer rows or pages."
    )]
    NeedsMemory(usize),
    #[error("The file is protected by a password. Save a copy without one, and upload that.")]
    Encrypted,
    #[error("The file is damaged: {0}. Export or save it again.")]
    Damaged(String),
    #[error(
        "The file is {0}. Upload a PDF, picture (PNG, JPEG), Excel, Word, CSV, XML, mail, ZIP or text file."
    )]
    Unsupported(String),
    #[error("The process that reads uploads could not run: {0}.")]
    Reader(String),
}

impl ReadError {
    fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(excerpt(&cause.to_string(), 200))
    }

    pub fn past(limit: usize, what: &str) -> Self {
        Self::TooLarge(format!("it has more than {limit} {what}"))
    }
}

/// Reads a file in this process. A server uses [`read_isolated`].
pub fn read(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Upload, ReadError> {
    let kind = Kind::of(name, bytes)?;
    // Other people's parsers panic on some damaged files.
    let upload = catch_unwind(|| read_as(kind, name, bytes, options));
    upload.unwrap_or_else(|_| Err(ReadError::damaged("its structure is not valid")))
}

fn read_as(
    kind: Kind,
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
) -> Result<Upload, ReadError> {
    let of_workbook = |media_type| {
        let (sheets, notes) = workbook::read(bytes)?;
        let mut upload = Upload { notes, ..Upload::empty(media_type) };
        sheets::add_tables(&mut upload, name, sheets, options).map(|()| upload)
    };
    match kind {
        Kind::Picture(media_type) => Ok(Upload {
            is_picture: true,
            scaled: picture::scaled(bytes)?,
            ..Upload::empty(media_type)
        }),
        Kind::Pdf => of_pdf(name, bytes),
        Kind::Zip => match Archive::open(bytes)? {
            archive if archive.has("xl/workbook.xml") => of_workbook(media::XLSX),
            mut archive if archive.has(word::BODY) => word::read(&mut archive),
            archive if ["[Content_Types].xml", "mimetype"].iter().any(|it| archive.has(it)) => {
                Err(ReadError::Unsupported("an office document, but not .xlsx or .docx".into()))
            }
            mut archive => of_files(archive.files()?),
        },
        Kind::Compound => outlook::read(bytes).unwrap_or_else(|| of_workbook(media::XLS)),
        Kind::Mail => mail::read(bytes),
        Kind::Xml => of_xml(name, decode(bytes)?),
        Kind::Statement(format) => {
            let mut upload = Upload::empty(media::TEXT);
            statement::add_tables(&mut upload, name, &format.read(&decode(bytes)?)?)
                .map(|()| upload)
        }
        Kind::Delimited(media_type) => {
            let (mut upload, sheet) =
                (Upload::empty(media_type), delimited::read(&decode(bytes)?)?);
            sheets::add_tables(&mut upload, name, vec![sheet], options).map(|()| upload)
        }
        Kind::Text => Ok(of_text(name, decode(bytes)?, options)),
    }
}

fn of_pdf(name: &str, bytes: &[u8]) -> Result<Upload, ReadError> {
    let mut upload = pdf::read(bytes)?;
    let embedded = upload.attachments.iter().enumerate().find_map(|(at, file)| {
        let text = decode(&file.bytes.0).ok()?;
        Some((at, Invoice::read(xml::parse(&text).ok()?.root_element())?.ok()?))
    });
    // One that cannot be read stays an attachment, which is then refused with its cause.
    if let Some((at, invoice)) = embedded {
        upload.attachments.remove(at);
        invoice.add_to(&mut upload, name)?;
    }
    Ok(upload)
}

fn of_files(attachments: Vec<Attachment>) -> Result<Upload, ReadError> {
    let names = Vec::from_iter(attachments.iter().map(|it| &*it.name)).join("\n");
    let text = Some(format!("Files:\n{names}\n"));
    (!attachments.is_empty())
        .then(|| Upload { text, attachments, ..Upload::empty(media::ZIP) })
        .ok_or(ReadError::Empty)
}

fn of_xml(name: &str, text: Cow<'_, str>) -> Result<Upload, ReadError> {
    let mut upload = Upload::empty(media::XML);
    let is_standard = ["urn:oasis:names:specification:ubl", ":CrossIndustry", "xsd:camt."]
        .iter()
        .any(|it| text.contains(it));
    if is_standard {
        let document = xml::parse(&text)?;
        if let Some(invoice) = Invoice::read(document.root_element()) {
            return invoice?.add_to(&mut upload, name).map(|()| upload);
        }
        if let Some(statements) = statement::camt::read(document.root_element()) {
            return statement::add_tables(&mut upload, name, &statements?).map(|()| upload);
        }
    }
    Ok(Upload { text: Some(text.into_owned()), ..Upload::empty(media::TEXT) })
}

fn of_text(name: &str, text: Cow<'_, str>, options: &ReadOptions) -> Upload {
    let mut upload = Upload::empty(media::TEXT);
    let is_plain = name.to_ascii_lowercase().ends_with(".txt") || !name.contains('.');
    if is_plain && delimited::is_tabular(&text) {
        let added = delimited::read(&text)
            .and_then(|sheet| sheets::add_tables(&mut upload, name, vec![sheet], options));
        upload
            .notes
            .extend(added.err().map(|error| format!("Read as text, not as a table. {error}")));
    }
    Upload { text: Some(text.into_owned()), ..upload }
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and ASCII tells it nothing.
    let lines = bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'));
    for line in lines.filter(|line| !line.is_ascii()).take(TELLING_LINES) {
        detector.feed(line, false);
    }
    detector.feed(&[], true);
    let (text, encoding, is_malformed) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    if text.contains('\0') {
        return Err(ReadError::Unsupported(
            "not text: it has zero bytes, as UTF-16 without a byte order mark does".into(),
        ));
    }
    if is_malformed {
        return Err(ReadError::damaged(format!("it is not valid {}", encoding.name())));
    }
    Ok(text)
}

/// The start of a file's text on one line, for a note or an error.
fn excerpt(text: &str, most: usize) -> String {
    let mut characters = text.chars().map(|it| if it.is_control() { ' ' } else { it });
    let start: String = characters.by_ref().take(most).collect();
    if characters.next().is_some() { start + "…" } else { start }
}
