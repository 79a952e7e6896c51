//! Field 86 of MT940, which each country's banks fill in a way of their own.

use super::Payment;

/// A line this long was cut wherever it ended, also within a word.
const FULL_LINE: usize = 65;
const SEPA_KEYS: [&str; 9] =
    ["EREF+", "KREF+", "MREF+", "CRED+", "DEBT+", "SVWZ+", "ABWA+", "ABWE+", "IBAN+"];
#[rustfmt::skip]
const SLASHED_KEYS: [&str; 20] = [
    "NAME", "REMI", "EREF", "IBAN", "CNTP", "BIC", "BENM", "ORDP", "ADDR", "ISDT", "MARF", "CSID",
    "PREF", "TRTP", "PURP", "RTRN", "ULTD", "ULTC", "ULTB", "ID",
];

pub(super) fn add(lines: &[&str], payment: &mut Payment) {
    let whole = lines.concat();
    let text = match whole.as_bytes() {
        [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', mark @ (b'?' | b'~' | b'<' | b'^'), ..] => {
            numbered(&whole[3..], char::from(*mark), payment)
        }
        [b'/', ..] if let Some(text) = slashed(&whole, payment) => text,
        _ => {
            let is_full = |(at, line): (usize, &str)| {
                line.chars().count() + if at == 0 { 4 } else { 0 } >= FULL_LINE
            };
            let joined = lines
                .iter()
                .enumerate()
                .flat_map(|(at, &line)| [line, if is_full((at, line)) { "" } else { " " }]);
            String::from_iter(joined)
        }
    };
    if payment.iban.is_empty() {
        let mut words = text.split(|it: char| !it.is_ascii_alphanumeric());
        payment.iban = words.find(|it| is_iban(it)).unwrap_or_default().into();
    }
    payment.text = format!("{} {text}", payment.text);
}

/// By its form alone, since a masked one still tells payers apart.
pub(in crate::read) fn is_iban(text: &str) -> bool {
    matches!(text.as_bytes(), [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', rest @ ..]
        if (11..=30).contains(&rest.len())
            && rest.iter().all(|it| it.is_ascii_digit() || it.is_ascii_uppercase())
            && rest.iter().filter(|it| it.is_ascii_digit()).count() >= 8
            && !text.starts_with("RF")
            && !text.contains("ZZZ"))
}

/// German banks and their neighbours: `?20` and on are the text, in pieces of 27 characters.
fn numbered(fields: &str, mark: char, payment: &mut Payment) -> String {
    let (mut kind, mut text) = ("", String::new());
    for field in fields.split(mark) {
        let Some((number, value)) = field.split_at_checked(2) else { continue };
        match number.parse::<u8>() {
            Ok(0) => kind = value,
            Ok(20..=29 | 60..=65) => {
                text.extend([value, if value.chars().count() < 27 { " " } else { "" }])
            }
            Ok(31 | 38) => payment.iban = value.trim().into(),
            Ok(32 | 33) => payment.counterparty.push_str(value),
            Ok(_) => {}
            Err(_) => text.extend([&mark.to_string(), field]),
        }
    }
    let after = |key: &str| {
        let (_, rest) = text.split_once(key)?;
        Some(
            rest[..SEPA_KEYS.iter().filter_map(|it| rest.find(it)).min().unwrap_or(rest.len())]
                .trim(),
        )
    };
    if let Some(reference) = after("EREF+").filter(|it| *it != "NOTPROVIDED") {
        payment.reference = reference.into();
    }
    let Some(purpose) = after("SVWZ+") else {
        return Some(text.trim()).filter(|it| !it.is_empty()).unwrap_or(kind).into();
    };
    let counterparty = payment.counterparty.trim().into();
    let mut told = Payment { text: purpose.into(), counterparty, ..Payment::default() };
    told.remark("Ultimate debtor", after("ABWA+").unwrap_or_default());
    told.remark("Ultimate creditor", after("ABWE+").unwrap_or_default());
    told.text
}

/// Dutch banks and SWIFT's own advice: `/NAME/A. Smit/REMI/Invoice 7`. `None` if it has no such key.
fn slashed(text: &str, payment: &mut Payment) -> Option<String> {
    let mut fields: Vec<(&str, Vec<&str>)> = Vec::new();
    for piece in text.split('/') {
        match fields.last_mut() {
            _ if SLASHED_KEYS.contains(&piece) => fields.push((piece, Vec::new())),
            Some((_, pieces)) => pieces.push(piece),
            None => {}
        }
    }
    let mut remittance = None;
    for (key, pieces) in &fields {
        let value = |pieces: &[&str]| pieces.join("/").trim_matches(['/', ' ']).to_owned();
        match (*key, &pieces[..]) {
            ("CNTP", [iban, _, rest @ ..]) if !rest.is_empty() => {
                // The name may have slashes of its own. The city follows it, though often empty.
                let filled = rest.iter().take_while(|it| !it.is_empty()).count();
                let has_city = filled > 1 && !rest[filled..].starts_with(&["", ""]);
                payment.counterparty = value(&rest[..filled - usize::from(has_city)]);
                payment.iban = (*iban).into();
            }
            ("NAME", _) if payment.counterparty.is_empty() => payment.counterparty = value(pieces),
            ("IBAN", _) => payment.iban = value(pieces),
            ("EREF", _) if value(pieces) != "NOTPROVIDED" => payment.reference = value(pieces),
            ("REMI", ["STRD", _, reference @ ..]) => payment.reference = value(reference),
            ("REMI", ["USTD", rest @ ..] | rest) => remittance = Some(value(rest)),
            _ => {}
        }
    }
    (!fields.is_empty())
        .then(|| remittance.filter(|it| !it.is_empty()).unwrap_or_else(|| text.into()))
}
