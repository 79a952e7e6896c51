//! OFX and Quicken's QFX. Version 1 does not close the tags that hold a value, so both are read as a
//! run of tags.

use std::collections::HashMap;

use rust_decimal::Decimal;

use super::{Balance, Entry, Payment, Statement};
use crate::read::{DecimalMark, ReadError, date, excerpt, number};

/// Each tag's name, with the text that follows it.
fn tags(mut text: &str) -> impl Iterator<Item = (String, String)> {
    std::iter::from_fn(move || {
        let (name, rest) = text.split_once('<')?.1.split_once('>')?;
        let value;
        (value, text) = match rest.trim_start().strip_prefix("<![CDATA[") {
            Some(quoted) => {
                quoted.split_once("]]>").map(|(value, rest)| (value.to_owned(), rest))?
            }
            None => {
                let is_tag = |at: &usize| {
                    rest[at + 1..].starts_with(|it: char| it == '/' || it.is_ascii_alphabetic())
                };
                let end =
                    rest.match_indices('<').map(|(at, _)| at).find(is_tag).unwrap_or(rest.len());
                // A bare `&` is common, and no entity.
                let value = quick_xml::escape::unescape(&rest[..end]).unwrap_or(rest[..end].into());
                (value.into_owned(), &rest[end..])
            }
        };
        Some((name.trim().to_ascii_uppercase(), value.trim().to_owned()))
    })
}

/// The values since an entry or a balance began, by their tags.
#[derive(Default)]
struct Values(HashMap<String, String>);

impl Values {
    fn take(&mut self, tag: &str) -> String {
        self.0.remove(tag).unwrap_or_default()
    }

    fn amount(&mut self, tag: &str) -> Result<Decimal, ReadError> {
        let text = self.take(tag);
        // It has no groups of thousands, so its last mark is before the decimals.
        let mark =
            if text.rfind(',') > text.rfind('.') { DecimalMark::Comma } else { DecimalMark::Point };
        let plain = || countersign_table::parse_decimal(&text.replace(',', "."));
        let amount = number::parse(&text, mark).map(|it| it.value).or_else(plain);
        amount.ok_or_else(|| {
            ReadError::Damaged(format!("`{}` in {tag} is not an amount", excerpt(&text, 40)))
        })
    }

    fn entry(&mut self, is_foreign: bool) -> Result<Entry, ReadError> {
        let posted = self.take("DTPOSTED");
        let no_date =
            || ReadError::Damaged(format!("`{}` in DTPOSTED is not a date", excerpt(&posted, 40)));
        let references = ["CHECKNUM", "REFNUM"].map(|tag| self.take(tag));
        let payment = Payment {
            amount: Some(self.amount("TRNAMT")?),
            counterparty: self.take("NAME"),
            iban: self.take("ACCTID"),
            reference: references
                .into_iter()
                .find(|it| !it.trim_matches('0').is_empty())
                .unwrap_or_default(),
            text: self.take("MEMO"),
        };
        Ok(Entry {
            date: Some(date::leading(&posted).ok_or_else(no_date)?),
            value_date: date::leading(&self.take("DTAVAIL")),
            currency: if is_foreign { self.take("CURSYM") } else { String::new() },
            id: self.take("FITID"),
            payment,
            payments: Vec::new(),
        })
    }
}

pub(super) fn read(text: &str) -> Result<Vec<Statement>, ReadError> {
    let (mut statements, mut values) = (Vec::<Statement>::new(), Values::default());
    let (mut is_in_entry, mut is_foreign, mut is_whole) = (false, false, false);
    for (tag, value) in tags(text) {
        if ["STMTRS", "CCSTMTRS", "INVSTMTRS"].contains(&&*tag) {
            statements.push(Statement::default());
        }
        is_whole = tag == "/OFX";
        if tag == "SECID" {
            return Err(ReadError::Unsupported("a statement of securities".into()));
        }
        let Some(statement) = statements.last_mut() else { continue };
        // Some banks leave an entry open until the next begins.
        if is_in_entry && ["/STMTTRN", "STMTTRN", "/BANKTRANLIST", "/INVBANKTRAN"].contains(&&*tag)
        {
            statement.entries.push(values.entry(is_foreign)?);
            is_in_entry = false;
        }
        match &*tag {
            "STMTTRN" | "LEDGERBAL" => {
                (values, is_in_entry, is_foreign) = (Values::default(), tag == "STMTTRN", false);
            }
            "STMTTRNP" => statement.pending += 1,
            "CURRENCY" => is_foreign = true,
            "CURDEF" => statement.currency = value,
            "ACCTID" if statement.account.is_empty() && !is_in_entry => statement.account = value,
            "/LEDGERBAL" if values.0.contains_key("BALAMT") => {
                let (amount, currency) = (values.amount("BALAMT")?, statement.currency.clone());
                statement.closing =
                    Some(Balance { date: date::leading(&values.take("DTASOF")), amount, currency });
            }
            _ if !value.is_empty() => drop(values.0.insert(tag, value)),
            _ => {}
        }
    }
    if !is_whole || is_in_entry {
        return Err(ReadError::damaged("it is cut short"));
    }
    Ok(statements)
}
