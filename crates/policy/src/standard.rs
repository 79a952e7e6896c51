//! What Business Central's names mean, where `$metadata` does not say.

use countersign_odata::{Field, Filter};
use countersign_table::Value;

use crate::object::plain;
use crate::{Address, Object};

pub(crate) const DISCOUNT_PERCENT: &[&str] = &["discountpercent", "linediscountpercent"];
pub(crate) const DISCOUNT_AMOUNT: &[&str] = &["discountamount", "linediscountamount"];

/// The aging sets are reports: their amounts are in local currency, and they end in a total.
pub fn is_aging(object: &Object) -> bool {
    object.is("agedAccountsReceivables") || object.is("agedAccountsPayables")
}

/// Leaves out a set's row of totals, which would double any sum over it.
pub(crate) fn without_total(object: &Object) -> Option<Filter> {
    let party = object.find(&["customernumber", "vendornumber"]).filter(|_| is_aging(object))?;
    Some(Filter::Not(Box::new(Filter::equals(party, "".into()))))
}

/// Traps of a standard set, in words for the model.
pub fn usage_notes(object: &Object) -> Option<&'static str> {
    if !object.is_standard() {
        return None;
    }
    Some(match object.set.name.as_str() {
        "customers" => {
            "creditLimit 0 means no limit. creditLimit is in local currency, balanceDue in the \
             customer's."
        }
        "items" => "Changing inventory posts a stock adjustment.",
        "purchaseInvoices" => {
            "Holds drafts, posted and canceled documents: filter on status, where Open is not fully \
             paid. There is no remaining amount. Amounts are in currencyCode."
        }
        "salesInvoices" | "salesCreditMemos" | "purchaseCreditMemos" => {
            "Holds drafts, posted and canceled documents: filter on status. Amounts are in \
             currencyCode."
        }
        "salesQuotes" | "salesOrders" | "purchaseOrders" => "Amounts are in currencyCode.",
        "journals" => "post posts the whole batch, with lines that journalLines may not show.",
        "journalLines" => "A positive amount debits, a negative one credits. Lines are not posted.",
        "customerPayments" => "A receipt is negative. Lines are not posted.",
        "agedAccountsReceivables" | "agedAccountsPayables" => {
            "Amounts are in local currency, whatever currencyCode says. Periods 1 to 3 are overdue."
        }
        "accounts" => "netChange is the balance to date, debits positive.",
        "trialBalances" => "Amounts are formatted text.",
        _ => return None,
    })
}

/// Whether BC works the field out and refuses a value for it.
pub(crate) fn is_derived(object: &Object, field: &str) -> bool {
    let is_document = || object.set.position("totalAmountIncludingTax").is_some();
    object.is_standard()
        && match field {
            "id" => object.set.name != "dimensionSetLines",
            "number" | "status" => is_document(),
            "lastModifiedDateTime" | "balanceDue" | "balance" | "remainingAmount" => true,
            "totalAmountExcludingTax" | "totalAmountIncludingTax" | "totalTaxAmount" => true,
            "amountExcludingTax" | "amountIncludingTax" | "taxPercent" => true,
            "netAmount" | "netTaxAmount" | "netAmountIncludingTax" => true,
            // It names the batch, so a value could put a line into another journal.
            "journalDisplayName" => true,
            _ => false,
        }
}

/// The date that BC would fill with the day of sending, which may be long after the card's.
pub(crate) fn date_field(object: &Object) -> Option<&'static str> {
    let field = match object.set.name.as_str() {
        "journalLines" | "customerPayments" | "vendorPayments" => "postingDate",
        "salesQuotes" => "documentDate",
        "salesOrders" | "purchaseOrders" => "orderDate",
        "salesInvoices" | "purchaseInvoices" => "invoiceDate",
        "salesCreditMemos" | "purchaseCreditMemos" => "creditMemoDate",
        _ => return None,
    };
    object.is_standard().then_some(field)
}

/// The set that an action inserts a record into.
pub(crate) fn made_by(object: &Object, action: &str) -> Option<&'static str> {
    let made = match (object.set.name.as_str(), action) {
        (_, "makeOrder") => "salesOrders",
        (_, "makeInvoice" | "shipAndInvoice") => "salesInvoices",
        (_, "receiveAndInvoice") => "purchaseInvoices",
        ("salesInvoices", "makeCorrectiveCreditMemo" | "cancel" | "cancelAndSend") => {
            "salesCreditMemos"
        }
        ("salesCreditMemos", "cancel" | "cancelAndSend") => "salesInvoices",
        _ => return None,
    };
    object.is_standard().then_some(made)
}

/// For each field, the others that say the same, as `customerId` does for `customerNumber`.
pub(crate) fn twins(fields: &[Field]) -> Vec<Vec<usize>> {
    let stems: Vec<Option<&str>> = fields.iter().map(|field| referent(&field.name)).collect();
    let names_line_object = |a: usize, b: usize| {
        fields[a].name == "lineObjectNumber" && matches!(&*fields[b].name, "itemId" | "accountId")
    };
    let are_twins = |a: usize, b: usize| {
        a != b && stems[a] == stems[b] || names_line_object(a, b) || names_line_object(b, a)
    };
    let twins_of = |at: usize| match stems[at] {
        Some(_) => (0..fields.len()).filter(|other| are_twins(at, *other)).collect(),
        None => Vec::new(),
    };
    (0..fields.len()).map(twins_of).collect()
}

/// What a field refers to, going by its name: `customer` for `customerNumber`.
fn referent(name: &str) -> Option<&str> {
    let stem = ["Id", "Number", "Code", "DisplayName"].iter().find_map(|it| name.strip_suffix(it));
    // A journal line's `documentNumber` is no reference, whatever `documentId` sits beside it.
    stem.filter(|stem| !stem.is_empty() && *stem != "document")
}

/// Whether this is the companion's codeunit, under whatever name it was published. It reaches
/// every table and report, past the rules of their tools.
pub(crate) fn is_companion(object: &Object) -> bool {
    let has = |procedure: &str| object.set.actions.iter().any(|action| action.name == procedure);
    object.address == Address::Codeunit
        && (object.set.name.eq_ignore_ascii_case("Countersign")
            || ["DescribeTable", "ReadTable", "ListObjects"].into_iter().all(has))
}

/// Whether a change of this field could redirect a payment.
pub(crate) fn is_bank_detail(object: &Object, field: &str) -> bool {
    let says = |name: &str, words: &[&str]| {
        let name: String = plain(name).collect();
        words.iter().any(|word| name.contains(word))
    };
    let words = ["iban", "swift", "bankaccount", "bankbranch", "bankcode", "transitno", "routing"];
    says(field, &words) || says(&object.set.name, &["bankaccount"])
}

/// Whether the record is a posted document, on an API page, a published page or in its table.
pub(crate) fn is_posted(object: &Object, record: &[Value]) -> bool {
    const TABLES: [&str; 6] = [
        "salesinvoiceheader",
        "salescrmemoheader",
        "salesshipmentheader",
        "purchinvheader",
        "purchcrmemohdr",
        "purchrcptheader",
    ];
    let name: String = plain(&object.set.name).collect();
    let holds_posted = name.ends_with("invoices") || name.ends_with("creditmemos");
    let status = object.get(record, "status").as_text().unwrap_or_default();
    holds_posted && ["Open", "Paid", "Canceled", "Corrective"].contains(&status)
        || name.starts_with("posted")
        || TABLES.contains(&&*name)
}
