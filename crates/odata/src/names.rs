//! The `_xHHHH_` escapes of enum members. Everything past this crate sees plain text.

use std::fmt::Write;

use compact_str::CompactString;

/// `G_x002F_L_x0020_Account` is `G/L Account`. Padding is dropped, so `_x0020_` is blank.
pub fn unescape(name: &str) -> CompactString {
    let mut plain = CompactString::default();
    let mut rest = name;
    while let Some((before, after)) = rest.split_once("_x") {
        plain.push_str(before);
        let escaped = after.split_at_checked(4).and_then(|(digits, tail)| {
            let code = u32::from_str_radix(digits, 16).ok()?;
            Some((char::from_u32(code)?, tail.strip_prefix('_')?))
        });
        match escaped {
            Some((character, tail)) => {
                plain.push(character);
                rest = tail;
            }
            None => {
                plain.push_str("_x");
                rest = after;
            }
        }
    }
    plain.push_str(rest);
    plain.trim().into()
}

/// The member name for `text`, padding included; blank is one space.
pub fn escape(text: &str) -> String {
    let mut name = String::new();
    for character in if text.is_empty() { " " } else { text }.chars() {
        if character.is_alphanumeric() || character == '_' {
            name.push(character);
        } else {
            let _ = write!(name, "_x{:04X}_", u32::from(character));
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use super::{escape, unescape};

    #[test]
    fn members_read_as_users_know_them() {
        for (name, text) in [("G_x002F_L_x0020_Account", "G/L Account"), ("_x0020_", "")] {
            assert_eq!((unescape(name).as_str(), escape(text).as_str()), (text, name));
        }
        assert_eq!(unescape("Expired_x0020_"), "Expired");
        assert_eq!(unescape("a_xylo_b"), "a_xylo_b");
    }
}
