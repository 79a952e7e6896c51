//! Prints a filter from its tree, so that nobody's text reaches a URL as it was typed.

use countersign_table::Value;

use super::{Filter, Operand};
use crate::Field;

pub(crate) fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

impl Filter {
    /// OData text, not yet percent-encoded, with enum members as the wire spells them.
    pub fn print(&self, fields: &[Field]) -> String {
        let list = |parts: &[Self], separator| {
            let part = |part: &Self| match part {
                Self::And(_) | Self::Or(_) => format!("({})", part.print(fields)),
                _ => part.print(fields),
            };
            parts.iter().map(part).collect::<Vec<_>>().join(separator)
        };
        match self {
            Self::And(parts) if parts.is_empty() => "true".to_owned(),
            Self::Or(parts) if parts.is_empty() => "false".to_owned(),
            Self::And(parts) => list(parts, " and "),
            Self::Or(parts) => list(parts, " or "),
            Self::Not(inner) => format!("not ({})", inner.print(fields)),
            Self::Compare(Operand::Field(at), how, Operand::Literal(value)) => {
                let field = &fields[*at];
                format!("{} {} {}", field.name, how.keyword(), field.literal(value))
            }
            Self::Compare(left, how, right) => {
                format!("{} {} {}", left.print(fields), how.keyword(), right.print(fields))
            }
            Self::Text(test, subject, part) => {
                format!("{}({},{})", test.keyword(), subject.print(fields), part.print(fields))
            }
        }
    }
}

impl Operand {
    fn print(&self, fields: &[Field]) -> String {
        match self {
            Self::Field(at) => fields[*at].name.clone(),
            Self::Literal(Value::Text(text)) => quote(text),
            Self::Literal(value) => value.to_string(),
            Self::Call(function, inner) => {
                format!("{}({})", function.keyword(), inner.print(fields))
            }
            Self::Arithmetic(left, operation, right) => {
                format!("({} {} {})", left.print(fields), operation.keyword(), right.print(fields))
            }
        }
    }
}
