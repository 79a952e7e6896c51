//! The ledgers. Every entry is made here, and every caller makes them in groups that balance.

use jiff::civil::Date;
use rust_decimal::Decimal;
use uuid::Uuid;

use super::{Series, dimension, existing, times};
use crate::data::{Company, Row, Values, values};
use crate::fault::{Fault, Outcome};
use crate::schema::Set;
use crate::schema::finance::{
    ACCOUNTS, CUSTOMER_ENTRIES, ITEM_ENTRIES, LEDGER_ENTRIES, VENDOR_ENTRIES,
};
use crate::schema::master::{CUSTOMERS, EXCHANGE_RATES, VENDORS};

/// The posting setup.
pub mod accounts {
    pub const CHECKING: &str = "1010";
    pub const RECEIVABLES: &str = "1200";
    pub const INVENTORY: &str = "1300";
    pub const PURCHASE_TAX: &str = "1400";
    pub const PAYABLES: &str = "2000";
    pub const SALES_TAX: &str = "2200";
    pub const PRODUCT_SALES: &str = "4000";
    pub const SERVICE_SALES: &str = "4100";
    pub const COST_OF_GOODS: &str = "5000";
    pub const DIRECT_COSTS: &str = "5100";
    pub const ADJUSTMENTS: &str = "5200";
    pub const EXCHANGE: &str = "7000";
}

/// What differs between selling and buying.
pub struct Side {
    pub party: &'static Set,
    pub entries: &'static Set,
    pub name: &'static str,
    pub series: Series,
    pub balance: &'static str,
    /// Of an invoice on the party's account.
    pub sign: Decimal,
    pub control_account: &'static str,
    pub tax_account: &'static str,
}

pub static SALES: Side = Side {
    party: &CUSTOMERS,
    entries: &CUSTOMER_ENTRIES,
    name: "Customer",
    series: Series("C", 10_000, 10),
    balance: "balanceDue",
    sign: Decimal::ONE,
    control_account: accounts::RECEIVABLES,
    tax_account: accounts::SALES_TAX,
};

pub static PURCHASES: Side = Side {
    party: &VENDORS,
    entries: &VENDOR_ENTRIES,
    name: "Vendor",
    series: Series("V", 10_000, 10),
    balance: "balance",
    sign: Decimal::NEGATIVE_ONE,
    control_account: accounts::PAYABLES,
    tax_account: accounts::PURCHASE_TAX,
};

impl Side {
    pub fn of_party(set: &Set) -> &'static Self {
        if *set == CUSTOMERS { &SALES } else { &PURCHASES }
    }

    /// The entry that posting a document made.
    pub fn entry_of(&self, company: &Company, document: Uuid) -> Option<Row> {
        let made_it = |entry: &&Row| !document.is_nil() && entry.guid("documentId") == document;
        company.rows(self.entries).find(made_it).cloned()
    }
}

/// What the entries of one posting share.
pub struct Voucher {
    pub date: Date,
    pub kind: String,
    pub number: String,
    pub description: String,
}

impl Voucher {
    pub fn new(date: Date, kind: &str, number: impl Into<String>, description: &str) -> Self {
        let description = description.chars().take(100).collect();
        Self { date, kind: kind.to_owned(), number: number.into(), description }
    }

    fn start(&self, company: &Company, set: &'static Set) -> Row {
        company.new_entry(set).with(values! {
            postingDate: self.date,
            documentNumber: self.number.as_str(),
            description: self.description.as_str(),
        })
    }

    /// Debits an account, or credits it if `amount` is negative, with the dimensions of a row.
    pub fn entry(
        &self,
        company: &mut Company,
        account: &str,
        amount: Decimal,
        dimensions_of: &[&Row],
    ) -> Outcome {
        if amount.is_zero() {
            return Ok(());
        }
        let mut entry = self.start(company, &LEDGER_ENTRIES).with(values! {
            documentType: self.kind.as_str(),
            accountId: existing(company, &ACCOUNTS, account)?.id,
            accountNumber: account,
        });
        entry
            .set(if amount > Decimal::ZERO { "debitAmount" } else { "creditAmount" }, amount.abs());
        let entry = company.put(entry);
        dimensions_of.iter().for_each(|source| dimension::copy(company, source, &entry));
        Ok(())
    }

    pub fn item_entry(&self, company: &mut Company, item: &Row, details: Values) {
        let about =
            values! { itemNumber: item.text("number"), description: item.text("displayName") };
        company.put(self.start(company, &ITEM_ENTRIES).with(about).with(details));
    }

    /// Posts to a customer or vendor and to their control account.
    pub fn party_entry(
        &self,
        company: &mut Company,
        party: &Row,
        [amount, local]: [Decimal; 2],
        details: Values,
    ) -> Outcome<Row> {
        let side = Side::of_party(party.set);
        self.entry(company, side.control_account, local, &[])?;
        let entry = self.start(company, side.entries).with(values! {
            partyNumber: party.text("number"),
            documentType: self.kind.as_str(),
            dueDate: self.date,
            currencyCode: party.text("currencyCode"),
            amount: amount,
            amountLocal: local,
        });
        Ok(set_remaining(company, entry.with(details), [amount, local]))
    }
}

pub fn transfer(
    company: &mut Company,
    voucher: &Voucher,
    debit: &str,
    credit: &str,
    amount: Decimal,
) -> Outcome {
    voucher.entry(company, debit, amount, &[])?;
    voucher.entry(company, credit, -amount, &[])
}

/// Stores what is left of an entry, and shows it on the document that made the entry.
pub fn set_remaining(company: &mut Company, entry: Row, [amount, local]: [Decimal; 2]) -> Row {
    let open = !amount.is_zero();
    if let Some(mut document) = company.get(entry.guid("documentId")) {
        document.offer("remainingAmount", amount);
        document.set("status", if open { "Open" } else { "Paid" });
        company.put(document);
    }
    company.put(entry.with(values! { remaining: amount, remainingLocal: local, open: open }))
}

/// Sets two entries of a party against each other as far as they go. What the exchange rate has
/// done between them is a gain or a loss.
pub fn apply(company: &mut Company, side: &Side, voucher: &Voucher, entries: [Row; 2]) -> Outcome {
    let [a, b] = entries.each_ref().map(|entry| entry.decimal("remaining"));
    let applied = a.abs().min(b.abs());
    let same = |field| entries[0].get(field) == entries[1].get(field);
    if applied.is_zero() || a.is_sign_negative() == b.is_sign_negative() {
        return Ok(());
    }
    if !same("currencyCode") || !same("partyNumber") {
        return Err(Fault::rule("Entries can be applied only within one account and currency."));
    }
    let mut difference = Decimal::ZERO;
    for entry in entries {
        let (remaining, local) = (entry.decimal("remaining"), entry.decimal("remainingLocal"));
        let used = times(local, applied / remaining.abs())?;
        let left =
            if remaining.is_sign_negative() { remaining + applied } else { remaining - applied };
        set_remaining(company, entry, [left, local - used]);
        difference += used;
    }
    transfer(company, voucher, accounts::EXCHANGE, side.control_account, difference)
}

/// What one unit of a currency is worth in local currency on a date.
pub fn exchange_rate(company: &Company, currency: &str, date: Date) -> Outcome<Decimal> {
    if currency == company.information().text("currencyCode") {
        return Ok(Decimal::ONE);
    }
    let rates = company.indexed(&EXCHANGE_RATES, &currency.into());
    let rate = rates.filter(|rate| rate.date("startingDate") <= date).last().ok_or_else(|| {
        Fault::rule(format!("There is no Currency Exchange Rate for {currency} on {date}."))
    })?;
    Ok(rate.decimal("relationalExchangeRateAmount") / rate.decimal("exchangeRateAmount"))
}

/// An account's debits less its credits on the days that count.
pub fn net_change(company: &Company, account: &Row, counts: impl Fn(Date) -> bool) -> Decimal {
    let entries = company.indexed(&LEDGER_ENTRIES, account.get("number"));
    let posted: Decimal = entries
        .filter(|entry| counts(entry.date("postingDate")))
        .map(|entry| entry.decimal("debitAmount") - entry.decimal("creditAmount"))
        .sum();
    posted + company.filler.net_change(account.text("number"), counts)
}

pub fn calculate_net_change(company: &Company, account: &mut Row) {
    account.set("netChange", net_change(company, account, |_| true));
}

/// Refuses an account that only Business Central's own posting may use.
pub fn check_direct_posting(account: &Row) -> Outcome {
    let fault = |field, wanted| {
        Fault::invalid_value(format!(
            "{field} must be equal to '{wanted}' in G/L Account: No.={}.",
            account.text("number")
        ))
    };
    match account {
        it if it.text("accountType") != "Posting" => Err(fault("Account Type", "Posting")),
        it if it.flag("blocked") => Err(fault("Blocked", "No")),
        it if !it.flag("directPosting") => Err(fault("Direct Posting", "Yes")),
        _ => Ok(()),
    }
}
