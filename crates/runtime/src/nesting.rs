//! The limit on how deeply a call's arguments nest.

/// Arguments come back within replies, which must stay shallow enough for any client to parse.
pub(crate) const MOST_LEVELS: usize = 32;

pub(crate) fn is_shallow(json: &str) -> bool {
    let mut levels = 0_usize;
    let mut is_quoted = false;
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'\\' => drop(bytes.next()),
            _ if is_quoted => {}
            b'[' | b'{' if levels == MOST_LEVELS => return false,
            b'[' | b'{' => levels += 1,
            b']' | b'}' => levels = levels.saturating_sub(1),
            _ => {}
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_brackets_outside_text_nest() {
        let nested = |levels, text| "[".repeat(levels) + text + &"]".repeat(levels);
        let texts = [nested(32, r#""[\"{""#), nested(31, "[], {}"), nested(32, r#""\\", {}"#)];
        assert_eq!(texts.map(|text| is_shallow(&text)), [true, true, false]);
    }
}
