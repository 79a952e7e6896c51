//! Two years of trading, day by day, and then what an accountant would look for. Events are
//! placed by days before the last, so that amounts are the same whenever the books are made.

use std::collections::BTreeMap;

use fastrand::Rng;
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::{HISTORY_DAYS, Profile, bookkeeping, catalogue, set_clock};
use crate::business::document::{
    CREDIT_MEMO, Document, INVOICE, ORDER, PURCHASE_INVOICE, PURCHASE_ORDER, QUOTE,
};
use crate::business::ledger::{self, Voucher, accounts};
use crate::business::master::{calculate_balance, is_stocked};
use crate::business::{add_days, flow, insert, modify, stored, times};
use crate::data::{Company, Row, Values, values};
use crate::fault::Outcome;
use crate::schema::Set;
use crate::schema::extension::{CONTRACT_LINES, CONTRACTS};
use crate::schema::finance::JOURNAL_LINES;
use crate::schema::master::{CUSTOMERS, ITEMS, VENDORS};

/// Customers by position.
const OVER_LIMIT: [usize; 4] = [2, 7, 13, 21];
const NO_LIMIT: [usize; 3] = [4, 9, 15];
const BLOCKED: [(usize, &str); 2] = [(23, "All"), (18, "Ship")];
const STOCK_VENDORS: usize = 8;

pub(super) fn play(company: &mut Company, profile: &Profile, first_day: Date) -> Outcome {
    let all = |set| company.rows(set).cloned().collect::<Vec<_>>();
    let (customers, vendors, items) = (all(&CUSTOMERS), all(&VENDORS), all(&ITEMS));
    let mut history = History {
        company,
        random: Rng::with_seed(profile.busy.into()),
        sold: BTreeMap::new(),
        payments: BTreeMap::new(),
        days_left: HISTORY_DAYS,
        customers,
        vendors,
        items,
    };
    history.open_books()?;
    for day in 0..=HISTORY_DAYS {
        set_clock(history.company, add_days(first_day, day));
        history.days_left = HISTORY_DAYS - day;
        bookkeeping::post_day(history.company, history.days_left, profile.busy.into())?;
        history.trade(profile.busy)?;
        history.incidents()?;
    }
    history.work_in_progress()?;
    history.restrictions()
}

struct History<'a> {
    company: &'a mut Company,
    random: Rng,
    customers: Vec<Row>,
    vendors: Vec<Row>,
    items: Vec<Row>,
    /// Quantities to buy again, by the item's position.
    sold: BTreeMap<usize, i64>,
    /// Posted invoices, by the days left when they are paid.
    payments: BTreeMap<i64, Vec<Row>>,
    days_left: i64,
}

impl History<'_> {
    fn open_books(&mut self) -> Outcome {
        let voucher = Voucher::new(self.company.today(), "", "OPENING", "Opening stock");
        let mut worth = Decimal::ZERO;
        for item in self.items.iter().filter(|item| is_stocked(item)) {
            let quantity = Decimal::from(self.random.i64(20..45));
            let cost = times(quantity, item.decimal("unitCost"))?;
            let details = values! {
                entryType: "Positive Adjmt.", quantity: quantity, costAmountActual: cost,
            };
            voucher.item_entry(self.company, item, details);
            worth += cost;
        }
        ledger::transfer(self.company, &voucher, accounts::INVENTORY, "3000", worth)
    }

    fn trade(&mut self, busy: u32) -> Outcome {
        if self.random.u32(..100) < busy {
            // The product of two draws favours the first customers, as real sales favour a few.
            let count = self.customers.len();
            let customer =
                self.random.usize(..count) * self.random.usize(count / 2..=count) / count;
            let invoice = self.sale(&INVOICE, customer)?;
            let delay = if self.random.u32(..12) == 0 { 60..150 } else { 8..50 };
            let delay = self.random.i64(delay);
            self.post(&invoice, Some(delay))?;
        }
        if self.random.u32(..400) < busy {
            let vendor = self.random.usize(STOCK_VENDORS..self.vendors.len());
            let (number, cents) = (self.bill_number(), self.random.i64(4_000..160_000));
            let bill = self.expense(vendor, &number, cents)?;
            self.post(&bill, Some(28))?;
        }
        if self.days_left % 30 == 12 && !self.sold.is_empty() {
            self.restock()?;
        }
        let due = self.payments.remove(&self.days_left).unwrap_or_default();
        for invoice in due {
            let invoices = self.paid_with(invoice);
            self.pay(&invoices, Decimal::ONE)?;
        }
        Ok(())
    }

    /// On some days a customer settles with one payment what they would have paid later too.
    fn paid_with(&mut self, invoice: Row) -> Vec<Row> {
        let mut invoices = vec![invoice.clone()];
        if self.days_left % 3 == 0 && invoice.set == INVOICE.header {
            let is_theirs = |it: &mut Row| {
                it.set == invoice.set && it.get("customerId") == invoice.get("customerId")
            };
            for later in self.payments.range_mut(0..).map(|(_, later)| later) {
                invoices.extend(later.extract_if(.., is_theirs));
            }
        }
        invoices
    }

    fn incidents(&mut self) -> Outcome {
        let slow = OVER_LIMIT.iter().chain(&NO_LIMIT).chain([&BLOCKED[0].0, &5, &6]);
        for (&customer, days) in slow.zip([95, 70, 48, 40, 75, 20, 12, 160, 52, 18]) {
            if days == self.days_left {
                let invoice = self.sale(&INVOICE, customer)?;
                self.add_line(&INVOICE, &invoice, 6, 6)?;
                self.post(&invoice, None)?;
            }
        }
        match self.days_left {
            200 | 33 => {
                let invoice = self.sale(&INVOICE, 1)?;
                let invoice = self.post(&invoice, None)?;
                flow::cancel_invoice(self.company, &invoice)
            }
            44 => {
                let invoice = self.sale(&INVOICE, 3)?;
                let invoice = self.post(&invoice, None)?;
                self.pay(&[invoice], Decimal::new(5, 1))
            }
            // One bill, entered twice: its number was typed differently the second time.
            26 | 19 => {
                let number = if self.days_left == 26 { "INV-20418" } else { "INV20418" };
                let bill = self.expense(13, number, 184_250)?;
                self.post(&bill, None).map(drop)
            }
            15 => {
                let memo = self.header(&CREDIT_MEMO, 0, Vec::new())?;
                self.add_line(&CREDIT_MEMO, &memo, 12, 2)?;
                self.post(&memo, None).map(drop)
            }
            days @ (1..=9 | 50) => {
                let document = [&QUOTE, &ORDER, &QUOTE, &INVOICE][days as usize % 4];
                let draft = self.sale(document, days as usize % 12)?;
                if document.kind == "Quote" {
                    let until = add_days(self.company.today(), 30);
                    let quote = modify(self.company, &draft, values! { validUntilDate: until })?;
                    if days > 5 {
                        flow::send(self.company, &quote)?;
                    }
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn work_in_progress(&mut self) -> Outcome {
        for vendor in 0..2 {
            let order = self.header(&PURCHASE_ORDER, vendor, Vec::new())?;
            self.add_line(&PURCHASE_ORDER, &order, vendor * 3, 10)?;
        }
        let number = self.bill_number();
        self.expense(8, &number, 21_640)?;
        for (kind, account, balancing, amount, text) in [
            ("", "6300", "2100", 410, "Accrued electricity"),
            ("", "6650", "1450", 325, "Insurance for the month"),
            ("Payment", "2500", accounts::CHECKING, 1_000, "Loan instalment"),
        ] {
            self.insert(
                &JOURNAL_LINES,
                values! {
                    journalDisplayName: "MONTHEND", documentType: kind, accountNumber: account,
                    balancingAccountNumber: balancing, amount: amount, description: text,
                },
            )?;
        }
        for (customer, item) in [("C10000", "1003"), ("C10140", "1006")] {
            let contract = self.insert(&CONTRACTS, values! { customerNumber: customer })?;
            self.insert(
                &CONTRACT_LINES,
                values! { contractId: contract.id, itemNumber: item, quantity: 4 },
            )?;
        }
        Ok(())
    }

    fn restrictions(&mut self) -> Outcome {
        for (at, customer) in self.customers.iter().enumerate() {
            let mut owing = customer.clone();
            calculate_balance(self.company, &mut owing);
            let balance = owing.decimal("balanceDue").max(owing.decimal("balanceLocal"));
            let thousands = (balance / Decimal::ONE_THOUSAND).floor();
            let limit = match at {
                _ if NO_LIMIT.contains(&at) => Decimal::ZERO,
                _ if OVER_LIMIT.contains(&at) => (thousands * Decimal::new(7, 1)).floor(),
                _ => (thousands / Decimal::from(5)).floor() * Decimal::from(5) + Decimal::TEN,
            };
            let blocked = BLOCKED.iter().find(|it| it.0 == at).map_or("", |it| it.1);
            let values = values! { creditLimit: limit * Decimal::ONE_THOUSAND, blocked: blocked };
            modify(self.company, customer, values)?;
        }
        modify(self.company, &self.vendors[25], values! { blocked: "All" })?;
        modify(self.company, &self.items[239], values! { blocked: true }).map(drop)
    }

    fn insert(&mut self, set: &'static Set, values: Values) -> Outcome<Row> {
        insert(self.company, set, values)
    }

    fn header(&mut self, document: &Document, party: usize, mut values: Values) -> Outcome<Row> {
        let parties = if document.is_sale() { &self.customers } else { &self.vendors };
        values.push((document.roles.trader.twins[0], parties[party].id.into()));
        self.insert(document.header, values)
    }

    fn add_line(
        &mut self,
        document: &Document,
        header: &Row,
        item: usize,
        quantity: i64,
    ) -> Outcome {
        if *document.header == *INVOICE.header && is_stocked(&self.items[item]) {
            *self.sold.entry(item).or_default() += quantity;
        }
        let line =
            values! { documentId: header.id, itemId: self.items[item].id, quantity: quantity };
        self.insert(document.lines, line).map(drop)
    }

    fn sale(&mut self, document: &Document, customer: usize) -> Outcome<Row> {
        let reference = format!("PO-{}", self.random.u32(1_000..10_000));
        let mut details = values! { externalDocumentNumber: reference };
        // Now and then somebody forgets the dimensions.
        if document.header == INVOICE.header && self.days_left % 11 != 0 {
            let information = self.company.information();
            let is_home = self.customers[customer].get("country") == information.get("country");
            let area = if is_home { ["WEST", "EAST"][customer % 2] } else { "EXPORT" };
            details
                .extend(values! { shortcutDimension1Code: "SALES", shortcutDimension2Code: area });
        }
        let header = self.header(document, customer, details)?;
        for _ in 0..self.random.u32(1..=3) {
            // Most sales are of the first two product lines; a few add a service.
            let range = match self.random.u32(..10) {
                0 => 240..self.items.len(),
                1 => 0..239,
                _ => 0..80,
            };
            let (item, quantity) = (self.random.usize(range), self.random.i64(1..=14));
            self.add_line(document, &header, item, quantity)?;
        }
        Ok(header)
    }

    fn bill_number(&mut self) -> String {
        format!("INV-{}{:03}", self.random.u32(30..99), self.days_left)
    }

    fn expense(&mut self, vendor: usize, number: &str, cents: i64) -> Outcome<Row> {
        let department = ["ADM", "SALES", "WAREHOUSE"][vendor % 3];
        let details = values! { vendorInvoiceNumber: number, shortcutDimension1Code: department };
        let bill = self.header(&PURCHASE_INVOICE, vendor, details)?;
        self.insert(
            PURCHASE_INVOICE.lines,
            values! {
                documentId: bill.id,
                lineType: "Account",
                lineObjectNumber: catalogue::VENDORS[vendor].1,
                quantity: 1,
                unitCost: Decimal::new(cents, 2),
            },
        )?;
        Ok(bill)
    }

    /// Buys back the items that have sold most.
    fn restock(&mut self) -> Outcome {
        let (vendor, number) = (self.random.usize(..STOCK_VENDORS), self.bill_number());
        let bill =
            self.header(&PURCHASE_INVOICE, vendor, values! { vendorInvoiceNumber: number })?;
        let low: Vec<_> = self.sold.extract_if(.., |_, quantity| *quantity >= 12).collect();
        for (item, quantity) in low.into_iter().chain([(vendor, 5)]) {
            self.add_line(&PURCHASE_INVOICE, &bill, item, quantity)?;
        }
        self.post(&bill, Some(30)).map(drop)
    }

    fn post(&mut self, draft: &Row, paid_after: Option<i64>) -> Outcome<Row> {
        flow::post(self.company, &stored(self.company, draft)?)?;
        let posted = stored(self.company, draft)?;
        if let Some(days) = paid_after {
            self.payments.entry(self.days_left - days).or_default().push(posted.clone());
        }
        Ok(posted)
    }

    /// Pays a share of each of one party's invoices.
    fn pay(&mut self, invoices: &[Row], share: Decimal) -> Outcome {
        let document = Document::of(&invoices[0])?;
        let party = document.payer(self.company, &invoices[0])?;
        let is_paid = |entry: &&Row| invoices.iter().any(|it| it.id == entry.guid("documentId"));
        let entries = self.company.indexed(document.side.entries, party.get("number"));
        let entries: Vec<_> = entries.filter(is_paid).cloned().collect();
        let total = invoices.iter().map(|it| it.decimal("totalAmountIncludingTax")).sum();
        bookkeeping::pay(self.company, &party, times(total, share)?, &entries)
    }
}
