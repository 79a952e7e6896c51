//! Finding the structure in text that has quotes and parentheses.

/// The characters outside quotes, each with its offset and the parentheses open after it.
pub fn structure(text: &str) -> impl Iterator<Item = (usize, char, usize)> {
    let (mut quoted, mut depth) = (false, 0_usize);
    text.char_indices().filter_map(move |(at, character)| {
        match character {
            '\'' => quoted = !quoted,
            '(' if !quoted => depth += 1,
            ')' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        (!quoted).then_some((at, character, depth))
    })
}

/// Splits at a separator that is outside quotes and parentheses.
pub fn split(text: &str, separator: char) -> Vec<&str> {
    let ends = structure(text).filter(|it| it.1 == separator && it.2 == 0).map(|it| it.0);
    let part = |start: &mut usize, end| Some(&text[std::mem::replace(start, end + 1)..end]);
    ends.chain([text.len()]).scan(0, part).collect()
}
