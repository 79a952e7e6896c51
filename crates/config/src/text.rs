//! Turns a file's bytes into text as an editor would show it.

use std::path::Path;

use crate::Problem;

/// The largest file or request that is read.
pub(crate) const MOST_BYTES: usize = 16 << 20;

/// Drops a byte order mark and the carriage returns of Windows line ends.
pub(crate) fn text(file: Option<&Path>, bytes: &[u8]) -> Result<String, Problem> {
    if bytes.len() > MOST_BYTES {
        let message = format!("This is larger than the limit of {} MB.", MOST_BYTES >> 20);
        return Err(Problem::new(file, None, message));
    }
    let not_utf8 = |offset| {
        let lines = bytes.iter().take(offset).filter(|byte| **byte == b'\n').count();
        let message = "This is not UTF-8 text. Save the file with the encoding UTF-8.";
        Problem::new(file, u32::try_from(lines + 1).ok(), message)
    };
    let text = str::from_utf8(bytes).map_err(|error| not_utf8(error.valid_up_to()))?;
    // UTF-16 with no byte order mark passes for UTF-8 that is full of these.
    if let Some(offset) = text.find('\0') {
        return Err(not_utf8(offset));
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}
