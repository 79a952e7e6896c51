//! Amounts that come as text in a regional format, made into text that SQL can cast to a number.

use countersign_odata::Record;
use countersign_table::Value;

use crate::Cause;

/// The only format that is asked for, since `1.234` means two things in general.
pub const LANGUAGE: &str = "en-US";

pub fn make_plain(amounts: &[usize], records: &mut [Record]) -> Result<(), Cause> {
    for record in records {
        for at in amounts {
            let Value::Text(text) = &record.values[*at] else { continue };
            let plain = plain(text).ok_or_else(|| {
                Cause::Impossible(format!(
                    "Business Central was asked for amounts in the format of {LANGUAGE}, and gave \
                     them in another. Use the general ledger's entries."
                ))
            })?;
            record.values[*at] = plain.into();
        }
    }
    Ok(())
}

/// `None` unless `text` is blank, or an amount as American English writes it.
fn plain(text: &str) -> Option<String> {
    let text = text.trim();
    if text.is_empty() {
        return Some("0".to_owned());
    }
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    let is_grouped = whole.split(',').skip(1).all(|group| group.len() == 3);
    (is_grouped && whole.split(',').all(is_digits) && is_digits(fraction))
        .then(|| text.replace(',', ""))
}

#[cfg(test)]
mod tests {
    use super::plain;

    #[test]
    fn an_amount_in_another_regional_format_is_never_misread() {
        let read = ["1,234,567.50", "-0.05", "1,234", " "].map(|text| plain(text).unwrap());
        assert_eq!(read, ["1234567.50", "-0.05", "1234", "0"]);
        for text in ["1.234,50", "0,00", "1 234,50", "1'234.50", "1.234.567"] {
            assert_eq!(plain(text), None, "{text}");
        }
    }
}
