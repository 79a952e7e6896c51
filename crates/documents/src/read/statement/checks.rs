//! What does not agree between the statements of a file, or within an entry.

use std::collections::{HashMap, HashSet};

use super::{Entry, Statement};
use crate::read::tabulate::sum;

/// Each statement of an account comes once, and opens where the one before it closed.
pub(super) fn of_sequence(statements: &[Statement]) -> Vec<String> {
    let mut in_order = Vec::from_iter(statements);
    in_order.sort_by_key(|it| [&it.closing, &it.opening].map(|it| it.as_ref().map(|it| it.date)));
    let mut seen = HashSet::new();
    let mut closings = HashMap::new();
    let mut warnings = Vec::new();
    for statement in in_order {
        let Statement { account, currency, opening, closing, entries, .. } = statement;
        let title = statement.title();
        if !seen.insert((account, opening, closing, entries)) {
            warnings.extend((!entries.is_empty()).then(|| {
                format!(
                    "Warning: {title} is in the file twice, and so are its entries in the table."
                )
            }));
            continue;
        }
        let before = closings.insert((account, currency), closing).and_then(Option::as_ref);
        if let Some((closed, opened)) = before.zip(opening.as_ref())
            && closed.amount != opened.amount
        {
            warnings.push(format!(
                "Warning: {title} opens at {}, but the one before it closed at {}. A statement may be missing.",
                opened.amount, closed.amount
            ));
        }
    }
    warnings
}

pub(super) fn of_payments(statements: &[Statement]) -> Vec<String> {
    let warning = |(entry, line): (&Entry, usize)| {
        let amounts = entry.payments.iter().map(|it| it.amount).collect::<Option<Vec<_>>>()?;
        let (parts, whole) = (sum(amounts).ok()?, entry.payment.amount?);
        (!entry.payments.is_empty() && parts != whole).then(|| {
            format!(
                "Warning: the payments of line {line} come to {parts}, but its entry books {whole}."
            )
        })
    };
    statements.iter().flat_map(|it| &it.entries).zip(1..).filter_map(warning).collect()
}
