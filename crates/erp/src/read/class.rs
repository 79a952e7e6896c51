//! How the requests of a read queue, as far as its permit shows how much it asks for.

use countersign_odata::Filter;
use countersign_odata::filter::{Comparison, Operand};
use countersign_policy::{Scan, Under};

use crate::connection::Class;

/// A request for more rows than this would hold the place that is kept from scans for too long.
const FEW_ROWS: usize = 1_000;

/// What a model or a person looks up always has a limit, so a selection without one is the gate's.
pub fn of_selection(scan: &Scan) -> Class {
    if scan.limit.is_none() { Class::Write } else { Class::Lookup }
}

/// Of the first request of a read of `class`. `top` is the most rows that BC is asked for.
pub fn of_first(class: Class, scan: &Scan, top: Option<usize>) -> Class {
    let is_small = top.is_some_and(|top| top <= FEW_ROWS) || is_about_one_record(scan);
    if is_small { class } else { of_further(class) }
}

/// A lookup that goes on has turned out to be a scan. A write waits for all of its reads.
pub fn of_further(class: Class) -> Class {
    match class {
        Class::Write => Class::Write,
        Class::Lookup | Class::Scan => Class::Scan,
    }
}

fn is_about_one_record(scan: &Scan) -> bool {
    let is_given = |field: &usize| {
        scan.filter.conjuncts().iter().any(|condition| {
            matches!(
                condition,
                Filter::Compare(Operand::Field(at), Comparison::Eq, Operand::Literal(_)) if at == field
            )
        })
    };
    let key = &scan.object.set.key;
    matches!(scan.under, Some(Under::Record(_)))
        || scan.object.number_field().as_ref().is_some_and(is_given)
        || !key.is_empty() && key.iter().all(is_given)
}
