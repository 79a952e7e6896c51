//! The part of a filter that Business Central can evaluate: one condition per field, joined by
//! `and`, where a condition compares that field with literals.

use std::collections::HashMap;

use countersign_table::{Kind, Value};

use super::{Comparison, Filter, Operand};
use crate::Field;

/// Symbols of BC's own filter syntax. `*` stays live inside a literal, and the rest may.
const NATIVE_SYMBOLS: &[char] = &['*', '?', '@', '|', '&', '(', ')', '<', '>', '=', '%', '\''];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Native {
    /// Selects every row that the whole filter selects, and perhaps more.
    pub filter: Filter,
    /// It selects no more, so BC may also apply `$top`.
    pub complete: bool,
}

impl Filter {
    pub fn native(&self, fields: &[Field]) -> Native {
        let positive = self.without_not(false);
        let mut kept: Vec<Self> = Vec::new();
        let mut complete = true;
        // By field, whether its first condition is an `or`.
        let mut conditions = HashMap::new();
        for part in positive.conjuncts() {
            let (named, is_or) = (part.fields(), matches!(part, Self::Or(_)));
            let native = match part {
                Self::Or(tests) => {
                    named.len() == 1 && tests.iter().all(|test| test.is_native(fields))
                }
                test => test.is_native(fields),
            };
            // BC has no parentheses across one field's conditions to rely on, so an `or` goes
            // only where it is that field's sole condition.
            let collides = conditions.get(&named).is_some_and(|was_or| *was_or || is_or);
            if native && !collides {
                conditions.insert(named, is_or);
                complete &= !part.has_native_symbol(fields);
                kept.push(part.clone());
            } else {
                complete = false;
            }
        }
        Native { filter: Self::all(kept), complete }
    }

    /// Moves every `not` inward until it turns a comparison around or rests on a text test.
    fn without_not(&self, negated: bool) -> Self {
        let each =
            |parts: &[Self]| parts.iter().map(|it| it.without_not(negated)).collect::<Vec<_>>();
        match (self, negated) {
            (Self::Not(inner), _) => inner.without_not(!negated),
            (Self::And(parts), false) | (Self::Or(parts), true) => Self::all(each(parts)),
            (Self::Or(parts), false) | (Self::And(parts), true) => Self::any(each(parts)),
            (Self::Compare(left, how, right), true) => {
                Self::Compare(left.clone(), how.opposite(), right.clone())
            }
            (Self::Text(..), true) => Self::Not(Box::new(self.clone())),
            (_, false) => self.clone(),
        }
    }

    /// Whether BC may read a literal in it as a pattern, and so select more than it says.
    fn has_native_symbol(&self, fields: &[Field]) -> bool {
        match self {
            Self::Or(tests) => tests.iter().any(|test| test.has_native_symbol(fields)),
            Self::Compare(Operand::Field(at), _, Operand::Literal(Value::Text(text))) => {
                fields[*at].choices.is_none() && !plain(text)
            }
            _ => false,
        }
    }

    fn is_native(&self, fields: &[Field]) -> bool {
        match self {
            Self::Compare(Operand::Field(at), how, Operand::Literal(value)) => match value {
                _ if fields[*at].choices.is_some() => true,
                // A wildcard only widens `eq`, and rows are checked again.
                Value::Text(_) if *how == Comparison::Eq => true,
                Value::Text(text) if *how == Comparison::Ne => plain(text),
                // The database's collation agrees with code points on digits, not on letters.
                Value::Text(text) => !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit()),
                Value::Guid(_) => how.is_equality(),
                Value::Decimal(_) => fields[*at].kind == Kind::Decimal,
                _ => true,
            },
            Self::Text(_, Operand::Field(at), Operand::Literal(Value::Text(text))) => {
                fields[*at].choices.is_none() && !text.is_empty() && plain(text)
            }
            _ => false,
        }
    }
}

fn plain(text: &str) -> bool {
    !text.contains(NATIVE_SYMBOLS) && !text.contains("..")
}

impl Comparison {
    fn opposite(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
        }
    }
}
