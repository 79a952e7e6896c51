//! What an upload states, if it may be a vendor's bill.

use countersign_books::bills::Stated;
use countersign_documents::{PrintedBill, Upload};
use countersign_journal::File;
use countersign_policy::Paper;
use countersign_table::{Table, Value};
use rust_decimal::Decimal;

use super::Files;
use crate::node::Waiter;

/// Some fifty pages.
const MOST_TEXT_BYTES: usize = 200_000;

impl Files {
    pub(crate) async fn paper(&self, file: &File) -> Paper {
        match self.kept_outline(file, Waiter::Call).await {
            Ok(Some(it)) if !it.has_text() && !it.tables.is_empty() => Paper::Other,
            _ => self.with_reading(file, paper).await.unwrap_or(Paper::Unread),
        }
    }
}

fn paper(upload: Upload) -> Paper {
    if let Some(stated) = upload.tables.first().and_then(|(_, table)| electronic(table)) {
        return Paper::Read(Box::new(stated));
    }
    let Some(text) = upload.text.filter(|it| it.len() <= MOST_TEXT_BYTES) else {
        return Paper::Unread;
    };
    let PrintedBill { total, nets, dates, due_dates, is_credit } = PrintedBill::of(&text);
    if total.is_none() && upload.is_picture {
        return Paper::Unread;
    }
    let stated = Stated { text, total, nets, dates, due_dates, is_credit, ..Stated::default() };
    Paper::Read(Box::new(stated))
}

/// From the one row of an electronic invoice's first table.
fn electronic(table: &Table) -> Option<Stated> {
    let [row] = &table.rows[..] else { return None };
    let get = |name: &str| table.columns.iter().position(|it| it.name == name).map(|at| &row[at]);
    let text = |name| get(name).and_then(Value::as_text).map(str::to_owned);
    let amount = |name| get(name).and_then(Value::as_decimal).as_ref().map(Decimal::abs);
    let days = |name| match get(name) {
        Some(Value::Date(day)) => vec![*day],
        _ => Vec::new(),
    };
    get("is_self_billed")?;
    let references = ["seller_tax_number", "order_number", "buyer_reference"].map(text);
    Some(Stated {
        text: Vec::from_iter(references.into_iter().flatten()).join("\n"),
        number: text("number"),
        seller: text("seller"),
        currency: text("currency"),
        is_credit: Some(*get("is_credit")? == true.into()),
        dates: days("date"),
        due_dates: days("due_date"),
        nets: Vec::from_iter(amount("net")),
        total: amount("total"),
    })
}
