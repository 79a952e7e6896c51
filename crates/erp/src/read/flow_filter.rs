//! FlowFilters, such as a trial balance's `dateFilter`. They select no rows: they say what BC
//! computes a row's amounts from. So only BC can apply one, and no row shows that it did.

use countersign_books::conventions;
use countersign_odata::Filter;
use countersign_policy::{Address, Object, Scan};

use crate::Cause;

/// `$metadata` does not mark them, so they are known by BC's conventions for their names.
pub fn is_one(object: &Object, position: usize) -> bool {
    let name = &object.fields()[position].name;
    match object.address {
        Address::Api { .. } => conventions::is_api_flow_filter(name),
        Address::WebService => conventions::is_web_service_flow_filter(name),
        _ => false,
    }
}

fn names_one(object: &Object, condition: &Filter) -> bool {
    condition.fields().iter().any(|at| is_one(object, *at))
}

/// The conditions of `filter` that select rows.
pub fn without(object: &Object, filter: &Filter) -> Filter {
    Filter::all(filter.conjuncts().iter().filter(|it| !names_one(object, it)).cloned())
}

/// Refuses a scan that has a condition on a FlowFilter which one of its requests would lack.
pub fn require_sent(scan: &Scan, sent: &[Filter]) -> Result<(), Cause> {
    let mut conditions = scan.filter.conjuncts().iter().filter(|it| names_one(&scan.object, it));
    if conditions.all(|condition| sent.iter().all(|part| part.conjuncts().contains(condition))) {
        return Ok(());
    }
    Err(Cause::Impossible(
        "A FlowFilter, such as a date filter, sets what Business Central adds up. Compare it only \
         with a value, and join it to other conditions only by `and`."
            .to_owned(),
    ))
}
