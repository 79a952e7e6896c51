//! The fields that have a meaning, each with all its spellings.

use countersign_odata::EntitySet;

macro_rules! roles {
    ($($(#[$doc:meta])* $role:ident = $spellings:expr,)*) => {
        /// What a field is for. API pages, published pages and tables spell it differently.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Role {
            $($(#[$doc])* $role,)*
        }

        impl Role {
            pub const ALL: &[Self] = &[$(Self::$role),*];

            /// In order of preference, and API v2.0's first. Case and punctuation do not count,
            /// so `Bal. Account No.` stands for a published page's `Bal_Account_No` too.
            pub const fn spellings(self) -> &'static [&'static str] {
                match self {
                    $(Self::$role => &$spellings,)*
                }
            }
        }
    };
}

// The gate finds concerns by these roles, so a new spelling can make an open approval ask again.
roles! {
    Id = ["id"],
    /// What people know a record by.
    Number = ["number", "No.", "code"],
    DisplayName = ["displayName"],
    Description = ["description"],
    Status = ["status"],
    /// Yes or no, but on a customer or a vendor what it is blocked for.
    Blocked = ["blocked"],
    LastModified = ["lastModifiedDateTime"],

    CustomerNumber = ["customerNumber"],
    VendorNumber = ["vendorNumber"],
    /// The customer or the vendor that a row of an aging report is about.
    AgedParty = ["customerNumber", "vendorNumber"],
    /// The number of a document's customer or vendor.
    Party = ["customerNumber", "vendorNumber", "Sell-to Customer No.", "Buy-from Vendor No."],
    /// Who sent a bill, by number or by id.
    Vendor = ["vendorNumber", "vendorId", "Buy-from Vendor No."],
    /// The number that the vendor gave a bill or a credit memo.
    VendorInvoiceNumber = [
        "vendorInvoiceNumber", "vendorCreditMemoNumber", "Vendor Invoice No.", "Vendor Cr. Memo No."
    ],
    /// A header's discount on all its lines.
    InvoiceDiscount = ["discountAmount"],
    TotalExcludingTax = ["totalAmountExcludingTax"],
    TotalIncludingTax = ["totalAmountIncludingTax"],
    PricesIncludeTax = ["pricesIncludeTax"],
    DueDate = ["dueDate"],
    TaxRegistrationNumber = ["taxRegistrationNumber"],
    /// What is still to be paid of a posted invoice.
    RemainingAmount = ["remainingAmount"],

    /// A line's place under its header, which no other line there has.
    LineNumber = ["lineNumber", "sequence"],
    LineType = ["lineType"],
    /// The item or the account that a document's line is for.
    LineObjectNumber = ["lineObjectNumber"],
    Quantity = ["quantity"],
    /// What one unit on a line is sold or bought for.
    Price = ["unitPrice", "directUnitCost", "unitCost"],
    UnitPrice = ["unitPrice"],
    UnitCost = ["unitCost"],
    DiscountPercent = ["discountPercent", "Line Discount Percent"],
    DiscountAmount = ["discountAmount", "Line Discount Amount"],
    AmountExcludingTax = ["amountExcludingTax"],
    ItemId = ["itemId"],
    AccountId = ["accountId"],
    ReceivedQuantity = ["receivedQuantity"],
    InvoicedQuantity = ["invoicedQuantity"],
    TaxCode = ["taxCode"],
    /// The tax code that an item gives its lines under sales tax.
    TaxGroupCode = ["taxGroupCode"],
    TaxType = ["taxType"],

    PostingDate = ["postingDate"],
    AllowPostingFrom = ["allowPostingFrom"],
    AllowPostingTo = ["allowPostingTo"],

    EntryNumber = ["entryNumber"],
    AccountType = ["accountType"],
    AccountNumber = ["accountNumber"],
    DirectPosting = ["directPosting"],
    AccountCategory = ["category"],
    AccountSubcategory = ["subCategory"],
    /// A journal line's amount, which is positive for a debit.
    Amount = ["amount"],
    BalancingAccount = ["balancingAccountNumber", "balancingAccountId", "Bal. Account No."],
    BalancingAccountId = ["balancingAccountId"],
    BalancingAccountType = ["balanceAccountType"],
    /// The journal template that a batch belongs to.
    JournalTemplate = ["templateDisplayName"],
    AppliesToNumber = ["appliesToInvoiceNumber"],
    AppliesToId = ["appliesToInvoiceId"],
    /// Whether an open entry is marked to be settled by a payment.
    Applied = ["applied"],
    /// The document number of the payment that an open entry is marked for.
    AppliedBy = ["appliesToId"],
    Comment = ["comment"],
    ExternalDocumentNumber = ["externalDocumentNumber"],
    DocumentNumber = ["documentNumber"],

    DimensionId = ["dimensionId"],
    DimensionValueCode = ["valueCode"],
    DimensionValueId = ["valueId"],

    CurrencyCode = ["currencyCode"],
    CurrencyId = ["currencyId"],
    RateStartingDate = ["startingDate"],
    /// How many units of the foreign currency an exchange rate is given for.
    RateAmount = ["exchangeRateAmount"],
    /// What those units are worth.
    RateRelationalAmount = ["relationalExchangeRateAmount"],
    /// The currency of that worth, which is blank for local currency.
    RateRelationalCurrency = ["relationalCurrencyCode"],
}

impl Role {
    /// Its exact name on API pages. Look for this alone where the values matter too: a status of
    /// `Open` means posted there, and not even released on a published page.
    pub const fn api_name(self) -> &'static str {
        self.spellings()[0]
    }

    /// Whether `field` is one of its spellings.
    pub fn is(self, field: &str) -> bool {
        self.spellings().iter().any(|spelling| plain(spelling).eq(plain(field)))
    }

    /// The positions of the fields of `set` that have this role, in order of preference.
    pub fn positions(self, set: &EntitySet) -> impl Iterator<Item = usize> {
        positions(set, self.spellings())
    }
}

pub(crate) fn positions(set: &EntitySet, spellings: &[&str]) -> impl Iterator<Item = usize> {
    spellings.iter().filter_map(|spelling| {
        set.fields.iter().position(|field| plain(&field.name).eq(plain(spelling)))
    })
}

/// A name in lower case, without anything but letters and digits.
pub fn plain(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase)
}
