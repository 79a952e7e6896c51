//! General journals, and what the lines of every journal share.

use std::collections::BTreeMap;

use rust_decimal::Decimal;

use super::ledger::{PURCHASES, SALES, Voucher, check_direct_posting, exchange_rate};
use super::master::keep_used_number;
use super::{Edit, Series, dimension, existing, remove_with_children, times};
use crate::data::{Company, Row, values};
use crate::fault::{Fault, Outcome, require};
use crate::schema::Set;
use crate::schema::finance::{ACCOUNTS, JOURNAL_LINES, JOURNALS};
use crate::schema::master::BANK_ACCOUNTS;

pub const TEMPLATE: &str = "templateDisplayName";
/// `journals` lists only this template's batches, unless the filter names another or an id.
pub const FIRST_TEMPLATE: &str = "GENERAL";
pub(super) const NOTHING_TO_POST: &str = "There is nothing to post.";
const BALANCING: [&str; 2] = ["balancingAccountId", "balancingAccountNumber"];

pub fn save_batch(company: &mut Company, mut edit: Edit) -> Outcome<Row> {
    keep_used_number(company, &edit)?;
    if *edit.row.set == JOURNALS {
        edit.fill(TEMPLATE, FIRST_TEMPLATE);
    }
    if let Some(account) = edit.relate(company, BALANCING, &ACCOUNTS)? {
        check_direct_posting(&account)?;
        edit.row.set("balanceAccountType", "G/L Account");
    }
    Ok(company.put(edit.row))
}

/// What every kind of line takes from its batch, which it gives.
pub(super) fn start_line(company: &mut Company, edit: &mut Edit, batches: &Set) -> Outcome<Row> {
    if edit.row.guid("journalId").is_nil() && edit.sent("journalDisplayName") {
        let batch = existing(company, batches, edit.row.text("journalDisplayName"))?;
        edit.row.set("journalId", batch.id);
    }
    let batch = edit.parent(company)?;
    edit.number_line(company, &batch, "lineNumber")?;
    edit.row.set("journalDisplayName", batch.text("code"));
    edit.row.set("amount", times(edit.row.decimal("amount"), Decimal::ONE)?);
    edit.fill("postingDate", company.today());
    Ok(batch)
}

pub fn save_line(company: &mut Company, mut edit: Edit) -> Outcome<Row> {
    let batch = start_line(company, &mut edit, &JOURNALS)?;
    if let Some(account) =
        relate_account(company, &mut edit, "accountType", ["accountId", "accountNumber"])?
    {
        edit.suggest("description", account.text("displayName"));
        edit.suggest("taxCode", vat_group(&batch, &account));
    }
    relate_account(company, &mut edit, "balanceAccountType", BALANCING)?;
    if edit.is_new() {
        inherit_balancing_account(company, &batch, &mut edit.row)?;
        if edit.row.text("documentNumber").is_empty() {
            let number = document_number(company, &batch, &edit.row)?;
            edit.row.set("documentNumber", number);
        }
    }
    Ok(company.put(edit.row))
}

/// Business Central copies the batch's account and then applies the request's type, which is
/// G/L Account unless one is sent. Another type clears the account, and a blank number does not.
fn inherit_balancing_account(company: &Company, batch: &Row, line: &mut Row) -> Outcome {
    let is_same_type = line.get("balanceAccountType") == batch.get("balanceAccountType");
    if is_same_type
        && line.text("balancingAccountNumber").is_empty()
        && let Some(account) = balancing_account(company, batch)?
    {
        line.set("balancingAccountId", account.id);
        line.set("balancingAccountNumber", account.text("number"));
    }
    Ok(())
}

/// A line joins the document before it while the batch is out of balance, but only if both have
/// the same external document number.
fn document_number(company: &mut Company, batch: &Row, line: &Row) -> Outcome<String> {
    let lines = company.children(&JOURNAL_LINES, batch.id);
    let open: Decimal = lines.iter().map(|it| imbalance(company, it)).sum::<Outcome<_>>()?;
    let continues = |last: &&Row| {
        !open.is_zero() && last.get("externalDocumentNumber") == line.get("externalDocumentNumber")
    };
    Ok(match lines.last().filter(continues) {
        Some(last) => last.text("documentNumber").to_owned(),
        None => Series("G", 10_001, 1).next(company, &JOURNALS),
    })
}

fn account_set(kind: &str) -> Outcome<&'static Set> {
    match kind {
        "G/L Account" => Ok(&ACCOUNTS),
        "Customer" => Ok(SALES.party),
        "Vendor" => Ok(PURCHASES.party),
        "Bank Account" => Ok(&BANK_ACCOUNTS),
        other => Err(Fault::no_relation(format!("The company has no {other} records."))),
    }
}

fn relate_account(
    company: &Company,
    edit: &mut Edit,
    kind: &str,
    twins: [&str; 2],
) -> Outcome<Option<Row>> {
    let set = account_set(edit.row.text(kind))?;
    if !edit.is_new() && edit.changed(kind) {
        let blank = Row::blank(&JOURNAL_LINES);
        twins.iter().for_each(|field| edit.suggest(field, blank.get(field).clone()));
    }
    let account = edit.relate(company, twins, set)?;
    account.as_ref().map(check_usable).transpose()?;
    Ok(account)
}

pub(super) fn check_usable(account: &Row) -> Outcome {
    if *account.set == ACCOUNTS {
        return check_direct_posting(account);
    }
    require!(
        !account.flag("blocked") && account.text("blocked") != "All",
        "You cannot use {} {} because it is blocked.",
        account.set.type_name,
        account.text("number")
    );
    Ok(())
}

fn account(company: &Company, row: &Row, kind: &str, number: &str) -> Outcome<Option<Row>> {
    let named = Some(row.text(number)).filter(|number| !number.is_empty());
    named.map(|number| existing(company, account_set(row.text(kind))?, number)).transpose()
}

/// Of a line or a batch.
pub(super) fn balancing_account(company: &Company, row: &Row) -> Outcome<Option<Row>> {
    account(company, row, "balanceAccountType", "balancingAccountNumber")
}

/// The account that a positive amount debits, and the one that it credits.
fn accounts(company: &Company, line: &Row) -> Outcome<[Option<Row>; 2]> {
    Ok([account(company, line, "accountType", "accountNumber")?, balancing_account(company, line)?])
}

/// A line's amount, in the currency that no API page shows.
pub(super) struct Money {
    currency: String,
    amount: Decimal,
    pub local: Decimal,
    /// The part of `local` that is VAT.
    vat: Decimal,
}

impl Money {
    /// The currency is that of a foreign bank account, or else the customer's or the vendor's.
    pub fn of<'a>(
        company: &Company,
        line: &Row,
        accounts: impl IntoIterator<Item = &'a Row>,
    ) -> Outcome<Self> {
        let is_foreign = |it: &&Row| *it.set != ACCOUNTS && !it.guid("currencyId").is_nil();
        let foreign = accounts.into_iter().filter(is_foreign);
        let source = foreign.max_by_key(|account| *account.set == BANK_ACCOUNTS).cloned();
        let currency =
            source.unwrap_or_else(|| company.information()).text("currencyCode").to_owned();
        let amount = line.decimal("amount");
        let local = times(amount, exchange_rate(company, &currency, line.date("postingDate"))?)?;
        Ok(Self { currency, amount, local, vat: Decimal::ZERO })
    }

    pub fn negated(&self) -> Self {
        let currency = self.currency.clone();
        Self { currency, amount: -self.amount, local: -self.local, vat: -self.vat }
    }
}

/// What a line leaves for other lines to balance, in local currency.
fn imbalance(company: &Company, line: &Row) -> Outcome<Decimal> {
    Ok(match accounts(company, line)? {
        [Some(account), None] => Money::of(company, line, [&account])?.local,
        [None, Some(account)] => -Money::of(company, line, [&account])?.local,
        _ => Decimal::ZERO,
    })
}

/// Posts the whole batch, with the lines that the API does not show.
pub fn post(company: &mut Company, batch: &Row) -> Outcome {
    let lines = company.children(&JOURNAL_LINES, batch.id);
    require!(!lines.is_empty(), "{NOTHING_TO_POST}");
    let mut balances = BTreeMap::<_, Decimal>::new();
    for line in &lines {
        for field in ["accountNumber", "documentNumber", "amount"] {
            check_filled(line, field)?;
        }
        let document = (line.date("postingDate"), line.text("documentNumber"));
        *balances.entry(document).or_default() += imbalance(company, line)?;
    }
    for ((date, number), balance) in balances {
        require!(
            balance.is_zero(),
            "Document No. {number} is out of balance by {balance} on {date}. Check that Posting \
             Date, Document Type, Document No. and Amount are correct for each line."
        );
    }
    for line in &lines {
        let mut voucher = voucher(company, line, line.text("documentType"));
        let accounts = accounts(company, line)?;
        let money = Money::of(company, line, accounts.iter().flatten())?;
        let opposite = money.negated();
        for (at, mut money) in [money, opposite].into_iter().enumerate() {
            let Some(account) = &accounts[at] else { continue };
            voucher.balancing.clone_from(&accounts[1 - at]);
            if !vat_group(batch, account).is_empty() {
                money.vat = post_vat(company, &voucher, account, money.local)?;
            }
            post_to(company, &voucher, account, &money)?;
        }
        remove_with_children(company, line)?;
    }
    Ok(())
}

/// The account's VAT set-up, unless the batch has Copy VAT Setup to Jnl. Lines off.
fn vat_group<'a>(batch: &Row, account: &'a Row) -> &'a str {
    if *account.set == ACCOUNTS && !batch.flag("withoutVat") {
        account.text("vatGroup")
    } else {
        ""
    }
}

/// Posts the VAT that `gross` includes, and gives it.
fn post_vat(
    company: &mut Company,
    voucher: &Voucher,
    account: &Row,
    gross: Decimal,
) -> Outcome<Decimal> {
    let percent = company.profile().decimal("taxPercent");
    let vat = times(gross, percent / (Decimal::ONE_HUNDRED + percent))?;
    let side = if account.text("category") == "Income" { &SALES } else { &PURCHASES };
    voucher.entry(company, side.tax_account, vat, &[])?;
    Ok(vat)
}

pub(super) fn check_filled(line: &Row, field: &str) -> Outcome {
    require!(
        !line.get(field).is_blank() && line.get(field).as_decimal() != Some(Decimal::ZERO),
        "\"{field}\" must have a value in line {}. It cannot be zero or empty.",
        line.integer("lineNumber")
    );
    Ok(())
}

pub(super) fn voucher(company: &Company, line: &Row, kind: &str) -> Voucher {
    let (date, number) = (line.date("postingDate"), line.text("documentNumber"));
    Voucher {
        external_number: line.text("externalDocumentNumber").to_owned(),
        dimensions: dimension::values_of(company, line),
        ..Voucher::new(date, kind, number, line.text("description"))
    }
}

/// Gives the entry that it makes on a customer's or a vendor's account.
pub(super) fn post_to(
    company: &mut Company,
    voucher: &Voucher,
    account: &Row,
    money: &Money,
) -> Outcome<Option<Row>> {
    check_usable(account)?;
    if *account.set == ACCOUNTS {
        let amounts = [money.local - money.vat, money.vat];
        return voucher.taxed_entry(company, account.text("number"), amounts, &[]).map(|()| None);
    }
    if *account.set == BANK_ACCOUNTS {
        let voucher = Voucher { party: Some(account.clone()), ..voucher.clone() };
        return voucher
            .entry(company, account.text("ledgerAccount"), money.local, &[])
            .map(|()| None);
    }
    let details = values! { currencyCode: money.currency.as_str() };
    voucher.party_entry(company, account, [money.amount, money.local], details).map(Some)
}
