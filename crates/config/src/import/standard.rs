//! The standard sets, as the imports need them.

pub(super) use countersign_books::{AMBIGUOUS_PUBLISHER, ObjectId as Object, SETS, StandardSet};

use crate::Rights;

/// Reads the letters in which the table of standard sets gives rights.
pub(super) fn rights(letters: &str) -> Rights {
    letters.chars().filter_map(Rights::from_letter).fold(Rights::NONE, Rights::union)
}
