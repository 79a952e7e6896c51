//! The ledgers. Every entry is made here, and every caller makes them in groups that balance.

use jiff::civil::Date;
use rust_decimal::Decimal;
use uuid::Uuid;

use super::detail::Detail;
pub use super::detail::apply;
use super::{Series, calendar, dimension, existing};
use crate::data::{Company, Period, Row, Values, values};
use crate::fault::{Fault, Outcome};
use crate::schema::Set;
use crate::schema::documents::{INVOICES, PURCHASE_INVOICES};
use crate::schema::finance::{
    ACCOUNTS, CUSTOMER_ENTRIES, ITEM_ENTRIES, LEDGER_ENTRIES, VENDOR_ENTRIES,
};
use crate::schema::ledgers::{CUSTOMER_DETAILS, VENDOR_DETAILS};
use crate::schema::master::{BANK_ACCOUNTS, CUSTOMERS, EXCHANGE_RATES, VENDORS};

/// The posting setup.
pub mod accounts {
    use crate::data::Row;

    pub const CHECKING: &str = "1010";
    pub const RECEIVABLES: &str = "1200";
    pub const INVENTORY: &str = "1300";
    pub const PURCHASE_TAX: &str = "1400";
    pub const PAYABLES: &str = "2000";
    pub const SALES_TAX: &str = "2200";
    pub const RETAINED_EARNINGS: &str = "3100";
    pub const PRODUCT_SALES: &str = "4000";
    pub const SERVICE_SALES: &str = "4100";
    pub const COST_OF_GOODS: &str = "5000";
    pub const DIRECT_COSTS: &str = "5100";
    pub const ADJUSTMENTS: &str = "5200";
    pub const EXCHANGE: &str = "7000";

    /// The chart puts the income statement after the balance sheet, from this heading on.
    pub const INCOME_STATEMENT: &str = "3994";

    pub fn is_income_statement(account: &Row) -> bool {
        account.text("number") >= INCOME_STATEMENT
    }
}

/// The source code setup, as a new company has it.
pub mod sources {
    pub const GENERAL_JOURNAL: &str = "GENJNL";
    pub const INVENTORY_COST: &str = "INVTPCOST";
    pub const CLOSING: &str = "CLSINCOME";
}

/// What differs between selling and buying.
pub struct Side {
    pub party: &'static Set,
    pub entries: &'static Set,
    pub details: &'static Set,
    pub invoices: &'static Set,
    pub name: &'static str,
    pub series: Series,
    pub balance: &'static str,
    /// Of an invoice on the party's account.
    pub sign: Decimal,
    pub control_account: &'static str,
    pub tax_account: &'static str,
    /// The source codes of its documents, of its payments, and of applications taken back.
    pub source: &'static str,
    pub payment_source: &'static str,
    pub unapplication: &'static str,
}

pub static SALES: Side = Side {
    party: &CUSTOMERS,
    entries: &CUSTOMER_ENTRIES,
    details: &CUSTOMER_DETAILS,
    invoices: &INVOICES,
    name: "Customer",
    series: Series("C", 10_000, 10),
    balance: "balanceDue",
    sign: Decimal::ONE,
    control_account: accounts::RECEIVABLES,
    tax_account: accounts::SALES_TAX,
    source: "SALES",
    payment_source: "CASHRECJNL",
    unapplication: "UNAPPSALES",
};

pub static PURCHASES: Side = Side {
    party: &VENDORS,
    entries: &VENDOR_ENTRIES,
    details: &VENDOR_DETAILS,
    invoices: &PURCHASE_INVOICES,
    name: "Vendor",
    series: Series("V", 10_000, 10),
    balance: "balance",
    sign: Decimal::NEGATIVE_ONE,
    control_account: accounts::PAYABLES,
    tax_account: accounts::PURCHASE_TAX,
    source: "PURCHASES",
    payment_source: "PAYMENTJNL",
    unapplication: "UNAPPPURCH",
};

impl Side {
    /// The side of a party, an entry or a detailed entry.
    pub fn of_party(set: &Set) -> &'static Self {
        if [SALES.party, SALES.entries, SALES.details].contains(&set) { &SALES } else { &PURCHASES }
    }

    /// The entry that posting a document made.
    pub fn entry_of(&self, company: &Company, document: Uuid) -> Option<Row> {
        let made_it = |entry: &&Row| !document.is_nil() && entry.guid("documentId") == document;
        company.rows(self.entries).find(made_it).cloned()
    }
}

/// What the entries of one posting share.
#[derive(Clone)]
pub struct Voucher {
    pub date: Date,
    /// The date is a closing date.
    pub closing: bool,
    /// It posts a credit as a negative debit, and a debit as a negative credit.
    pub correction: bool,
    pub kind: String,
    pub number: String,
    pub description: String,
    pub source: &'static str,
    /// The customer, vendor or bank account that its entries name as their source.
    pub party: Option<Row>,
    /// The account on the other side of a journal line.
    pub balancing: Option<Row>,
    /// The other party's number for it.
    pub external_number: String,
    /// Dimension values, for entries that have none of their own in that dimension.
    pub dimensions: Vec<Row>,
}

impl Voucher {
    pub fn new(date: Date, kind: &str, number: impl Into<String>, description: &str) -> Self {
        Self {
            date,
            closing: false,
            correction: false,
            kind: kind.to_owned(),
            number: number.into(),
            description: description.chars().take(100).collect(),
            source: sources::GENERAL_JOURNAL,
            party: None,
            balancing: None,
            external_number: String::new(),
            dimensions: Vec::new(),
        }
    }

    /// With the date, type and number of an entry.
    pub fn of_entry(entry: &Row, description: &str) -> Self {
        let (kind, number) = (entry.text("documentType"), entry.text("documentNumber"));
        Self::new(entry.date("postingDate"), kind, number, description)
    }

    #[must_use]
    pub fn from(self, source: &'static str) -> Self {
        Self { source, ..self }
    }

    /// For posting a document to its party.
    #[must_use]
    pub fn of_document(self, company: &Company, header: &Row, party: &Row, theirs: &str) -> Self {
        Self {
            source: Side::of_party(party.set).source,
            party: Some(party.clone()),
            external_number: theirs.to_owned(),
            dimensions: dimension::values_of(company, header),
            ..self
        }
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
        self.taxed_entry(company, account, [amount, Decimal::ZERO], dimensions_of)
    }

    /// An entry that notes the tax on its amount. The caller posts that tax.
    pub fn taxed_entry(
        &self,
        company: &mut Company,
        account: &str,
        [amount, tax]: [Decimal; 2],
        dimensions_of: &[&Row],
    ) -> Outcome {
        calendar::check_posting_date(company, self.date)?;
        if amount.is_zero() {
            return Ok(());
        }
        let is_debit = amount.is_sign_positive() != self.correction;
        let mut entry = self.start(company, &LEDGER_ENTRIES).with(values! {
            closing: self.closing,
            documentType: self.kind.as_str(),
            externalDocumentNumber: self.external_number.as_str(),
            sourceCode: self.source,
            accountId: existing(company, &ACCOUNTS, account)?.id,
            accountNumber: account,
            debitAmount: if is_debit { amount } else { Decimal::ZERO },
            creditAmount: if is_debit { Decimal::ZERO } else { -amount },
            vatAmount: tax,
        });
        if let Some(party) = &self.party {
            entry.set("sourceType", account_type(party));
            entry.set("sourceNumber", party.text("number"));
        }
        let own = dimensions_of.iter().flat_map(|source| dimension::values_of(company, source));
        let values: Vec<_> = own.chain(self.dimensions.iter().cloned()).collect();
        let entry = dimension::stamp(company, entry, &values);
        company.put(entry);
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
        let voucher = Self { party: Some(party.clone()), ..self.clone() };
        voucher.entry(company, side.control_account, local, &[])?;
        let mut entry = self.start(company, side.entries).with(values! {
            partyNumber: party.text("number"),
            documentType: self.kind.as_str(),
            externalDocumentNumber: self.external_number.as_str(),
            documentDate: self.date,
            dueDate: self.date,
            currencyCode: party.text("currencyCode"),
        });
        if let Some(account) = &self.balancing {
            entry.set("balancingAccountType", account_type(account));
            entry.set("balancingAccountNumber", account.text("number"));
        }
        let entry = dimension::in_set(company, entry.with(details), &self.dimensions);
        let amounts = [amount, local];
        Ok(Detail { voucher: self, kind: "Initial Entry", amounts, applying: 0 }
            .add_to(company, entry))
    }
}

fn account_type(account: &Row) -> &'static str {
    match account.set {
        set if *set == ACCOUNTS => "G/L Account",
        set if *set == BANK_ACCOUNTS => "Bank Account",
        set => Side::of_party(set).name,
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

/// An account's debits and its credits. A total has those of the accounts in its range.
pub fn turnover(company: &Company, account: &Row, period: Period) -> [Decimal; 2] {
    let number = account.text("number");
    let (first, last) = account.text("totaling").split_once("..").unwrap_or((number, number));
    let mut sums = [Decimal::ZERO; 2];
    let mut add = |[debit, credit]: [Decimal; 2]| sums = [sums[0] + debit, sums[1] + credit];
    for member in company.rows(&ACCOUNTS).filter(|it| (first..=last).contains(&it.text("number"))) {
        add(company.filler.turnover(member.text("number"), period));
        let entries = company.indexed(&LEDGER_ENTRIES, member.get("number"));
        for entry in entries.filter(|it| period == Period::ALWAYS || period.covers(it.moment())) {
            add([entry.decimal("debitAmount"), entry.decimal("creditAmount")]);
        }
    }
    sums
}

pub fn net_change(company: &Company, account: &Row, period: Period) -> Decimal {
    let [debit, credit] = turnover(company, account, period);
    debit - credit
}

pub fn calculate_net_change(company: &Company, account: &mut Row) {
    account.set("netChange", net_change(company, account, Period::ALWAYS));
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
