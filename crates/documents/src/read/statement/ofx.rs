//! OFX and Quicken's QFX. Version 1 does not close the tags that hold a value, so both are read as a
//! run of tags.

use std::collections::HashMap;

use rust_decimal::Decimal;

use super::{Balance, Entry, Payment, Statement};
use crate::read::labels::is_balance_name;
use crate::read::{DecimalMark, ReadError, date, excerpt, number};

/// The types of entry that are always money out, and those that are always money in.
const DEBITS: [&str; 7] = ["DEBIT", "CHECK", "FEE", "SRVCHG", "CASH", "DIRECTDEBIT", "REPEATPMT"];
const CREDITS: [&str; 5] = ["CREDIT", "DEP", "DIRECTDEP", "DIV", "INT"];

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

/// Some banks list their balances as entries.
fn balance_note(Payment { counterparty, text, amount, .. }: &Payment) -> Option<String> {
    let name = if counterparty.is_empty() { text } else { counterparty };
    let amount = amount.filter(|_| is_balance_name(name))?;
    Some(format!("Set aside as a balance: `{} | {amount}`.", excerpt(name, 60)))
}

/// The format puts the sign in the amount, but some banks leave it to each entry's type.
fn sign(statement: &mut Statement, types: &[String]) {
    let is_negative = |it: &Entry| it.payment.amount.is_some_and(|it| it < Decimal::ZERO);
    let is_debit = |kind: &String| DEBITS.contains(&&**kind);
    let debits = || statement.entries.iter().zip(types).filter(|it| is_debit(it.1)).map(|it| it.0);
    if debits().any(is_negative) || debits().all(|it| it.payment.amount == Some(Decimal::ZERO)) {
        return;
    }
    if statement.entries.iter().any(is_negative) {
        let note = "Warning: the debits are positive, and other entries negative. They are left as \
            written, so money in and money out may be the wrong way round.";
        return statement.notes.push(note.into());
    }
    for (entry, _) in statement.entries.iter_mut().zip(types).filter(|it| is_debit(it.1)) {
        entry.payment.amount = entry.payment.amount.map(|it| Decimal::ZERO - it);
    }
    statement
        .notes
        .push("The amounts have no signs, so debits are made negative by their type.".into());
    let unknown = types.iter().filter(|it| !is_debit(it) && !CREDITS.contains(&&***it)).count();
    statement.notes.extend((unknown > 0).then(|| {
        format!("Warning: entries whose type does not say which way they go are left positive: {unknown}.")
    }));
}

pub(super) fn read(text: &str) -> Result<Vec<Statement>, ReadError> {
    let (mut statements, mut values) = (Vec::<Statement>::new(), Values::default());
    let (mut is_in_entry, mut is_foreign, mut is_whole) = (false, false, false);
    let mut types: Vec<Vec<String>> = Vec::new();
    for (tag, value) in tags(text) {
        if ["STMTRS", "CCSTMTRS", "INVSTMTRS"].contains(&&*tag) {
            statements.push(Statement::default());
            types.push(Vec::new());
        }
        is_whole = tag == "/OFX";
        if tag == "SECID" {
            return Err(ReadError::Unsupported("a statement of securities".into()));
        }
        let Some((statement, types)) = statements.last_mut().zip(types.last_mut()) else {
            continue;
        };
        // Some banks leave an entry open until the next begins.
        if is_in_entry && ["/STMTTRN", "STMTTRN", "/BANKTRANLIST", "/INVBANKTRAN"].contains(&&*tag)
        {
            let entry = values.entry(is_foreign)?;
            if let Some(note) = balance_note(&entry.payment) {
                statement.notes.push(note);
            } else {
                statement.entries.push(entry);
                types.push(values.take("TRNTYPE").to_ascii_uppercase());
            }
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
    statements.iter_mut().zip(types).for_each(|(statement, types)| sign(statement, &types));
    Ok(statements)
}
