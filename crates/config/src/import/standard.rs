//! The standard API v2.0 sets, with the ids of the pages that publish them and of the tables that
//! they show. Every id was checked against the AL source of Business Central.

use self::Object::{Page, Query, Table};
use crate::Rights;

/// Something in BC that a permission can name. The id 0 is every object of its type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Object {
    /// Its data, that is.
    Table(u32),
    Page(u32),
    Query(u32),
}

impl Object {
    pub fn every(self) -> Self {
        match self {
            Table(_) => Table(0),
            Page(_) => Page(0),
            Query(_) => Query(0),
        }
    }
}

pub(super) struct ApiSet {
    pub name: &'static str,
    pub publisher: Object,
    pub table: u32,
    /// What the set lets one do, actions aside.
    pub offers: Rights,
    /// Another table, and the rights for which the set reaches into it as well.
    pub also: Option<(u32, Rights)>,
    /// The set of headers, if these are lines.
    pub parent: Option<&'static str>,
}

impl ApiSet {
    const fn read_only(name: &'static str, publisher: Object, table: u32) -> Self {
        Self { name, publisher, table, offers: R, also: None, parent: None }
    }

    const fn writable(name: &'static str, page: u32, table: u32) -> Self {
        Self { offers: RIMD, ..Self::read_only(name, Page(page), table) }
    }

    const fn also(self, table: u32, rights: Rights) -> Self {
        Self { also: Some((table, rights)), ..self }
    }

    const fn under(self, parent: &'static str) -> Self {
        Self { parent: Some(parent), ..self }
    }

    pub fn tables(&self) -> impl Iterator<Item = Object> {
        [Some(self.table), self.also.map(|(table, _)| table)].into_iter().flatten().map(Table)
    }
}

const R: Rights = Rights::READ;
const RM: Rights = R.union(Rights::MODIFY);
const RMD: Rights = RM.union(Rights::DELETE);
const RIMD: Rights = RMD.union(Rights::INSERT);

pub(super) const SETS: &[ApiSet] = &[
    ApiSet::read_only("accounts", Page(30014), 15),
    ApiSet::read_only("agedAccountsPayables", Page(30032), 23).also(25, R),
    ApiSet::read_only("agedAccountsReceivables", Page(30031), 18).also(21, R),
    ApiSet::writable("bankAccounts", 30051, 270),
    ApiSet { offers: RM, ..ApiSet::writable("companyInformation", 30011, 79) },
    ApiSet::writable("contacts", 30071, 5050),
    ApiSet::writable("countriesRegions", 30027, 9),
    ApiSet::writable("currencies", 30019, 4),
    ApiSet::read_only("customerFinancialDetails", Page(30048), 18).also(21, R),
    ApiSet::writable("customerPaymentJournals", 30013, 232),
    ApiSet::writable("customerPayments", 30055, 81).under("customerPaymentJournals"),
    ApiSet::writable("customers", 30009, 18),
    ApiSet::read_only("customerSales", Query(30000), 18).also(21, R),
    ApiSet::read_only("dimensions", Page(30021), 348),
    ApiSet::read_only("dimensionValues", Page(30040), 349),
    ApiSet::writable("employees", 30017, 5200),
    ApiSet::read_only("generalLedgerEntries", Page(30018), 17),
    ApiSet::writable("itemCategories", 30025, 5722),
    ApiSet::read_only("itemLedgerEntries", Page(30069), 32),
    // Changing `inventory` posts a stock adjustment.
    ApiSet::writable("items", 30008, 27).also(32, Rights::MODIFY),
    ApiSet::writable("itemVariants", 30052, 5401),
    ApiSet::writable("journalLines", 30049, 81).under("journals"),
    ApiSet::writable("journals", 30016, 232),
    ApiSet::writable("locations", 30076, 14),
    ApiSet::writable("paymentMethods", 30020, 289),
    ApiSet::writable("paymentTerms", 30023, 3),
    ApiSet::writable("projects", 30050, 167),
    // Invoices and credit memos mix drafts with posted documents, whose lines cannot change.
    ApiSet::writable("purchaseCreditMemoLines", 30084, 39)
        .also(125, R)
        .under("purchaseCreditMemos"),
    ApiSet::writable("purchaseCreditMemos", 30083, 38).also(124, RMD),
    ApiSet::writable("purchaseInvoiceLines", 30047, 39).also(123, R).under("purchaseInvoices"),
    ApiSet::writable("purchaseInvoices", 30042, 38).also(122, RMD),
    ApiSet::writable("purchaseOrderLines", 30067, 39).under("purchaseOrders"),
    ApiSet::writable("purchaseOrders", 30066, 38),
    ApiSet::read_only("purchaseReceiptLines", Page(30065), 121).under("purchaseReceipts"),
    ApiSet::read_only("purchaseReceipts", Page(30064), 120),
    ApiSet::writable("salesCreditMemoLines", 30046, 37).also(115, R).under("salesCreditMemos"),
    ApiSet::writable("salesCreditMemos", 30038, 36).also(114, RMD),
    ApiSet::writable("salesInvoiceLines", 30043, 37).also(113, R).under("salesInvoices"),
    ApiSet::writable("salesInvoices", 30012, 36).also(112, RMD),
    ApiSet::writable("salesOrderLines", 30044, 37).under("salesOrders"),
    ApiSet::writable("salesOrders", 30028, 36),
    ApiSet::writable("salespeoplePurchasers", 30075, 13),
    ApiSet::writable("salesQuoteLines", 30045, 37).under("salesQuotes"),
    ApiSet::writable("salesQuotes", 30037, 36),
    ApiSet::read_only("salesShipmentLines", Page(30063), 111).under("salesShipments"),
    ApiSet::read_only("salesShipments", Page(30062), 110),
    ApiSet::writable("shipmentMethods", 30024, 10),
    ApiSet::read_only("trialBalances", Page(30034), 15).also(17, R),
    ApiSet::writable("unitsOfMeasure", 30030, 204),
    ApiSet::writable("vendorPaymentJournals", 30061, 232),
    ApiSet::writable("vendorPayments", 30060, 81).under("vendorPaymentJournals"),
    ApiSet::read_only("vendorPurchases", Query(30001), 23).also(25, R),
    ApiSet::writable("vendors", 30010, 23),
];

/// Has published the automation API's user group permissions as well as salespeople, so a tool
/// with this id alone could be either.
pub(super) const AMBIGUOUS: Object = Page(30075);
