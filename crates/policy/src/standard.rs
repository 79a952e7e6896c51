//! What the table of standard sets says about an object, which holds only on Microsoft's API v2.0.

use countersign_books::{Role, conventions, documents};
use countersign_odata::Filter;

use crate::Object;

/// The aging sets are reports: their amounts are in local currency, and they end in a total.
pub fn is_aging(object: &Object) -> bool {
    object.standard().is_some_and(|set| set.is_aging)
}

/// Leaves out a set's row of totals, which would double any sum over it.
pub(crate) fn without_total(object: &Object) -> Option<Filter> {
    let party = object.find(Role::AgedParty).filter(|_| is_aging(object))?;
    Some(Filter::Not(Box::new(Filter::equals(party, "".into()))))
}

/// Whether BC fills the field itself and refuses a value for it.
pub(crate) fn is_derived(object: &Object, field: &str) -> bool {
    object.is_standard() && conventions::is_derived(&object.set, field)
        || object.standard().is_some_and(|set| documents::is_read_only(set, field))
}

/// The set that an action inserts a record into.
pub(crate) fn made_by(object: &Object, action: &str) -> Option<&'static str> {
    object.standard()?.made_by(action)
}
