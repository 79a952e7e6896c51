//! Document headers: their kinds, defaults and totals.

use countersign_odata::typed::apply_formula;
use rust_decimal::Decimal;

use super::ledger::{PURCHASES, SALES, Side};
use super::{Edit, Series, dimension, line, percent_of, times};
use crate::data::{Company, Row, values};
use crate::fault::{Fault, Outcome, require};
use crate::schema::documents::{
    BILL_TO, BUY_FROM, CREDIT_MEMO_LINES, CREDIT_MEMOS, INVOICE_LINES, INVOICES, ORDER_LINES,
    ORDERS, PAY_TO, PURCHASE_CREDIT_MEMO_LINES, PURCHASE_CREDIT_MEMOS, PURCHASE_INVOICE_LINES,
    PURCHASE_INVOICES, PURCHASE_ORDER_LINES, PURCHASE_ORDERS, QUOTE_LINES, QUOTES, SELL_TO,
    SHIP_TO,
};
use crate::schema::master::PAYMENT_TERMS;
use crate::schema::trade::DISPUTE_STATUSES;
use crate::schema::{Set, Spec};

/// What only a posted sales invoice takes.
const COLLECTION_FIELDS: [&str; 3] = ["promisedPayDate", "disputeStatus", "disputeStatusId"];

pub struct Document {
    pub header: &'static Set,
    pub lines: &'static Set,
    pub side: &'static Side,
    pub roles: &'static Roles,
    /// Its document type in Business Central's tables.
    pub kind: &'static str,
    pub title: &'static str,
    pub date: &'static str,
    pub price: &'static str,
    /// The field for the other party's own number of the document, if it has one.
    pub external_number: Option<&'static str>,
    pub series: Series,
    /// Only invoices and credit memos are posted.
    pub posted_series: Option<Series>,
}

/// The fields that name the two parties of a document: who trades, and who is invoiced.
pub struct Roles {
    pub trader: Role,
    pub payer: Role,
}

pub struct Role {
    /// The id and the number.
    pub twins: [&'static str; 2],
    pub name: &'static str,
    addresses: &'static [&'static [Spec]],
}

static CUSTOMER: Roles = Roles {
    trader: Role {
        twins: ["customerId", "customerNumber"],
        name: "customerName",
        addresses: &[SELL_TO, SHIP_TO],
    },
    payer: Role {
        twins: ["billToCustomerId", "billToCustomerNumber"],
        name: "billToName",
        addresses: &[BILL_TO],
    },
};

static VENDOR: Roles = Roles {
    trader: Role {
        twins: ["vendorId", "vendorNumber"],
        name: "vendorName",
        addresses: &[BUY_FROM],
    },
    payer: Role {
        twins: ["payToVendorId", "payToVendorNumber"],
        name: "payToName",
        addresses: &[PAY_TO],
    },
};

pub static QUOTE: Document = Document {
    header: &QUOTES,
    lines: &QUOTE_LINES,
    side: &SALES,
    roles: &CUSTOMER,
    kind: "Quote",
    title: "Sales Quote",
    date: "documentDate",
    price: "unitPrice",
    external_number: Some("externalDocumentNumber"),
    series: Series("SQ", 1001, 1),
    posted_series: None,
};

pub static ORDER: Document = Document {
    header: &ORDERS,
    lines: &ORDER_LINES,
    kind: "Order",
    title: "Sales Order",
    date: "orderDate",
    series: Series("SO", 1001, 1),
    ..QUOTE
};

pub static INVOICE: Document = Document {
    header: &INVOICES,
    lines: &INVOICE_LINES,
    kind: "Invoice",
    title: "Sales Invoice",
    date: "invoiceDate",
    series: Series("SI", 1001, 1),
    posted_series: Some(Series("PSI", 10_001, 1)),
    ..QUOTE
};

pub static CREDIT_MEMO: Document = Document {
    header: &CREDIT_MEMOS,
    lines: &CREDIT_MEMO_LINES,
    kind: "Credit Memo",
    title: "Sales Credit Memo",
    date: "creditMemoDate",
    series: Series("SC", 1001, 1),
    posted_series: Some(Series("PSC", 10_001, 1)),
    ..QUOTE
};

pub static PURCHASE_ORDER: Document = Document {
    header: &PURCHASE_ORDERS,
    lines: &PURCHASE_ORDER_LINES,
    side: &PURCHASES,
    roles: &VENDOR,
    title: "Purchase Order",
    price: "directUnitCost",
    external_number: None,
    series: Series("PO", 1001, 1),
    ..ORDER
};

pub static PURCHASE_INVOICE: Document = Document {
    header: &PURCHASE_INVOICES,
    lines: &PURCHASE_INVOICE_LINES,
    side: &PURCHASES,
    roles: &VENDOR,
    title: "Purchase Invoice",
    price: "unitCost",
    external_number: Some("vendorInvoiceNumber"),
    series: Series("PI", 1001, 1),
    posted_series: Some(Series("PPI", 10_001, 1)),
    ..INVOICE
};

pub static PURCHASE_CREDIT_MEMO: Document = Document {
    header: &PURCHASE_CREDIT_MEMOS,
    lines: &PURCHASE_CREDIT_MEMO_LINES,
    kind: "Credit Memo",
    title: "Purchase Credit Memo",
    date: "creditMemoDate",
    external_number: Some("vendorCreditMemoNumber"),
    series: Series("PC", 1001, 1),
    posted_series: Some(Series("PPC", 10_001, 1)),
    ..PURCHASE_INVOICE
};

pub static DOCUMENTS: [&Document; 7] = [
    &QUOTE,
    &ORDER,
    &INVOICE,
    &CREDIT_MEMO,
    &PURCHASE_ORDER,
    &PURCHASE_INVOICE,
    &PURCHASE_CREDIT_MEMO,
];

impl Document {
    /// The kind that has `set` as its header or its lines.
    pub fn holding(set: &Set) -> Option<&'static Self> {
        DOCUMENTS.into_iter().find(|it| it.header == set || it.lines == set)
    }

    pub fn of(row: &Row) -> Outcome<&'static Self> {
        Self::holding(row.set).ok_or_else(|| Fault::rule("The record is not a document."))
    }

    pub fn is_sale(&self) -> bool {
        self.side.party == SALES.party
    }

    /// The invoice of its side.
    pub fn invoice(&self) -> &'static Self {
        if self.is_sale() { &INVOICE } else { &PURCHASE_INVOICE }
    }

    pub fn credit_memo(&self) -> &'static Self {
        if self.is_sale() { &CREDIT_MEMO } else { &PURCHASE_CREDIT_MEMO }
    }

    pub fn is_posted(&self, header: &Row) -> bool {
        self.posted_series.is_some() && header.text("status") != "Draft" && !is_released(header)
    }

    /// Releases a draft, as an approval workflow does. The API has no action for it.
    pub fn release(&self, company: &mut Company, header: &Row) -> Outcome<Row> {
        let mut header = super::stored(company, header)?;
        self.check_unposted(&header)?;
        header.offer("released", true);
        Ok(company.put(header.with(values! { status: "Open" })))
    }

    pub fn check_unposted(&self, header: &Row) -> Outcome {
        require!(
            !self.is_posted(header),
            "{} {} has been posted and can no longer be modified.",
            self.title,
            header.text("number")
        );
        Ok(())
    }

    pub fn payer(&self, company: &Company, header: &Row) -> Outcome<Row> {
        super::existing(company, self.side.party, header.text(self.roles.payer.twins[1]))
    }

    pub fn check_not_blocked(&self, party: &Row) -> Outcome {
        let blocked = party.text("blocked");
        let allowed = match blocked {
            "" | "Payment" => true,
            "All" => false,
            _ => self.kind == "Credit Memo",
        };
        require!(
            allowed,
            "You cannot create or post this type of document when {} {} is blocked with type \
             {blocked}",
            self.side.name,
            party.text("number")
        );
        Ok(())
    }

    /// Spreads the invoice discount over the lines, and stores the header with their totals.
    pub fn total(&self, company: &mut Company, header: Row) -> Outcome<Row> {
        let lines = company.children(self.lines, header.id);
        let mut amount_left: Decimal =
            lines.iter().map(|it| it.decimal("amountExcludingTax")).sum();
        let discount = header.decimal("discountAmount").min(amount_left).max(Decimal::ZERO);
        let (mut discount_left, mut net_total, mut tax_total) =
            (discount, Decimal::ZERO, Decimal::ZERO);
        for line in lines {
            let amount = line.decimal("amountExcludingTax");
            let share = match discount_left.checked_div(amount_left) {
                Some(ratio) => times(amount, ratio)?,
                None => Decimal::ZERO,
            };
            let (net, percent) = (amount - share, line.decimal("taxPercent"));
            let tax = percent_of(net, percent)?;
            (amount_left, discount_left) = (amount_left - amount, discount_left - share);
            (net_total, tax_total) = (net_total + net, tax_total + tax);
            if (net, tax) != (line.decimal("netAmount"), line.decimal("netTaxAmount")) {
                company.put(line::with_net(line, share, tax));
            }
        }
        Ok(company.put(header.with(values! {
            discountAmount: discount,
            totalAmountExcludingTax: net_total,
            totalTaxAmount: tax_total,
            totalAmountIncludingTax: net_total + tax_total,
        })))
    }

    /// The due date that the header's payment terms give.
    pub fn due_date(&self, company: &Company, header: &Row) -> jiff::civil::Date {
        let (date, terms) = (header.date(self.date), company.get(header.guid("paymentTermsId")));
        terms.and_then(|it| apply_formula(date, it.text("dueDateCalculation"))).unwrap_or(date)
    }
}

pub fn save(company: &mut Company, mut edit: Edit) -> Outcome<Row> {
    let document = Document::of(&edit.row)?;
    if edit.old.as_ref().is_some_and(|old| document.is_posted(old)) {
        return save_posted(company, document, edit);
    }
    require!(
        !COLLECTION_FIELDS.iter().any(|field| edit.sent(field)),
        "Posted must have a value in Sales Invoice Entity Aggregate. It cannot be zero or empty."
    );
    if edit.is_new() {
        require!(
            !edit.sent("documentType") || edit.row.text("documentType") == document.kind,
            "Document Type must be equal to '{}'.",
            document.kind
        );
        edit.number_from(company, document.series);
        edit.row.set("documentType", document.kind);
        edit.row.set("status", "Draft");
        edit.row.offer("discountAppliedBeforeTax", true);
        edit.suggest("partialShipping", true);
    }
    let posting_date = edit.row.get("postingDate").clone();
    edit.fill(
        document.date,
        if posting_date.is_blank() { company.today().into() } else { posting_date },
    );
    // Only this page sets the work date, which a new document is posted on, to the document's.
    let is_bill = *document.header == PURCHASE_INVOICES;
    edit.fill("postingDate", if is_bill { edit.row.date(document.date) } else { company.today() });
    let new_payer = relate_parties(company, document, &mut edit)?;
    edit.relate_currency(company)?;
    edit.check_id(company, "paymentTermsId", &PAYMENT_TERMS)?;
    if new_payer || edit.changed(document.date) || edit.changed("paymentTermsId") {
        edit.suggest("dueDate", document.due_date(company, &edit.row));
    }
    if edit.row.set.has("invoiceId") {
        edit.relate(company, ["invoiceId", "invoiceNumber"], document.invoice().header)?;
    }
    dimension::follow_shortcuts(company, &edit)?;
    if edit
        .old
        .as_ref()
        .is_some_and(|old| new_payer || old.get("currencyId") != edit.row.get("currencyId"))
    {
        line::reprice_all(company, document, &edit.row)?;
    }
    let discount = edit.row.decimal("discountAmount");
    let (was_sent, header) = (edit.sent("discountAmount"), document.total(company, edit.row)?);
    require!(
        !was_sent || header.decimal("discountAmount") == discount,
        "The invoice discount must be between 0 and the total of the lines."
    );
    Ok(header)
}

fn is_released(header: &Row) -> bool {
    header.set.has("released") && header.flag("released")
}

/// Until an invoice is posted, all of it shows as remaining.
pub fn calculate_remaining(_: &Company, invoice: &mut Row) {
    if !INVOICE.is_posted(invoice) {
        invoice.set("remainingAmount", invoice.decimal("totalAmountIncludingTax"));
    }
}

pub fn calculate_quote_status(company: &Company, quote: &mut Row) {
    if !quote.get("acceptedDate").is_blank() {
        quote.set("status", "Accepted");
    } else if !quote.get("validUntilDate").is_blank()
        && quote.date("validUntilDate") < company.today()
    {
        quote.set("status", "Expired");
    }
}

fn save_posted(company: &mut Company, document: &Document, mut edit: Edit) -> Outcome<Row> {
    let is_open = |field| field == "dueDate" || COLLECTION_FIELDS.contains(&field);
    if *document.header != INVOICES || !edit.changed_fields().all(is_open) {
        document.check_unposted(&edit.row)?;
    }
    edit.relate(company, ["disputeStatusId", "disputeStatus"], &DISPUTE_STATUSES)?;
    if let Some(entry) = document.side.entry_of(company, edit.row.id) {
        company.put(entry.with(values! { dueDate: edit.row.date("dueDate") }));
    }
    Ok(company.put(edit.row))
}

/// Resolves both parties and takes their defaults. Says whether the payer has changed.
fn relate_parties(company: &Company, document: &Document, edit: &mut Edit) -> Outcome<bool> {
    let Roles { trader, payer } = document.roles;
    let new_trader = edit.relate(company, trader.twins, document.side.party)?;
    let new_payer = edit.relate(company, payer.twins, document.side.party)?.or(new_trader.clone());
    for (role, party) in [(trader, &new_trader), (payer, &new_payer)] {
        if let Some(party) = party {
            document.check_not_blocked(party)?;
            role.take(edit, party);
        }
        let [id, number] = role.twins;
        require!(!edit.row.guid(id).is_nil(), "A \"{number}\" or a \"{id}\" must be provided.");
    }
    if let Some(party) = new_trader.filter(|_| document.is_sale()) {
        edit.suggest("shipToName", party.text("displayName"));
        edit.suggest("salesperson", party.text("salespersonCode"));
        for field in ["phoneNumber", "email", "shipmentMethodId"] {
            edit.suggest(field, party.get(field).clone());
        }
    }
    if let Some(party) = &new_payer {
        edit.suggest("paymentTermsId", party.guid("paymentTermsId"));
        if !edit.sent("currencyId") && !edit.sent("currencyCode") {
            edit.row.set("currencyId", party.guid("currencyId"));
            edit.row.set("currencyCode", party.text("currencyCode"));
        }
    }
    Ok(new_payer.is_some())
}

impl Role {
    fn take(&self, edit: &mut Edit, party: &Row) {
        edit.row.set(self.twins[0], party.id);
        edit.row.set(self.twins[1], party.text("number"));
        edit.row.set(self.name, party.text("displayName"));
        let parts = ["addressLine1", "addressLine2", "city", "country", "state", "postalCode"];
        for (spec, part) in self.addresses.iter().flat_map(|address| address.iter().zip(parts)) {
            edit.suggest(spec.name, party.get(part).clone());
        }
    }
}
