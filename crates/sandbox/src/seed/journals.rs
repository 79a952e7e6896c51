//! The batches and the set-up that make journals behave as a real company's do.

use super::paperwork::has_vat;
use crate::business::{existing, insert};
use crate::data::{Company, values};
use crate::fault::Outcome;
use crate::schema::finance::{ACCOUNTS, JOURNALS, PAYMENT_JOURNALS, PAYMENTS};
use crate::schema::master::BANK_ACCOUNTS;
use crate::schema::payments::VENDOR_PAYMENT_JOURNALS;

/// Accounts with a VAT set-up, in the company that has VAT.
const WITH_VAT: [&str; 6] = ["4900", "6100", "6300", "6400", "6600", "6850"];

pub(super) fn set_up(company: &mut Company) -> Outcome {
    let sterling = values! {
        number: "STERLING", displayName: "Sterling", bankAccountNumber: "000-1021",
        currencyCode: "GBP", ledgerAccount: "1020",
    };
    insert(company, &BANK_ACCOUNTS, sterling)?;
    for (set, code, name, bank) in [
        (&JOURNALS, "BANK", "Bank entries", "CHECKING"),
        (&PAYMENT_JOURNALS, "BANK", "Receipts on the checking account", "CHECKING"),
        (&PAYMENT_JOURNALS, "STERLING", "Receipts in pounds", "STERLING"),
        (&VENDOR_PAYMENT_JOURNALS, "GENERAL", "Vendor payments", "CHECKING"),
    ] {
        let batch = insert(company, set, values! { code: code, displayName: name })?;
        company
            .put(batch.with(
                values! { balanceAccountType: "Bank Account", balancingAccountNumber: bank },
            ));
    }
    let accruals = values! {
        code: "ACCRUALS", displayName: "Accruals, without VAT", templateDisplayName: "PERIODIC",
        withoutVat: true,
    };
    insert(company, &JOURNALS, accruals)?;
    let by_hand = values! {
        journalDisplayName: "BANK", customerNumber: "C10010", amount: -250,
        description: "On account, entered by hand", withoutAppliesToType: true,
    };
    insert(company, &PAYMENTS, by_hand)?;
    if has_vat(company) {
        for number in WITH_VAT {
            company
                .put(existing(company, &ACCOUNTS, number)?.with(values! { vatGroup: "TAXABLE" }));
        }
    }
    Ok(())
}
