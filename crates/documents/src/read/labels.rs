//! The words by which a row says that it is a total or a balance.

use countersign_table::Value;

use super::sheet::Row;

#[rustfmt::skip]
const TOTALS: &[&str] = &[
    "total", "totals", "grand total", "subtotal", "sub-total", "sum", "summe", "gesamt",
    "gesamtsumme", "zwischensumme", "totaal", "totale", "totalt", "i alt", "summa", "suma", "razem",
    "итого", "合计", "合計",
];
/// These may name a record too, so they count only in a row that adds up.
#[rustfmt::skip]
const RESULTS: &[&str] = &[
    "ergebnis", "gesamtergebnis", "teilergebnis", "insgesamt", "sous-total", "eindtotaal", "celkem",
    "spolu", "összesen", "yhteensä", "kokku", "toplam", "всего", "итог",
];
/// The sums of a statement's debits and of its credits.
const TURNOVERS: [&str; 2] = ["turnover", "käive"];
#[rustfmt::skip]
const BALANCES: &[&str] = &[
    "opening balance", "closing balance", "beginning balance", "ending balance", "starting balance",
    "previous balance", "balance brought forward", "balance carried forward", "brought forward",
    "carried forward", "balance forward", "balance b/f", "balance c/f", "anfangssaldo", "endsaldo",
    "schlusssaldo", "alter kontostand", "neuer kontostand", "alter saldo", "neuer saldo", "kontostand",
    "beginsaldo", "eindsaldo", "solde initial", "solde final", "ancien solde", "nouveau solde",
    "solde précédent", "saldo anterior", "saldo inicial", "saldo final", "saldo do dia", "s a l d o",
    "saldo iniziale", "saldo finale", "primosaldo", "ultimosaldo", "startsaldo", "slutsaldo",
    "ingående saldo", "utgående saldo", "algsaldo", "lõppsaldo", "期初余额", "期末余额",
];
/// What may follow a balance's name, before its date.
const AS_OF: [&str; 9] = ["", "as of", "as at", "at", "on", "per", "am", "vom", "au"];

/// Whether a text names a balance, and says no more than when.
pub(super) fn is_balance_name(text: &str) -> bool {
    labelled(text, BALANCES).is_some_and(|rest| {
        let words = rest.split(|it: char| it.is_ascii_digit()).next().unwrap_or_default();
        AS_OF.iter().any(|it| it.eq_ignore_ascii_case(words.trim_matches([' ', ':', '('])))
    })
}

pub(super) fn is_turnover(row: &Row) -> bool {
    row.values().filter_map(Value::as_text).any(|text| labelled(text, &TURNOVERS) == Some(""))
}

/// Whether a cell begins or ends with a word for "total", as Excel's "Acme Total" does.
pub(super) fn mentions_total(row: &Row) -> bool {
    let texts = row.values().filter_map(Value::as_text);
    let mut ends = texts.flat_map(|text| [text, text.rsplit(' ').next().unwrap_or(text)]);
    ends.any(|text| labelled(text, TOTALS).or_else(|| labelled(text, RESULTS)).is_some())
}

/// What follows one of `words`, if the text begins with one.
fn labelled<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
    let first = text.chars().next().filter(|it| it.is_alphabetic())?.to_lowercase().next()?;
    // Every cell of a table comes here, and one byte rules out most words.
    let first = first.encode_utf8(&mut [0; 4]).as_bytes()[0];
    words.iter().filter(|word| word.as_bytes()[0] == first).find_map(|word| {
        // Each of these words is as long in capitals.
        let (start, rest) = text.split_at_checked(word.len())?;
        let is_word = (rest.is_empty() || rest.starts_with([' ', ':']))
            && start.chars().flat_map(char::to_lowercase).eq(word.chars());
        is_word.then_some(rest)
    })
}

/// Whether a word for "total" is a whole cell, or else the start of one.
pub(super) fn total_label(row: &Row) -> Option<bool> {
    row.values().filter_map(Value::as_text).find_map(|text| {
        let rest = labelled(text, TOTALS).or_else(|| labelled(text, BALANCES))?;
        Some(rest.trim_matches([' ', ':']).is_empty())
    })
}
