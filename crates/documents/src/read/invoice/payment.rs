//! When an invoice is to be paid, and how.

use indexmap::IndexSet;
use roxmltree::Node;

use super::Records;
use super::syntax::*;
use crate::read::statement::is_iban;
use crate::read::tabulate::{cell, text};
use crate::read::{ReadError, xml};

/// Gives a note if it leaves a doubt about the due date.
pub(super) fn add_terms(
    header: &mut Records,
    root: Node<'_, '_>,
    syntax: Syntax,
) -> Result<Option<String>, ReadError> {
    let terms = xml::all(root, &syntax.path(TERMS));
    let [words, date, discount] = [TERM_TEXT, TERM_DATE, TERM_DISCOUNT].map(|it| syntax.path(it));
    let has_discount = |term: &Node<'_, '_>| xml::first(*term, &discount).is_some();
    let has_net_term = !terms.iter().all(has_discount);
    let mut told = Vec::new();
    let mut days = IndexSet::new();
    for term in &terms {
        let day = xml::day(*term, &date)?;
        let mut own = xml::texts(*term, &words);
        own.extend(day.filter(|_| terms.len() > 1).map(|it| format!("({it})")));
        told.extend((!own.is_empty()).then(|| own.join(" ")));
        days.extend(day.filter(|_| !(has_net_term && has_discount(term))));
    }
    header.set("terms", text(&told.join("; ")));
    if !header.get("due_date").is_blank() {
        return Ok(None);
    }
    header.set("due_date", cell(days.iter().max().copied()));
    let note =
        "The invoice has several due dates. `due_date` is the last, and `terms` has them all.";
    Ok((days.len() > 1).then(|| note.into()))
}

pub(super) fn add_means(header: &mut Records, root: Node<'_, '_>, syntax: Syntax) {
    let mut accounts = IndexSet::<String>::from_iter(xml::texts(root, &syntax.path(ACCOUNTS)));
    let iban = accounts.iter().position(|it| is_iban(&it.replace(' ', "").to_ascii_uppercase()));
    header.set("iban", cell(iban.and_then(|at| accounts.shift_remove_index(at))));
    header.set("other_accounts", text(&Vec::from_iter(accounts).join(", ")));
    let codes = xml::texts(root, &syntax.path(MEANS_CODES));
    header
        .set("is_direct_debit", codes.iter().any(|it| DIRECT_DEBIT_CODES.contains(&&**it)).into());
}
