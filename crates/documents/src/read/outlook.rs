//! A mail as Outlook saves it (MS-OXMSG): a stream for each text, and a folder for each attachment.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use cfb::CompoundFile;
use jiff::Timestamp;

use super::mail::Mail;
use super::{ReadError, Upload, decode};
use crate::media;

const PROPERTIES: &str = "__properties_version1.0";
const MOST_NESTED: usize = 3;
/// From 1601, when Windows begins to count.
const SECONDS_TO_1970: i64 = 11_644_473_600;

struct Message<'a>(CompoundFile<Cursor<&'a [u8]>>);

/// `None` if the file holds something else.
pub(super) fn read(bytes: &[u8]) -> Option<Result<Upload, ReadError>> {
    let file = CompoundFile::open(Cursor::new(bytes)).ok().filter(|it| it.is_stream(PROPERTIES))?;
    let (mut message, mut mail) = (Message(file), Mail::default());
    Some(message.take(Path::new("/"), &mut mail, 0).and_then(|()| mail.finish(media::OUTLOOK)))
}

impl Message<'_> {
    fn stream(&mut self, path: &Path) -> Result<Option<Vec<u8>>, ReadError> {
        if !self.0.is_stream(path) {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        let read = self.0.open_stream(path).and_then(|mut it| it.read_to_end(&mut bytes));
        read.map(|_| Some(bytes)).map_err(ReadError::damaged)
    }

    fn property(&mut self, folder: &Path, tag: &str) -> Result<Option<Vec<u8>>, ReadError> {
        self.stream(&folder.join(format!("__substg1.0_{tag}")))
    }

    /// The first of these properties that it has, in Unicode or in a code page.
    fn text(&mut self, folder: &Path, properties: &[&str]) -> Result<String, ReadError> {
        for id in properties {
            let text = match self.property(folder, &format!("{id}001F"))? {
                Some(wide) => {
                    let units = wide.as_chunks().0.iter().map(|it| u16::from_le_bytes(*it));
                    String::from_utf16_lossy(&Vec::from_iter(units)).replace('\0', "")
                }
                None => {
                    let mut narrow =
                        self.property(folder, &format!("{id}001E"))?.unwrap_or_default();
                    narrow.retain(|byte| *byte != 0);
                    decode(&narrow)?.into_owned()
                }
            };
            if !text.trim().is_empty() {
                return Ok(text);
            }
        }
        Ok(String::new())
    }

    fn folders(&self, within: &Path, prefix: &str) -> Result<Vec<PathBuf>, ReadError> {
        let entries = self.0.read_storage(within).map_err(ReadError::damaged)?;
        Ok(entries.filter(|it| it.name().starts_with(prefix)).map(|it| it.path().into()).collect())
    }

    fn sent(&mut self, folder: &Path, depth: usize) -> Result<Option<Timestamp>, ReadError> {
        let all = self.stream(&folder.join(PROPERTIES))?.unwrap_or_default();
        let entries =
            all.get(if depth == 0 { 32 } else { 24 }..).unwrap_or_default().as_chunks::<16>().0;
        let entry = entries.iter().find(|it| it.starts_with(&[0x40, 0, 0x39, 0]));
        let ticks = entry.and_then(|it| it.last_chunk()).map(|it| i64::from_le_bytes(*it));
        Ok(ticks.and_then(|it| Timestamp::from_second(it / 10_000_000 - SECONDS_TO_1970).ok()))
    }

    /// A forwarded mail adds its text and its files to those of the one that holds it.
    fn take(&mut self, folder: &Path, mail: &mut Mail, depth: usize) -> Result<(), ReadError> {
        if depth > MOST_NESTED {
            return Err(ReadError::past(MOST_NESTED, "mails within each other"));
        }
        let mut own = Mail::default();
        let name = self.text(folder, &["0042", "0C1A"])?;
        let from = match self.text(folder, &["5D02", "5D01", "0065", "0C1F"])? {
            address if address.is_empty() => name,
            address => format!("{name} <{address}>"),
        };
        own.headers = vec![
            ("From", from.trim().to_owned()),
            ("To", self.text(folder, &["0E04"])?),
            ("Cc", self.text(folder, &["0E03"])?),
            ("Date", self.sent(folder, depth)?.map(|it| it.to_string()).unwrap_or_default()),
            ("Subject", self.text(folder, &["0037"])?),
        ];
        let (plain, html) = (self.text(folder, &["1000"])?, self.property(folder, "10130102")?);
        match html {
            Some(html) if plain.is_empty() => own.add_html(&decode(&html)?)?,
            _ => own.texts.push(plain),
        }
        if own.texts.concat().is_empty() && self.property(folder, "10090102")?.is_some() {
            mail.notes.push(
                "Its text is only in Rich Text, and is not read. Save the mail as .eml.".into(),
            );
        }
        if depth == 0 {
            (mail.headers, mail.texts) = (own.headers, own.texts);
        } else {
            mail.texts.push(format!("An attached mail:\n{}", own.text()));
        }
        for attachment in self.folders(folder, "__attach_version1.0_")? {
            let name = self.text(&attachment, &["3707", "3704", "3001"])?;
            let inner = attachment.join("__substg1.0_3701000D");
            if let Some(bytes) = self.property(&attachment, "37010102")? {
                let kind = self.text(&attachment, &["370E"])?;
                if kind.eq_ignore_ascii_case("multipart/signed") {
                    mail.add_signed(&bytes)?;
                    continue;
                }
                let is_picture = kind.starts_with("image/");
                let is_within_text = is_picture && !self.text(&attachment, &["3712"])?.is_empty();
                mail.attach(name, bytes, is_within_text);
            } else if self.0.is_stream(inner.join(PROPERTIES)) {
                self.take(&inner, mail, depth + 1)?;
            } else {
                let name = super::excerpt(&name, 60);
                mail.notes.push(format!("`{name}` is a link or an object, and is not read."));
            }
        }
        Ok(())
    }
}
