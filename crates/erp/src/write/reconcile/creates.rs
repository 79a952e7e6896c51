//! Evidence on creates: a record that has their values, and was not there before.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use countersign_odata::Record;

use super::WriteEvidence::{Done, Likely, NotDone, NotFound, Unclear};
use super::{Finding, Inquiry};

/// The new records that could be one row's.
enum Share<'a> {
    Nothing,
    One(&'a Record),
    /// More than the call sent, so that someone else has made some.
    Several(Vec<&'a Record>),
}

pub(super) fn weigh(inquiries: &[Inquiry<'_>]) -> Vec<Finding> {
    let shares = share_out(inquiries);
    // One new record with a row's values may be someone else's. Most of a batch at once is not.
    let found = shares.iter().filter(|share| matches!(share, Share::One(_))).count();
    let is_corroborated = found > 1 && found * 2 >= inquiries.len();
    let finding = |(inquiry, share): (&Inquiry<'_>, Share<'_>)| {
        let is_unique = !inquiry.intent.plan.unique_values.is_empty();
        let would_stay = inquiry.trace.tool.object.standard().is_some_and(|it| it.keeps_records());
        match share {
            Share::Nothing if is_unique && would_stay => NotDone.into(),
            Share::Nothing => NotFound.into(),
            // Nothing says whether these were there before.
            _ if !is_unique && inquiry.intent.lookalikes.is_none() => Unclear.into(),
            Share::One(record) => {
                let is_proven = (is_unique || is_corroborated) && !inquiry.has_rival;
                inquiry.found(if is_proven { Done } else { Likely }, Some(record), None)
            }
            Share::Several(records) => Finding { records: inquiry.table(records), ..Likely.into() },
        }
    };
    inquiries.iter().zip(shares).map(finding).collect()
}

/// Gives no record to two rows. Equal rows take theirs in order, as BC would have made them.
fn share_out<'a>(inquiries: &'a [Inquiry<'_>]) -> Vec<Share<'a>> {
    let likeness = |inquiry: &'a Inquiry<'_>| {
        let plan = &inquiry.intent.plan;
        (&plan.target, plan.draft.values.as_slice())
    };
    let mut waiting = HashMap::<_, usize>::new();
    for inquiry in inquiries {
        *waiting.entry(likeness(inquiry)).or_default() += 1;
    }
    // A row with fewer values would also pass for the record of one with more, so it chooses later.
    let mut order = Vec::from_iter(inquiries.iter().enumerate());
    order.sort_by_key(|(_, inquiry)| Reverse(inquiry.intent.plan.draft.values.len()));

    let mut shares = Vec::from_iter(inquiries.iter().map(|_| Share::Nothing));
    let mut taken = HashSet::new();
    for (row, inquiry) in order {
        let trace = &inquiry.trace;
        let free = trace.candidates.iter().filter(|it| !taken.contains(&trace.key_of(it)));
        let free = Vec::from_iter(free);
        let equal_rows = waiting.entry(likeness(inquiry)).or_default();
        if free.len() > *equal_rows {
            shares[row] = Share::Several(free);
        } else if let Some(record) = free.first() {
            *equal_rows -= 1;
            taken.insert(trace.key_of(record));
            shares[row] = Share::One(record);
        }
    }
    shares
}
