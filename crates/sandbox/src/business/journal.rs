//! General and cash receipt journals.

use std::collections::BTreeMap;

use rust_decimal::Decimal;

use super::ledger::{self, PURCHASES, SALES, Side, Voucher, check_direct_posting, exchange_rate};
use super::master::keep_used_number;
use super::{Edit, Series, existing, remove_with_children, times};
use crate::data::{Company, Row, values};
use crate::fault::{Fault, Outcome, require};
use crate::schema::Set;
use crate::schema::documents::INVOICES;
use crate::schema::finance::{ACCOUNTS, JOURNAL_LINES, JOURNALS, PAYMENT_JOURNALS, PAYMENTS};
use crate::schema::master::{BANK_ACCOUNTS, CUSTOMERS};

const BALANCING: [&str; 2] = ["balancingAccountId", "balancingAccountNumber"];
const NOTHING_TO_POST: &str = "There is nothing to post.";

pub fn save_batch(company: &mut Company, mut edit: Edit) -> Outcome<Row> {
    keep_used_number(company, &edit)?;
    if *edit.row.set == JOURNALS {
        edit.fill("templateDisplayName", "GENERAL");
    }
    if let Some(account) = edit.relate(company, BALANCING, &ACCOUNTS)? {
        check_direct_posting(&account)?;
    }
    Ok(company.put(edit.row))
}

/// What both kinds of line take from their batch, which it gives.
fn start_line(company: &mut Company, edit: &mut Edit, batches: &Set) -> Outcome<Row> {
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
    if edit.is_new() && !BALANCING.iter().chain(&["balanceAccountType"]).any(|it| edit.sent(it)) {
        BALANCING.iter().for_each(|field| edit.row.set(field, batch.get(field).clone()));
    }
    if let Some(account) =
        relate_account(company, &mut edit, "accountType", ["accountId", "accountNumber"])?
    {
        edit.suggest("description", account.text("displayName"));
    }
    relate_account(company, &mut edit, "balanceAccountType", BALANCING)?;
    if edit.is_new() && edit.row.text("documentNumber").is_empty() {
        // A line joins the document before it until that balances.
        let lines = company.children(&JOURNAL_LINES, batch.id);
        let number = match (lines.last(), lines.iter().map(imbalance).sum::<Decimal>()) {
            (Some(last), open) if !open.is_zero() => last.text("documentNumber").to_owned(),
            _ => Series("G", 10_001, 1).next(company, &JOURNALS),
        };
        edit.row.set("documentNumber", number);
    }
    Ok(company.put(edit.row))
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

fn check_usable(account: &Row) -> Outcome {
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

/// What a line leaves for other lines to balance.
fn imbalance(line: &Row) -> Decimal {
    let has = |field| Decimal::from(u8::from(!line.text(field).is_empty()));
    line.decimal("amount") * (has("accountNumber") - has("balancingAccountNumber"))
}

/// Posts the whole batch, with the lines that the API does not show. Amounts are local.
pub fn post(company: &mut Company, batch: &Row) -> Outcome {
    let lines = company.children(&JOURNAL_LINES, batch.id);
    require!(!lines.is_empty(), "{NOTHING_TO_POST}");
    let mut balances = BTreeMap::<_, Decimal>::new();
    for line in &lines {
        for field in ["accountNumber", "documentNumber", "amount"] {
            check_filled(line, field)?;
        }
        let document = (line.date("postingDate"), line.text("documentNumber"));
        *balances.entry(document).or_default() += imbalance(line);
    }
    for ((date, number), balance) in balances {
        require!(
            balance.is_zero(),
            "Document No. {number} is out of balance by {balance} on {date}. Check that Posting \
             Date, Document Type, Document No. and Amount are correct for each line."
        );
    }
    for line in &lines {
        let voucher = voucher(line, line.text("documentType"));
        let amount = line.decimal("amount");
        for (kind, number, amount) in [
            ("accountType", "accountNumber", amount),
            ("balanceAccountType", "balancingAccountNumber", -amount),
        ] {
            if !line.text(number).is_empty() {
                let account = existing(company, account_set(line.text(kind))?, line.text(number))?;
                post_to(company, &voucher, line, &account, amount)?;
            }
        }
        remove_with_children(company, line)?;
    }
    Ok(())
}

fn check_filled(line: &Row, field: &str) -> Outcome {
    require!(
        !line.get(field).is_blank() && line.get(field).as_decimal() != Some(Decimal::ZERO),
        "\"{field}\" must have a value in line {}. It cannot be zero or empty.",
        line.integer("lineNumber")
    );
    Ok(())
}

fn voucher(line: &Row, kind: &str) -> Voucher {
    Voucher::new(
        line.date("postingDate"),
        kind,
        line.text("documentNumber"),
        line.text("description"),
    )
}

fn post_to(
    company: &mut Company,
    voucher: &Voucher,
    line: &Row,
    account: &Row,
    amount: Decimal,
) -> Outcome {
    check_usable(account)?;
    if *account.set == ACCOUNTS {
        return voucher.entry(company, account.text("number"), amount, &[line]);
    }
    if *account.set == BANK_ACCOUNTS {
        return voucher.entry(company, account.text("ledgerAccount"), amount, &[line]);
    }
    let details = values! {
        currencyCode: company.information().text("currencyCode"),
        externalDocumentNumber: line.text("externalDocumentNumber"),
    };
    voucher.party_entry(company, account, [amount, amount], details).map(drop)
}

pub fn save_payment(company: &mut Company, mut edit: Edit) -> Outcome<Row> {
    start_line(company, &mut edit, &PAYMENT_JOURNALS)?;
    if let Some(customer) = edit.relate(company, ["customerId", "customerNumber"], &CUSTOMERS)? {
        check_usable(&customer)?;
        edit.suggest("description", customer.text("displayName"));
    }
    edit.relate(company, ["appliesToInvoiceId", "appliesToInvoiceNumber"], &INVOICES)?;
    if let Some(invoice) = company.get(edit.row.guid("appliesToInvoiceId")) {
        let number = invoice.text("number");
        require!(invoice.text("status") != "Draft", "Invoice {number} has not been posted.");
        edit.fill("customerId", invoice.guid("billToCustomerId"));
        edit.fill("customerNumber", invoice.text("billToCustomerNumber"));
        require!(
            invoice.get("billToCustomerId") == edit.row.get("customerId"),
            "Invoice {number} belongs to another customer."
        );
        if edit.is_new() {
            edit.suggest("amount", -invoice.decimal("remainingAmount"));
        }
    }
    if edit.is_new() && edit.row.text("documentNumber").is_empty() {
        edit.row.set("documentNumber", Series("CR", 10_001, 1).next(company, &JOURNALS));
    }
    Ok(company.put(edit.row))
}

/// Posts a batch of customer payments, and gives their count.
pub fn post_payments(company: &mut Company, batch: &Row) -> Outcome<usize> {
    let lines = company.children(&PAYMENTS, batch.id);
    require!(!lines.is_empty(), "{NOTHING_TO_POST}");
    let bank = batch.text("balancingAccountNumber");
    require!(!bank.is_empty(), "The journal is out of balance: it has no balancing account.");
    for line in &lines {
        for field in ["customerNumber", "documentNumber", "amount"] {
            check_filled(line, field)?;
        }
        let customer = existing(company, &CUSTOMERS, line.text("customerNumber"))?;
        check_usable(&customer)?;
        let invoice = SALES.entry_of(company, line.guid("appliesToInvoiceId"));
        pay(company, &voucher(line, "Payment"), &customer, bank, line.decimal("amount"), invoice)?;
        remove_with_children(company, line)?;
    }
    Ok(lines.len())
}

/// Posts a payment, negative when it is received, in the currency of the invoice that it applies
/// to, or else of the party.
pub fn pay(
    company: &mut Company,
    voucher: &Voucher,
    party: &Row,
    bank: &str,
    amount: Decimal,
    invoice: Option<Row>,
) -> Outcome {
    let currency = invoice.as_ref().unwrap_or(party).text("currencyCode");
    let local = times(amount, exchange_rate(company, currency, voucher.date)?)?;
    voucher.entry(company, bank, -local, &[])?;
    let details = values! { currencyCode: currency };
    let payment = voucher.party_entry(company, party, [amount, local], details)?;
    invoice.map_or(Ok(()), |invoice| {
        ledger::apply(company, Side::of_party(party.set), voucher, [invoice, payment])
    })
}
