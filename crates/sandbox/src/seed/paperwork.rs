//! Documents that are not what they seem. They bring their own numbers, so that the number series
//! stand where the history left them.

use crate::business::document::{CREDIT_MEMO, INVOICE};
use crate::business::{add_days, insert};
use crate::data::{Company, values};
use crate::fault::Outcome;

pub(super) fn add(company: &mut Company) -> Outcome {
    released_drafts(company)
}

/// They show as `Open`, and the invoice as overdue, but neither is in any ledger.
fn released_drafts(company: &mut Company) -> Outcome {
    for (document, number, age, quantity) in
        [(&INVOICE, "SI0901", 75, 8), (&CREDIT_MEMO, "SC0901", 6, 1)]
    {
        let date = add_days(company.today(), -age);
        let header = values! { number: number, customerNumber: "C10080", postingDate: date };
        let header = insert(company, document.header, header)?;
        let line = values! { documentId: header.id, lineObjectNumber: "1002", quantity: quantity };
        insert(company, document.lines, line)?;
        document.release(company, &header)?;
    }
    Ok(())
}
