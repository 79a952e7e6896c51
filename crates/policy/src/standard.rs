//! What the table of standard sets says about an object, which holds only on Microsoft's API v2.0.

use countersign_books::{conventions, documents};

use countersign_books::StandardSet;
use countersign_journal::Operation;

use crate::Object;

/// Whether BC fills the field itself and refuses a value for it.
pub(crate) fn is_derived(object: &Object, field: &str) -> bool {
    object.is_standard() && conventions::is_derived(&object.set, field)
        || object.standard().is_some_and(|set| documents::is_read_only(set, field))
}

/// The set that an action inserts a record into.
pub(crate) fn made_by(object: &Object, action: &str) -> Option<&'static str> {
    object.standard()?.made_by(action)
}

/// The same by the object's name alone.
pub(crate) fn made_from(object: &str, operation: &Operation) -> Option<&'static str> {
    let Operation::Action(action) = operation else { return None };
    StandardSet::named(object)?.made_by(action)
}
