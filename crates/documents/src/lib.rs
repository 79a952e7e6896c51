//! Uploads to text and tables; tables to downloads, reports and charts; Markdown to letters.
//!
//! Everything is synchronous and works on bytes in memory. The exceptions: [`read_isolated`]
//! starts a process, a PDF may read the system's fonts, and a workbook's rows pass through a
//! temporary file.

mod media;
mod read;
mod write;

pub use media::media_type;
pub use read::{
    Attachment, Bytes, Choice, DateOrder, Debits, DecimalMark, MOST_ATTACHMENTS, MOST_BYTES,
    MediaType, PrintedBill, ReadError, ReadOptions, Reading, ReadingMemory, Upload,
    known_media_type, read, read_isolated, serve_isolated,
};
pub use write::{
    Chart, Format, Heading, Outcome, Report, WriteError, caption, chart, export, letter, render,
};
