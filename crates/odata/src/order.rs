//! `$orderby`.

use std::cmp::Ordering;

use countersign_table::Value;

use crate::filter::{FilterError, Scope};
use crate::metadata::Field;

/// Field positions to sort by, each with whether it descends. Empty leaves BC's own order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Order(pub Vec<(usize, bool)>);

impl Order {
    pub fn parse(text: &str, scope: Scope<'_>) -> Result<Self, FilterError> {
        let term = |term: &str| {
            let words: Vec<&str> = term.split_whitespace().collect();
            let (field, descending) = match words[..] {
                [field] => (field, false),
                [field, way] if way.eq_ignore_ascii_case("asc") => (field, false),
                [field, way] if way.eq_ignore_ascii_case("desc") => (field, true),
                _ => return Err(FilterError::Order(term.trim().to_owned())),
            };
            Ok((scope.position(field)?, descending))
        };
        text.split(',').map(term).collect::<Result<_, _>>().map(Self)
    }

    pub fn print(&self, fields: &[Field]) -> String {
        let terms = self.0.iter().map(|&(position, descending)| {
            format!("{}{}", fields[position].name, if descending { " desc" } else { "" })
        });
        terms.collect::<Vec<_>>().join(",")
    }

    /// Enums sort by member order and text without regard to case, as BC's lists do.
    pub fn compare(&self, fields: &[Field], a: &[Value], b: &[Value]) -> Ordering {
        let term = |&(position, descending): &(usize, bool)| {
            let (field, a, b) = (&fields[position], &a[position], &b[position]);
            let ordering = match (a, b) {
                _ if field.choices.is_some() => field.ordinal(a).cmp(&field.ordinal(b)),
                (Value::Text(a), Value::Text(b)) => folded(a).cmp(folded(b)),
                // What is unknown comes first: a sort needs every pair to have an order.
                _ => a.compare(b).unwrap_or_else(|| a.kind().is_some().cmp(&b.kind().is_some())),
            };
            if descending { ordering.reverse() } else { ordering }
        };
        self.0.iter().map(term).find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
    }
}

fn folded(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase)
}
