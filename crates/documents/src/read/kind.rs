//! What a file is, by its content first: banks name tab-separated text `.xls`.

use super::{MIB, MOST_BYTES, MediaType, ReadError, statement};
use crate::media::{self, media_type};

/// Enough to get past a licence in a comment, or a mail's many headers.
const TELLING_BYTES: usize = 8 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Picture(MediaType),
    Pdf,
    /// A workbook, a Word document, or files.
    Zip,
    /// An old or protected workbook, or a mail from Outlook.
    Compound,
    Mail,
    Xml,
    Statement(statement::Format),
    Delimited(MediaType),
    Text,
}

impl Kind {
    pub fn of(name: &str, bytes: &[u8]) -> Result<Self, ReadError> {
        if bytes.len() > MOST_BYTES {
            return Err(ReadError::past(MOST_BYTES / MIB, "MiB"));
        }
        let picture = |media_type, end: &[u8]| {
            let is_whole = bytes.windows(end.len()).rev().any(|window| window == end);
            let cut = ReadError::damaged("the picture is cut short");
            is_whole.then_some(Self::Picture(media_type)).ok_or(cut)
        };
        // What tells a format of text is in ASCII, whichever the encoding.
        let head = bytes.iter().take(TELLING_BYTES).filter(|it| it.is_ascii() && **it != 0);
        let head = String::from_iter(head.map(|byte| char::from(*byte)));
        match (bytes, media_type(name)) {
            ([], _) => Err(ReadError::Empty),
            ([0x89, b'P', b'N', b'G', ..], _) => picture(media::PNG, b"IEND"),
            ([0xFF, 0xD8, 0xFF, ..], _) => picture(media::JPEG, b"\xFF\xD9"),
            ([b'P', b'K', 3 | 5, 4 | 6, ..], _) => Ok(Self::Zip),
            ([0xD0, 0xCF, 0x11, 0xE0, ..], _) => Ok(Self::Compound),
            ([b'%', b'P', b'D', b'F', b'-', ..], _) => Ok(Self::Pdf),
            (_, media::PDF) if head.contains("%PDF-") => Ok(Self::Pdf),
            (_, named @ (media::PDF | media::PNG | media::JPEG | media::WORD | media::ZIP)) => {
                Err(ReadError::damaged(format!("its name says {named}, and its content is not")))
            }
            (_, media::MAIL) => Ok(Self::Mail),
            _ if let Some(format) = statement::Format::of(&head) => Ok(Self::Statement(format)),
            (_, media::TSV) => Ok(Self::Delimited(media::TSV)),
            (_, media::CSV | media::XLS | media::XLSX) => Ok(Self::Delimited(media::CSV)),
            _ if head.trim_start().starts_with('<') => Ok(Self::Xml),
            _ => Ok(Self::Text),
        }
    }

    /// Whether its size tells what reading it takes. The others unpack, nest or loop.
    pub fn is_flat(self) -> bool {
        matches!(self, Self::Statement(_) | Self::Delimited(_) | Self::Text)
    }
}
