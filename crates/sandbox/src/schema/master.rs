//! The company, whom it trades with, what it trades, and its setup.

use super::finance::{AGED_PAYABLES, AGED_RECEIVABLES, FINANCIAL_DETAILS};
use super::trade::DOCUMENT_ATTACHMENTS;
use super::{Access, Choice, ID, Index, MODIFIED, Set, Spec, fields, links};
use crate::business::master;

pub const CONTACT_TYPE: Choice = Choice { name: "contactType", members: "Company|Person" };
pub const CUSTOMER_BLOCKED: Choice =
    Choice { name: "customerBlocked", members: " |Ship|Invoice|All" };
pub const VENDOR_BLOCKED: Choice = Choice { name: "vendorBlocked", members: " |Payment|All" };
pub const ITEM_TYPE: Choice =
    Choice { name: "itemType", members: "Inventory|Service|Non-Inventory" };

const ADDRESS: &[Spec] = fields! {
    addressLine1: Text(100), addressLine2: Text(50), city: Text(30), state: Text(30),
    country: Code(10), postalCode: Code(20), phoneNumber: Text(30),
};
const ONLINE: &[Spec] = fields! { email: Text(80), website: Text(80) };

pub static COMPANIES: Set = Set {
    number: 1,
    name: "companies",
    type_name: "company",
    specs: &[fields! {
        id: Id, systemVersion: Variable, timestamp: BigInteger, name: Text(30),
        displayName: Text(250), businessProfileId: Text(250), systemCreatedAt: Timestamp,
        systemCreatedBy: Guid, systemModifiedAt: Timestamp, systemModifiedBy: Guid,
        taxPercent: Decimal.internal, fillerEntries: Integer.internal,
    }],
    ..Set::PLAIN
};

pub static COMPANY_INFORMATION: Set = Set {
    number: 2,
    name: "companyInformation",
    type_name: "companyInformation",
    specs: &[
        fields! { id: Id, displayName: Text(100) },
        ADDRESS,
        fields! { faxNumber: Text(30) },
        ONLINE,
        fields! {
            taxRegistrationNumber: Variable, currencyCode: Variable.read_only,
            currentFiscalYearStartDate: Date.read_only, industry: Text(30), picture: Stream,
            experience: Variable.read_only,
        },
        MODIFIED,
    ],
    access: Access::Modify,
    ..Set::PLAIN
};

pub static NUMBER_SERIES: Set = Set {
    number: 3,
    name: "numberSeries",
    specs: &[fields! { prefix: Code(10), last: Integer }],
    index: Index::Unique("prefix"),
    ..Set::PLAIN
};

pub static CUSTOMERS: Set = Set {
    number: 4,
    name: "customers",
    type_name: "customer",
    specs: &[
        fields! {
            id: Id, number: Code(20), displayName: Text(100).required, type: Choice(&CONTACT_TYPE),
        },
        ADDRESS,
        ONLINE,
        fields! {
            salespersonCode: Code(20), balanceDue: Decimal.read_only, creditLimit: Decimal,
            taxLiable: Boolean, taxAreaId: Guid, taxAreaDisplayName: Variable.read_only,
            taxRegistrationNumber: Variable, currencyId: Guid, currencyCode: Variable,
            paymentTermsId: Guid, shipmentMethodId: Guid, paymentMethodId: Guid,
            blocked: Choice(&CUSTOMER_BLOCKED), balanceLocal: Decimal.internal,
        },
        MODIFIED,
    ],
    links: links! {
        currency: one CURRENCIES(currencyId = id),
        paymentTerm: one PAYMENT_TERMS(paymentTermsId = id),
        customerFinancialDetail: one FINANCIAL_DETAILS(id = id),
        agedAccountsReceivable: one AGED_RECEIVABLES(id = customerId),
        documentAttachments: many DOCUMENT_ATTACHMENTS(id = parentId),
    },
    access: Access::Full,
    index: Index::Unique("number"),
    save: master::save_party,
    remove: master::remove_unused,
    calculate: master::calculate_balance,
    ..Set::PLAIN
};

pub static VENDORS: Set = Set {
    number: 5,
    name: "vendors",
    type_name: "vendor",
    specs: &[
        fields! { id: Id, number: Code(20), displayName: Text(100) },
        ADDRESS,
        ONLINE,
        fields! {
            taxRegistrationNumber: Variable, currencyId: Guid, currencyCode: Variable,
            irs1099Code: Variable, paymentTermsId: Guid, paymentMethodId: Guid, taxLiable: Boolean,
            blocked: Choice(&VENDOR_BLOCKED), balance: Decimal.read_only,
            balanceInCurrency: Decimal.internal,
        },
        MODIFIED,
    ],
    links: links! {
        currency: one CURRENCIES(currencyId = id),
        paymentTerm: one PAYMENT_TERMS(paymentTermsId = id),
        agedAccountsPayable: one AGED_PAYABLES(id = vendorId),
        documentAttachments: many DOCUMENT_ATTACHMENTS(id = parentId),
    },
    access: Access::Full,
    index: Index::Unique("number"),
    save: master::save_party,
    remove: master::remove_unused,
    calculate: master::calculate_balance,
    ..Set::PLAIN
};

pub static ITEMS: Set = Set {
    number: 6,
    name: "items",
    type_name: "item",
    specs: &[
        fields! {
            id: Id, number: Code(20), displayName: Text(100), displayName2: Text(50),
            type: Choice(&ITEM_TYPE), itemCategoryId: Guid, itemCategoryCode: Code(20),
            blocked: Boolean, gtin: Code(14), inventory: Decimal, unitPrice: Decimal,
            priceIncludesTax: Boolean, unitCost: Decimal, taxGroupId: Guid, taxGroupCode: Code(20),
            baseUnitOfMeasureId: Guid, baseUnitOfMeasureCode: Code(10),
            generalProductPostingGroupId: Guid, generalProductPostingGroupCode: Code(20),
            inventoryPostingGroupId: Guid, inventoryPostingGroupCode: Code(20),
        },
        MODIFIED,
    ],
    links: links! { documentAttachments: many DOCUMENT_ATTACHMENTS(id = parentId) },
    access: Access::Full,
    index: Index::Unique("number"),
    save: master::save_item,
    remove: master::remove_unused,
    calculate: master::calculate_inventory,
    ..Set::PLAIN
};

pub static CURRENCIES: Set = Set {
    number: 7,
    name: "currencies",
    type_name: "currency",
    specs: &[
        fields! {
            id: Id, code: Code(10).required, displayName: Text(30), symbol: Text(10),
            amountDecimalPlaces: Text(5).required, amountRoundingPrecision: Decimal,
        },
        MODIFIED,
    ],
    access: Access::Full,
    index: Index::Unique("code"),
    save: master::save_currency,
    remove: master::remove_unused,
    ..Set::PLAIN
};

pub static EXCHANGE_RATES: Set = Set {
    number: 8,
    name: "currencyExchangeRates",
    type_name: "currencyExchangeRate",
    specs: &[
        fields! {
            id: Id, currencyCode: Code(10).required, startingDate: Date.required,
            exchangeRateAmount: Decimal, relationalCurrencyCode: Code(10),
            relationalExchangeRateAmount: Decimal,
        },
        MODIFIED,
    ],
    index: Index::Shared("currencyCode"),
    ..Set::PLAIN
};

pub static PAYMENT_TERMS: Set = Set {
    number: 9,
    name: "paymentTerms",
    type_name: "paymentTerm",
    specs: &[
        fields! {
            id: Id, code: Code(10).required, displayName: Text(100), dueDateCalculation: Memo,
            discountDateCalculation: Memo, discountPercent: Decimal,
            calculateDiscountOnCreditMemos: Boolean,
        },
        MODIFIED,
    ],
    access: Access::Full,
    index: Index::Unique("code"),
    save: master::save_payment_terms,
    remove: master::remove_unused,
    ..Set::PLAIN
};

pub static BANK_ACCOUNTS: Set = Set {
    number: 10,
    name: "bankAccounts",
    type_name: "bankAccount",
    specs: &[
        fields! { id: Id, number: Code(20), displayName: Text(100) },
        MODIFIED,
        fields! {
            bankAccountNumber: Text(30), blocked: Boolean, currencyCode: Variable, currencyId: Guid,
            iban: Code(50), intercompanyEnabled: Boolean, ledgerAccount: Code(20).internal,
        },
    ],
    access: Access::Full,
    index: Index::Unique("number"),
    save: master::save_bank_account,
    ..Set::PLAIN
};

pub static DIMENSIONS: Set = Set {
    number: 11,
    name: "dimensions",
    type_name: "dimension",
    specs: &[
        ID,
        fields! { code: Code(20).required, displayName: Text(30), consolidationCode: Code(20) },
        MODIFIED,
    ],
    links: links! { dimensionValues: many DIMENSION_VALUES(id = dimensionId) },
    index: Index::Unique("code"),
    ..Set::PLAIN
};

pub static DIMENSION_VALUES: Set = Set {
    number: 12,
    name: "dimensionValues",
    type_name: "dimensionValue",
    specs: &[
        fields! {
            id: Id, code: Code(20).required, dimensionId: Guid, displayName: Text(50),
            consolidationCode: Code(20),
        },
        MODIFIED,
    ],
    links: links! { dimension: one DIMENSIONS(dimensionId = id) },
    index: Index::Unique("code"),
    ..Set::PLAIN
};
