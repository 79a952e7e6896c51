//! Where each syntax of EN 16931 keeps each fact, as [paths](crate::read::xml::all).

use countersign_table::Kind::{self, Date, Decimal, Text};

/// A column, with its path in UBL and its path in CII. ZUGFeRD 1 is CII under older names.
pub(super) struct Field(pub &'static str, pub Kind, pub [&'static str; 2]);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Ubl,
    Cii,
}

impl Syntax {
    /// With the abbreviations below written out.
    pub fn path(self, paths: [&str; 2]) -> String {
        let mut path = paths[self as usize].to_owned();
        for (short, long) in ABBREVIATIONS.iter().filter(|_| self == Self::Cii) {
            path = path.replace(short, long);
        }
        path
    }
}

const ABBREVIATIONS: [(&str, &str); 9] = [
    (
        "$sums",
        "$settlement/SpecifiedTradeSettlementHeaderMonetarySummation|SpecifiedTradeSettlementMonetarySummation",
    ),
    ("$settlement", "$trade/ApplicableHeaderTradeSettlement|ApplicableSupplyChainTradeSettlement"),
    ("$agreement", "$trade/ApplicableHeaderTradeAgreement|ApplicableSupplyChainTradeAgreement"),
    ("$trade", "SupplyChainTradeTransaction|SpecifiedSupplyChainTradeTransaction"),
    ("$document", "ExchangedDocument|HeaderExchangedDocument"),
    ("$priced", "SpecifiedLineTradeAgreement|SpecifiedSupplyChainTradeAgreement"),
    ("$settled", "SpecifiedLineTradeSettlement|SpecifiedSupplyChainTradeSettlement"),
    ("$id", "IssuerAssignedID|ID"),
    ("$percent", "RateApplicablePercent|ApplicablePercent"),
];

pub(super) const TYPE_CODE: [&str; 2] =
    ["InvoiceTypeCode|CreditNoteTypeCode", "$document/TypeCode"];
/// Those of UNTDID 1001 that take back what was invoiced.
pub(super) const CREDIT_CODES: [&str; 10] =
    ["81", "83", "261", "262", "296", "308", "381", "396", "420", "532"];
/// Those by which the buyer has written it.
pub(super) const SELF_BILLED_CODES: [&str; 3] = ["261", "389", "527"];
pub(super) const MEANS_CODES: [&str; 2] =
    ["PaymentMeans/PaymentMeansCode", "$settlement/SpecifiedTradeSettlementPaymentMeans/TypeCode"];
/// Of UNTDID 4461.
pub(super) const DIRECT_DEBIT_CODES: [&str; 2] = ["49", "59"];
pub(super) const ACCOUNTS: [&str; 2] = [
    "PaymentMeans/PayeeFinancialAccount/ID",
    "$settlement/SpecifiedTradeSettlementPaymentMeans/PayeePartyCreditorFinancialAccount/IBANID|ProprietaryID",
];
pub(super) const TERMS: [&str; 2] = ["PaymentTerms", "$settlement/SpecifiedTradePaymentTerms"];
pub(super) const TERM_TEXT: [&str; 2] = ["Note", "Description"];
pub(super) const TERM_DATE: [&str; 2] = ["PaymentDueDate", "DueDateDateTime/DateTimeString"];
pub(super) const TERM_DISCOUNT: [&str; 2] =
    ["SettlementDiscountPercent|SettlementDiscountAmount", "ApplicableTradePaymentDiscountTerms"];
pub(super) const NOTES: [&str; 2] = ["Note", "$document/IncludedNote/Content"];
pub(super) const TAX: [&str; 2] = ["TaxTotal/TaxAmount", "$sums/TaxTotalAmount"];
pub(super) const ATTACHMENTS: [&str; 2] = [
    "AdditionalDocumentReference/Attachment/EmbeddedDocumentBinaryObject",
    "$agreement/AdditionalReferencedDocument/AttachmentBinaryObject",
];

#[rustfmt::skip]
pub(super) const HEADER: &[Field] = &[
    Field("number", Text, ["ID", "$document/ID"]),
    Field("date", Date, ["IssueDate", "$document/IssueDateTime/DateTimeString;$document/IssueDateTime"]),
    Field("due_date", Date, ["DueDate;PaymentMeans/PaymentDueDate", ""]),
    Field("currency", Text, ["DocumentCurrencyCode", "$settlement/InvoiceCurrencyCode"]),
    Field("net", Decimal, ["LegalMonetaryTotal/TaxExclusiveAmount", "$sums/TaxBasisTotalAmount"]),
    Field("tax", Decimal, ["", ""]),
    Field("total", Decimal, ["LegalMonetaryTotal/TaxInclusiveAmount;LegalMonetaryTotal/PayableAmount", "$sums/GrandTotalAmount"]),
    Field("is_credit", Kind::Boolean, ["", ""]),
    Field("seller", Text, ["AccountingSupplierParty/Party/PartyLegalEntity/RegistrationName;AccountingSupplierParty/Party/PartyName/Name", "$agreement/SellerTradeParty/Name"]),
    Field("buyer", Text, ["AccountingCustomerParty/Party/PartyLegalEntity/RegistrationName;AccountingCustomerParty/Party/PartyName/Name", "$agreement/BuyerTradeParty/Name"]),
    Field("seller_tax_number", Text, ["", ""]),
    Field("buyer_tax_number", Text, ["", ""]),
    Field("prepaid", Decimal, ["LegalMonetaryTotal/PrepaidAmount", "$sums/TotalPrepaidAmount"]),
    Field("rounding", Decimal, ["LegalMonetaryTotal/PayableRoundingAmount", "$sums/RoundingAmount"]),
    Field("payable", Decimal, ["LegalMonetaryTotal/PayableAmount", "$sums/DuePayableAmount"]),
    Field("iban", Text, ["", ""]),
    Field("payee", Text, ["PayeeParty/PartyName/Name", "$settlement/PayeeTradeParty/Name"]),
    Field("payment_reference", Text, ["PaymentMeans/PaymentID", "$settlement/PaymentReference"]),
    Field("terms", Text, ["", ""]),
    Field("order_number", Text, ["OrderReference/ID", "$agreement/BuyerOrderReferencedDocument/$id"]),
    Field("buyer_reference", Text, ["BuyerReference", "$agreement/BuyerReference"]),
    Field("corrects", Text, ["BillingReference/InvoiceDocumentReference/ID", "$settlement/InvoiceReferencedDocument/$id"]),
    Field("other_accounts", Text, ["", ""]),
    Field("is_direct_debit", Kind::Boolean, ["", ""]),
    Field("is_self_billed", Kind::Boolean, ["", ""]),
];

/// For each party: its column, the party, and within that its tax numbers and its address.
pub(super) const PARTIES: [(&str, [&str; 2]); 2] = [
    ("seller", ["AccountingSupplierParty/Party", "$agreement/SellerTradeParty"]),
    ("buyer", ["AccountingCustomerParty/Party", "$agreement/BuyerTradeParty"]),
];
pub(super) const TAX_NUMBERS: [&str; 2] =
    ["PartyTaxScheme/CompanyID", "SpecifiedTaxRegistration/ID"];
pub(super) const ADDRESS: [&str; 2] = [
    "PostalAddress/StreetName|BuildingNumber|AdditionalStreetName;PostalAddress/PostalZone;PostalAddress/CityName;PostalAddress/Country/IdentificationCode",
    "PostalTradeAddress/LineOne|LineTwo|LineThree;PostalTradeAddress/PostcodeCode;PostalTradeAddress/CityName;PostalTradeAddress/CountryID",
];

pub(super) const LINES: [&str; 2] =
    ["InvoiceLine|CreditNoteLine", "$trade/IncludedSupplyChainTradeLineItem"];
#[rustfmt::skip]
pub(super) const LINE: &[Field] = &[
    Field("line", Text, ["ID", "AssociatedDocumentLineDocument/LineID"]),
    Field("item", Text, ["Item/SellersItemIdentification/ID", "SpecifiedTradeProduct/SellerAssignedID"]),
    Field("description", Text, ["Item/Name;Item/Description", "SpecifiedTradeProduct/Name;SpecifiedTradeProduct/Description"]),
    Field("quantity", Decimal, QUANTITY),
    Field("unit", Text, ["", ""]),
    Field("unit_price", Decimal, ["Price/PriceAmount", "$priced/NetPriceProductTradePrice/ChargeAmount"]),
    Field("charges", Decimal, ["", ""]),
    Field("net", Decimal, ["LineExtensionAmount", "$settled/SpecifiedTradeSettlementLineMonetarySummation|SpecifiedTradeSettlementMonetarySummation/LineTotalAmount"]),
    Field("tax_percent", Decimal, ["Item/ClassifiedTaxCategory/Percent;TaxTotal/TaxSubtotal/TaxCategory/Percent", "$settled/ApplicableTradeTax/$percent"]),
    Field("tax_category", Text, ["Item/ClassifiedTaxCategory/ID;TaxTotal/TaxSubtotal/TaxCategory/ID", "$settled/ApplicableTradeTax/CategoryCode"]),
    Field("buyer_item", Text, ["Item/BuyersItemIdentification/ID", "SpecifiedTradeProduct/BuyerAssignedID"]),
    Field("gtin", Text, ["Item/StandardItemIdentification/ID", "SpecifiedTradeProduct/GlobalID"]),
    Field("order_line", Text, ["OrderLineReference/LineID", "$priced/BuyerOrderReferencedDocument/LineID"]),
];
pub(super) const QUANTITY: [&str; 2] = [
    "InvoicedQuantity|CreditedQuantity",
    "SpecifiedLineTradeDelivery|SpecifiedSupplyChainTradeDelivery/BilledQuantity",
];
pub(super) const BASE_QUANTITY: [&str; 2] =
    ["Price/BaseQuantity", "$priced/NetPriceProductTradePrice/BasisQuantity"];
/// A group's heading or a remark within it, whose amount another line has too.
pub(super) const LINE_ROLE: [&str; 2] = ["", "AssociatedDocumentLineDocument/LineStatusReasonCode"];
pub(super) const LINE_CHARGES: [&str; 2] =
    ["AllowanceCharge", "$settled/SpecifiedTradeAllowanceCharge"];

pub(super) const CHARGES: [&str; 2] = [
    "AllowanceCharge",
    "$settlement/SpecifiedTradeAllowanceCharge|SpecifiedLogisticsServiceCharge",
];
pub(super) const IS_CHARGE: [&str; 2] =
    ["ChargeIndicator", "ChargeIndicator/Indicator;ChargeIndicator"];
#[rustfmt::skip]
pub(super) const CHARGE: &[Field] = &[
    Field("reason", Text, ["AllowanceChargeReason;AllowanceChargeReasonCode", "Reason|Description;ReasonCode"]),
    Field("net", Decimal, ["Amount", "ActualAmount|AppliedAmount"]),
    Field("tax_percent", Decimal, ["TaxCategory/Percent", "CategoryTradeTax|AppliedTradeTax/$percent"]),
    Field("tax_category", Text, ["TaxCategory/ID", "CategoryTradeTax|AppliedTradeTax/CategoryCode"]),
];

pub(super) const TAXES: [&str; 2] = ["TaxTotal/TaxSubtotal", "$settlement/ApplicableTradeTax"];
#[rustfmt::skip]
pub(super) const TAX_RATE: &[Field] = &[
    Field("tax_category", Text, ["TaxCategory/ID", "CategoryCode"]),
    Field("tax_percent", Decimal, ["TaxCategory/Percent;Percent", "$percent"]),
    Field("net", Decimal, ["TaxableAmount", "BasisAmount"]),
    Field("tax", Decimal, ["TaxAmount", "CalculatedAmount"]),
    Field("exemption", Text, ["TaxCategory/TaxExemptionReason", "ExemptionReason"]),
];
