//! Bank statements in their standard formats, all in one shape.

mod bai2;
pub(super) mod camt;
mod checks;
mod mt940;
mod narrative;
mod ofx;

use countersign_table::Kind::{Date as Day, Decimal as Number, Integer, Text};
use countersign_table::{Table, Value};
use jiff::civil::Date;
use rust_decimal::Decimal;

pub(super) use self::narrative::is_iban;
use super::tabulate::{cell, sum, table, text};
use super::{MOST_ROWS, ReadError, Upload, excerpt, names};

const MOST_WARNINGS: usize = 8;

/// Those that are not XML.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Mt940,
    Ofx,
    Bai2,
}

impl Format {
    /// By how a file begins.
    pub fn of(head: &str) -> Option<Self> {
        let head = head.trim_start_matches(|it: char| it.is_whitespace() || it.is_control());
        let begins = |tag| head.split(['\n', '\r']).any(|line| line.starts_with(tag));
        if head.starts_with("OFXHEADER") || head.starts_with('<') && head.contains("<OFX>") {
            Some(Self::Ofx)
        } else if begins(":25:") && [":28:", ":28C:", ":60F:", ":60M:"].into_iter().any(begins) {
            Some(Self::Mt940)
        } else {
            (head.starts_with("01,") && bai2::is_header(head)).then_some(Self::Bai2)
        }
    }

    pub fn read(self, text: &str) -> Result<Vec<Statement>, ReadError> {
        match self {
            Self::Mt940 => mt940::read(text),
            Self::Ofx => ofx::read(text),
            Self::Bai2 => bai2::read(text),
        }
    }
}

/// Of one account.
#[derive(Default)]
pub(super) struct Statement {
    account: String,
    number: String,
    currency: String,
    opening: Option<Balance>,
    closing: Option<Balance>,
    entries: Vec<Entry>,
    /// How many entries the bank has not booked yet.
    pending: usize,
    notes: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Balance {
    date: Option<Date>,
    amount: Decimal,
    currency: String,
}

#[derive(Default, PartialEq, Eq, Hash)]
struct Entry {
    /// CAMT allows an entry to have none.
    date: Option<Date>,
    value_date: Option<Date>,
    /// Where it is not the statement's.
    currency: String,
    /// The bank's own reference.
    id: String,
    payment: Payment,
    /// Of an entry that books several at once.
    payments: Vec<Payment>,
}

#[derive(Default, PartialEq, Eq, Hash)]
struct Payment {
    /// Money in is positive. Only a payment within an entry may lack it.
    amount: Option<Decimal>,
    counterparty: String,
    iban: String,
    reference: String,
    text: String,
}

impl Payment {
    /// Adds what has no column to its text.
    fn remark(&mut self, label: &str, value: &str) {
        if !value.is_empty() && value != self.counterparty {
            self.text = format!("{} [{label}: {value}]", self.text);
        }
    }

    fn cells(&self, currency: &str) -> [Value; 6] {
        let texts = [currency, &self.counterparty, &self.iban, &self.reference, &self.text];
        let [currency, counterparty, iban, reference, words] = texts.map(text);
        [cell(self.amount), currency, counterparty, iban, reference, words]
    }
}

/// `None` if they agree.
pub(super) fn disagreement(opening: Decimal, entries: Decimal, closing: Decimal) -> Option<String> {
    let reached = opening.saturating_add(entries);
    (reached != closing).then(|| {
        format!(
            "Warning: the opening balance {opening} and entries of {entries} come to {reached}, but \
             the closing balance is {closing}. Entries may be missing."
        )
    })
}

impl Statement {
    fn title(&self) -> String {
        excerpt(&format!("statement {} of account {}", self.number, self.account), 100)
    }

    fn currency_of<'a>(&'a self, entry: &'a Entry) -> &'a str {
        if entry.currency.is_empty() { &self.currency } else { &entry.currency }
    }

    fn is_in_one_currency(&self) -> bool {
        let of_balances = self.opening.iter().chain(&self.closing).map(|it| &*it.currency);
        let mut all = of_balances.chain(self.entries.iter().map(|it| self.currency_of(it)));
        all.all(|it| it == self.currency)
    }
}

/// The entries, then the balances, and then the payments of entries that book several.
pub(super) fn add_tables(
    upload: &mut Upload,
    file: &str,
    statements: &[Statement],
) -> Result<(), ReadError> {
    if statements.is_empty() {
        return Err(ReadError::damaged("it holds no statement"));
    }
    let (mut entries, mut payments) = (Vec::new(), Vec::new());
    for statement in statements {
        for entry in &statement.entries {
            let (line, currency) =
                (Value::Integer(entries.len() as i64 + 1), statement.currency_of(entry));
            let row =
                |payment: &Payment| [&[cell(entry.date)][..], &payment.cells(currency)].concat();
            payments.extend(entry.payments.iter().map(|it| [row(it), vec![line.clone()]].concat()));
            let more =
                vec![line, cell(entry.value_date), text(&entry.id), text(&statement.account)];
            entries.push([row(&entry.payment), more].concat());
        }
    }
    if entries.len().max(payments.len()) > MOST_ROWS {
        return Err(ReadError::past(MOST_ROWS, "entries"));
    }
    let columns = [
        ("date", Day),
        ("amount", Number),
        ("currency", Text),
        ("counterparty", Text),
        ("iban", Text),
        ("reference", Text),
        ("text", Text),
        ("line", Integer),
        ("value_date", Day),
        ("bank_reference", Text),
        ("account", Text),
    ];
    let [main, of_balances, of_payments] = names::related(file, ["", "balances", "payments"]);
    let balances = balances(statements, &mut upload.notes)?;
    let own_notes = statements.iter().flat_map(|it| it.notes.clone()).collect();
    for mut notes in [own_notes, checks::of_sequence(statements), checks::of_payments(statements)] {
        let more = notes.split_off(notes.len().min(MOST_WARNINGS)).len();
        upload.notes.extend(notes);
        upload.notes.extend((more > 0).then(|| format!("There are {more} more like that.")));
    }
    upload.tables.extend([(main, table(&columns, entries)), (of_balances, balances)]);
    if !payments.is_empty() {
        upload.notes.push(format!(
            "Some entries book several payments. `{of_payments}` has those, by `line`."
        ));
        upload.tables.push((of_payments, table(&columns[..8], payments)));
    }
    let undated =
        statements.iter().flat_map(|it| &it.entries).filter(|it| it.date.is_none()).count();
    upload
        .notes
        .extend((undated > 0).then(|| format!("Warning: entries that have no date: {undated}.")));
    let pending: usize = statements.iter().map(|it| it.pending).sum();
    upload.notes.extend(
        (pending > 0).then(|| format!("Entries that are not booked yet are left out: {pending}.")),
    );
    Ok(())
}

fn balances(statements: &[Statement], notes: &mut Vec<String>) -> Result<Table, ReadError> {
    let (mut rows, mut warnings, mut checked) = (Vec::new(), Vec::new(), 0);
    for statement in statements {
        let Statement { account, number, currency, opening, closing, .. } = statement;
        let is_comparable = statement.is_in_one_currency();
        let entries = sum(statement.entries.iter().filter_map(|it| it.payment.amount))?;
        let both = opening.as_ref().zip(closing.as_ref()).map(|(a, b)| (a.amount, b.amount));
        let warning = both.and_then(|(opening, closing)| match is_comparable {
            true => disagreement(opening, entries, closing),
            false => Some("Warning: its balances and entries are not all in one currency, and cannot be checked.".into()),
        });
        checked += usize::from(both.is_some());
        warnings.extend(warning.map(|it| format!("{it} That is {}.", statement.title())));
        let difference = both
            .filter(|_| is_comparable)
            .map(|(opening, closing)| sum([closing, -opening, -entries]));
        let [opening, closing] = [opening, closing].map(|it| {
            [cell(it.as_ref().and_then(|it| it.date)), cell(it.as_ref().map(|it| it.amount))]
        });
        let names = [account, number, currency].map(|it| text(it));
        let (entries, difference) = (is_comparable.then_some(entries), difference.transpose()?);
        rows.push([&names[..], &opening, &[cell(entries)], &closing, &[cell(difference)]].concat());
    }
    notes.extend(match (warnings.len(), statements.len() - checked) {
        (0, 0) => Some("The entries lead from the opening balance to the closing balance.".into()),
        (0, _) => Some(
            "A statement lacks its opening or closing balance, so nothing shows that it is whole."
                .into(),
        ),
        (count, _) => {
            (count > MOST_WARNINGS).then(|| format!("Warning: {count} statements do not add up."))
        }
    });
    notes.extend(warnings.into_iter().take(MOST_WARNINGS));
    let columns = [
        ("account", Text),
        ("statement", Text),
        ("currency", Text),
        ("opening_date", Day),
        ("opening", Number),
        ("entries", Number),
        ("closing_date", Day),
        ("closing", Number),
        ("difference", Number),
    ];
    Ok(table(&columns, rows))
}
