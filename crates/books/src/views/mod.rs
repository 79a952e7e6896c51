//! The accounting views: tables on which the obvious query is the right one. Their rows are posted,
//! and their amounts are in local currency unless a column's name says otherwise.

mod column;
mod origins;
pub mod sources;

use countersign_odata::EntitySet;

pub use self::column::{
    AGES, BALANCE_SHEET, CATEGORIES, CLOSING, CREDIT_MEMO, Column, INCOME_STATEMENT, INVOICE,
    NORMAL,
};
pub use self::origins::Origin;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    Ledger,
    Sales,
    Purchases,
    Receivables,
    Payables,
    Budgets,
    Stock,
}

impl View {
    pub const ALL: [Self; 7] = [
        Self::Ledger,
        Self::Sales,
        Self::Purchases,
        Self::Receivables,
        Self::Payables,
        Self::Budgets,
        Self::Stock,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|view| view.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ledger => "ledger",
            Self::Sales => "sales",
            Self::Purchases => "purchases",
            Self::Receivables => "receivables",
            Self::Payables => "payables",
            Self::Budgets => "budgets",
            Self::Stock => "stock",
        }
    }

    /// The table whose records it shows.
    pub fn table(self) -> u32 {
        match self {
            Self::Ledger => 17,
            Self::Sales => 113,
            Self::Purchases => 123,
            Self::Receivables => 21,
            Self::Payables => 25,
            Self::Budgets => 96,
            Self::Stock => 32,
        }
    }

    /// What a row is, for a person.
    pub fn caption(self) -> &'static str {
        match self {
            Self::Ledger => "Posted general ledger entries",
            Self::Sales => "Posted sales lines, net of credit memos",
            Self::Purchases => "Posted purchase lines, net of credit memos",
            Self::Receivables => "What customers owe, on any date",
            Self::Payables => "What is owed to vendors, on any date",
            Self::Budgets => "General ledger budgets",
            Self::Stock => "Movements of stock, with their cost",
        }
    }

    /// How to read it, for the model. Each sentence stands alone, since one that names a hidden
    /// column is left out.
    pub fn notes(self) -> &'static [&'static str] {
        const AS_OF: &str = "Another day than today: where asOf = date '...'.";
        const UNPOSTED: &str = "Still to be paid: remaining - unposted, which waits in a journal.";
        match self {
            Self::Ledger => &[
                "A debit is positive, so income is negative.",
                "Year-end closing entries are left out: retained earnings need \
                 entryKind in ('Normal','Closing').",
            ],
            Self::Sales | Self::Purchases => &["In local currency, before tax."],
            Self::Receivables | Self::Payables => &[
                "Open items in local currency; an unapplied payment or credit is negative.",
                UNPOSTED,
                "paidBy has its part payments.",
                AS_OF,
            ],
            Self::Budgets => &["Signed as in the ledger."],
            Self::Stock => &[
                "Sum quantity and value for what is on hand.",
                "A Sale's margin is salesAmount + value.",
            ],
        }
    }

    #[rustfmt::skip]
    pub fn columns(self) -> &'static [Column] {
        use Column::*;
        match self {
            Self::Ledger => &[
                EntryNumber, PostingDate, FiscalYear, FiscalQuarter, FiscalPeriod, AccountNumber,
                AccountName, Category, SubCategory, Statement, Amount, Debit, Credit,
                DocumentNumber, Description, SourceCode, CustomerNumber, CustomerName, VendorNumber,
                VendorName, Dimension1, Dimension2, EntryKind,
            ],
            Self::Sales => &[
                PostingDate, FiscalYear, FiscalQuarter, FiscalPeriod, DocumentType, DocumentNumber,
                CustomerNumber, CustomerName, Salesperson, ItemNumber, ItemName, ItemCategory,
                AccountNumber, Description, Quantity, Amount, Tax, Dimension1, Dimension2,
                DocumentCurrency, AmountInCurrency,
            ],
            Self::Purchases => &[
                PostingDate, FiscalYear, FiscalQuarter, FiscalPeriod, DocumentType, DocumentNumber,
                ExternalDocumentNumber, VendorNumber, VendorName, ItemNumber, ItemName,
                ItemCategory, AccountNumber, Description, Quantity, Amount, Tax, Dimension1,
                Dimension2, DocumentCurrency, AmountInCurrency,
            ],
            Self::Receivables => &[
                AsOf, EntryNumber, CustomerNumber, CustomerName, DocumentType, DocumentNumber,
                ExternalDocumentNumber, PostingDate, DueDate, DaysOverdue, Age, OriginalAmount,
                Remaining, PaidBy, Unposted, DocumentCurrency, OriginalInCurrency,
                RemainingInCurrency, UnpostedInCurrency,
            ],
            Self::Payables => &[
                AsOf, EntryNumber, VendorNumber, VendorName, DocumentType, DocumentNumber,
                ExternalDocumentNumber, PostingDate, DueDate, DaysOverdue, Age, OriginalAmount,
                Remaining, PaidBy, Unposted, DocumentCurrency, OriginalInCurrency,
                RemainingInCurrency, UnpostedInCurrency,
            ],
            Self::Budgets => &[
                BudgetName, PostingDate, FiscalYear, FiscalQuarter, FiscalPeriod, AccountNumber,
                AccountName, Category, SubCategory, Statement, Amount, Dimension1, Dimension2,
            ],
            Self::Stock => &[
                EntryNumber, PostingDate, FiscalYear, FiscalQuarter, FiscalPeriod, ItemNumber,
                ItemName, ItemCategory, EntryType, DocumentNumber, CustomerNumber, VendorNumber,
                Quantity, StockValue, SalesAmount,
            ],
        }
    }

    pub fn position(self, column: Column) -> Option<usize> {
        self.columns().iter().position(|it| *it == column)
    }

    /// It has no key, and takes no write.
    pub fn set(self) -> EntitySet {
        EntitySet {
            name: self.name().to_owned(),
            type_name: self.name().to_owned(),
            fields: self.columns().iter().map(|column| column.field()).collect(),
            ..EntitySet::default()
        }
    }
}
