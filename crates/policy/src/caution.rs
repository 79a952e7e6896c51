//! What to tell of a write if its stored record turns out a certain way.

use countersign_journal::Values;
use countersign_table::{Kind, Value, Worded};

/// For what Business Central decides by set-up that the API does not show.
#[derive(Debug, Clone)]
pub struct Caution {
    pub(crate) field: &'static str,
    pub(crate) kind: Kind,
    pub(crate) sign: Sign,
    pub(crate) note: Worded,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Sign {
    Blank,
    Filled,
    Above(i64),
}

impl Caution {
    /// Its note, if the record as it was stored shows the sign.
    pub fn note_on(self, stored: &Values) -> Option<Worded> {
        let value = Value::parse(self.kind, stored.get(self.field)?).ok()?;
        let shows = match self.sign {
            Sign::Blank => value.is_blank(),
            Sign::Filled => !value.is_blank(),
            Sign::Above(most) => matches!(value, Value::Integer(number) if number > most),
        };
        shows.then_some(self.note)
    }
}
