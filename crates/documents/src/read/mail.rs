//! A mail's sender, text and attachments.

use std::fmt::Write;

use mailparse::{DispositionType, MailHeaderMap, ParsedMail};

use super::{Attachment, Bytes, MOST_ATTACHMENTS, MediaType, ReadError, Upload, decode, picture};
use crate::media;

const HEADERS: [&str; 6] = ["From", "Reply-To", "To", "Cc", "Date", "Subject"];
/// So wide that no row of a table is folded.
const WIDTH: usize = 400;

#[derive(Default)]
pub(super) struct Mail {
    pub headers: Vec<(&'static str, String)>,
    pub texts: Vec<String>,
    pub notes: Vec<String>,
    attachments: Vec<Attachment>,
    logos: usize,
}

pub(super) fn read(bytes: &[u8]) -> Result<Upload, ReadError> {
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
    let parsed = mailparse::parse_mail(bytes).map_err(ReadError::damaged)?;
    let header = |name| Some((name, parsed.headers.get_first_value(name)?));
    let mut mail =
        Mail { headers: HEADERS.into_iter().filter_map(header).collect(), ..Mail::default() };
    if mail.headers.is_empty() {
        return Err(ReadError::damaged("it has no sender, recipient or subject, as a mail does"));
    }
    if let Some(boundary) = parsed.ctype.params.get("boundary") {
        let end = format!("--{boundary}--");
        if !bytes.windows(end.len()).rev().any(|it| it == end.as_bytes()) {
            return Err(ReadError::damaged("the mail is cut short"));
        }
    }
    mail.take(&parsed, true)?;
    mail.finish(media::MAIL)
}

impl Mail {
    /// Of a part that only repeats another's text, just the files are taken.
    fn take(&mut self, part: &ParsedMail<'_>, is_shown: bool) -> Result<(), ReadError> {
        let (kind, disposition) = (part.ctype.mimetype.as_str(), part.get_content_disposition());
        if kind.starts_with("multipart/") {
            // Many a plain text only says to look at the HTML.
            let is_rich =
                |it: &ParsedMail<'_>| it.parts().any(|it| it.ctype.mimetype == "text/html");
            let best = part.subparts.iter().rposition(is_rich).unwrap_or_default();
            let is_repeat = |at| kind == "multipart/alternative" && at != best;
            let mut parts = part.subparts.iter().enumerate();
            return parts.try_for_each(|(at, inner)| self.take(inner, is_shown && !is_repeat(at)));
        }
        let name = disposition.params.get("filename").or(part.ctype.params.get("name"));
        let is_inline = disposition.disposition != DispositionType::Attachment;
        let raw = || part.get_body_raw().map_err(ReadError::damaged);
        let body = || match part.ctype.charset.eq_ignore_ascii_case("us-ascii") {
            true => decode(&raw()?).map(String::from),
            false => part.get_body().map_err(ReadError::damaged),
        };
        match kind {
            "text/plain" | "text/html" if is_inline && name.is_none() && !is_shown => {}
            "text/plain" if is_inline && name.is_none() => self.texts.push(body()?),
            "text/html" if is_inline && name.is_none() => self.add_html(&body()?)?,
            _ if kind.ends_with("-signature") => {}
            _ => {
                let ending = match kind {
                    "message/rfc822" => "eml",
                    other => other.rsplit('/').next().unwrap_or_default(),
                };
                let name = name.cloned().unwrap_or_else(|| format!("attachment.{ending}"));
                self.attach(name, raw()?, is_inline && kind.starts_with("image/"));
            }
        }
        Ok(())
    }

    /// The files in a signed mail, which Outlook keeps as it came.
    pub fn add_signed(&mut self, bytes: &[u8]) -> Result<(), ReadError> {
        let is_shown = self.texts.concat().is_empty();
        self.take(&mailparse::parse_mail(bytes).map_err(ReadError::damaged)?, is_shown)
    }

    pub fn add_html(&mut self, html: &str) -> Result<(), ReadError> {
        let plain =
            html2text::config::plain_no_decorate().no_table_borders().allow_width_overflow();
        let text = plain.string_from_read(html.as_bytes(), WIDTH).map_err(ReadError::damaged)?;
        self.texts.push(Vec::from_iter(text.lines().map(str::trim_end)).join("\n"));
        Ok(())
    }

    pub fn attach(&mut self, name: String, bytes: Vec<u8>, is_within_text: bool) {
        if is_within_text && picture::is_logo(&bytes) {
            self.logos += 1;
        } else {
            self.attachments.push(Attachment { name, bytes: Bytes(bytes) });
        }
    }

    /// Headers, an empty line, and the text.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for (name, value) in self.headers.iter().filter(|(_, value)| !value.is_empty()) {
            // A subject must not pass for another header.
            let _ = writeln!(text, "{name}: {}", value.replace(char::is_control, " "));
        }
        text.extend(self.texts.iter().flat_map(|part| ["\n", part.trim(), "\n"]));
        text.replace("\r\n", "\n")
    }

    pub fn finish(mut self, media_type: MediaType) -> Result<Upload, ReadError> {
        if self.attachments.len() > MOST_ATTACHMENTS {
            return Err(ReadError::past(MOST_ATTACHMENTS, "files in it"));
        }
        let names = Vec::from_iter(self.attachments.iter().map(|it| &*it.name)).join(", ");
        self.headers.push(("Attachments", names));
        self.notes.extend(picture::logos_left_out(self.logos));
        let text = Some(self.text());
        Ok(Upload {
            text,
            notes: self.notes,
            attachments: self.attachments,
            ..Upload::empty(media_type)
        })
    }
}
