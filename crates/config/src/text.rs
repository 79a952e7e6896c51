//! From a file's bytes to text that a YAML reader takes.

use std::path::Path;

use crate::problem::line_number;
use crate::{Code, Problem};

/// The largest file or request that is read.
pub(crate) const MOST_BYTES: usize = 16 << 20;

/// UTF-8, or UTF-16 with a byte order mark, as Windows PowerShell saves it. Lines end in `\n`.
pub(crate) fn text(file: Option<&Path>, bytes: &[u8]) -> Result<String, Problem> {
    if bytes.len() > MOST_BYTES {
        let message = format!("This is larger than the limit of {} MB.", MOST_BYTES >> 20);
        return Err(Problem::new(Code::File, file, None, message));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // UTF-16 with no byte order mark passes for UTF-8 that is full of zeros.
    match text.find(if is_malformed { char::REPLACEMENT_CHARACTER } else { '\0' }) {
        None => Ok(text),
        Some(offset) => {
            let message = "This is not UTF-8 text. Save the file with the encoding UTF-8.";
            Err(Problem::new(Code::File, file, Some(line_at(text.as_bytes(), offset)), message))
        }
    }
}

pub(crate) fn line_at(bytes: &[u8], offset: usize) -> u32 {
    line_number(bytes.iter().take(offset).filter(|byte| **byte == b'\n').count() + 1)
}

/// Whether YAML forbids `character` in a file, or may take it for a line end.
pub(crate) fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Makes JSON valid as YAML, by escaping the few characters that only JSON allows in a string.
pub(crate) fn escape(json: &str) -> String {
    let mut yaml = String::with_capacity(json.len());
    for character in json.chars() {
        if character > ' ' && needs_escape(character) {
            yaml += &format!("\\u{:04X}", u32::from(character));
        } else {
            yaml.push(character);
        }
    }
    yaml
}
