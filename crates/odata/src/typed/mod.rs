//! The filters that people type on one field in Business Central, such as `1000..2000|3000`.
//!
//! They have wildcards that OData lacks, so they have a tree of their own. It prints in the form
//! that Business Central reads alike in every region.

mod date;
mod parse;
#[cfg(test)]
mod tests;

use std::fmt;

use countersign_table::{Kind, Value};
use jiff::civil::Date;

pub use self::date::apply_formula;
use crate::filter::{Comparison, quote};

const MOST_CHARACTERS: usize = 4_000;
const MOST_TERMS: usize = 200;
const MOST_DEPTH: usize = 8;

/// Alternatives, in each of which every term must hold. Parentheses are multiplied out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Expression {
    kind: Kind,
    alternatives: Vec<Vec<Term>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Term {
    Compare(Comparison, Value),
    /// Both ends are included, and at least one is given.
    Range(Option<Value>, Option<Value>),
    Like {
        /// `*` is any run of characters, and `?` is one.
        pattern: String,
        any_case: bool,
        negated: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TypedError {
    #[error(
        "The filter cannot be read {0}. Write it like 1000..2000|3000, <>0&<100 or @*desk*, with \
         single quotes around text that holds any of & | ( ) < > ="
    )]
    Syntax(String),
    #[error(
        "The filter is too large: the limits are {MOST_CHARACTERS} characters, {MOST_TERMS} \
         conditions and {MOST_DEPTH} levels of parentheses."
    )]
    TooLarge,
    #[error("`{0}` is a different date in different regions. Write it like 2027-01-31.")]
    AmbiguousDate(String),
    #[error(
        "`{0}` is not a date. Write one like 2027-01-31, t for today, or a formula such as -30D, \
         CM (this month's last day) or -CY (this year's first)."
    )]
    Date(String),
    #[error("`{0}` stands for something that only Business Central knows. Write the value.")]
    Token(String),
    #[error("The range {0} ends before it starts.")]
    Backwards(String),
    #[error(transparent)]
    Value(#[from] countersign_table::ParseError),
}

/// One value, in which no character is an operator. A date may be a formula, counted from `today`.
pub fn value(kind: Kind, text: &str, today: Date) -> Result<Value, TypedError> {
    Ok(match (kind, text.trim().to_lowercase().as_str()) {
        (Kind::Text, _) => text.into(),
        (Kind::Date, _) => date::read(text.trim(), today)?.into(),
        (Kind::Boolean, "yes" | "1" | "true") => true.into(),
        (Kind::Boolean, "no" | "0" | "false") => false.into(),
        _ => Value::parse(kind, text.trim())?,
    })
}

impl Expression {
    pub fn parse(kind: Kind, text: &str, today: Date) -> Result<Self, TypedError> {
        parse::alternatives(kind, text, today).map(|alternatives| Self { kind, alternatives })
    }

    /// [`Value::Null`] counts as blank, since Business Central has no nulls.
    pub fn matches(&self, value: &Value) -> bool {
        let blank = self.kind.blank();
        let value = if *value == Value::Null { &blank } else { value };
        self.alternatives.iter().any(|terms| terms.iter().all(|term| term.holds(value)))
    }

    /// The first and last value, if it is one range or one value. An open end is `None`.
    pub fn range(&self) -> Option<(Option<&Value>, Option<&Value>)> {
        let [terms] = &self.alternatives[..] else { return None };
        match &terms[..] {
            [Term::Range(first, last)] => Some((first.as_ref(), last.as_ref())),
            [Term::Compare(Comparison::Eq, only)] => Some((Some(only), Some(only))),
            _ => None,
        }
    }
}

impl Term {
    fn holds(&self, value: &Value) -> bool {
        let is = |how: Comparison, other| value.compare(other).is_some_and(|it| how.holds(it));
        match self {
            Self::Compare(how, other) => is(*how, other),
            Self::Range(first, last) => {
                first.iter().all(|it| is(Comparison::Ge, it))
                    && last.iter().all(|it| is(Comparison::Le, it))
            }
            Self::Like { pattern, any_case, negated } => {
                let letters = |text: &str| -> Vec<char> {
                    match any_case {
                        true => text.chars().flat_map(char::to_lowercase).collect(),
                        false => text.chars().collect(),
                    }
                };
                fits(&letters(&value.to_string()), &letters(pattern)) != *negated
            }
        }
    }
}

/// The piece before the first `*` starts the text, the last ends it, and the rest lie between.
fn fits(text: &[char], pattern: &[char]) -> bool {
    let same = |text: &[char], piece: &[char]| {
        text.len() == piece.len() && text.iter().zip(piece).all(|(a, b)| a == b || *b == '?')
    };
    let pieces: Vec<&[char]> = pattern.split(|it| *it == '*').collect();
    let [first, middle @ .., last] = &pieces[..] else { return same(text, pattern) };
    let Some(inner) = text.len().checked_sub(first.len() + last.len()) else { return false };
    let (start, rest) = text.split_at(first.len());
    let (inner, end) = rest.split_at(inner);
    let between = middle.iter().filter(|piece| !piece.is_empty()).try_fold(inner, |rest, piece| {
        let at = rest.windows(piece.len()).position(|window| same(window, piece))?;
        Some(&rest[at + piece.len()..])
    });
    same(start, first) && same(end, last) && between.is_some()
}

const SIGNS: [(&str, Comparison); 6] = [
    ("<>", Comparison::Ne),
    ("<=", Comparison::Le),
    (">=", Comparison::Ge),
    ("<", Comparison::Lt),
    (">", Comparison::Gt),
    ("=", Comparison::Eq),
];

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = |terms: &Vec<Term>| terms.iter().map(Term::print).collect::<Vec<_>>().join("&");
        f.write_str(&self.alternatives.iter().map(all).collect::<Vec<_>>().join("|"))
    }
}

impl Term {
    fn print(&self) -> String {
        match self {
            Self::Compare(Comparison::Eq, value) => literal(value),
            Self::Compare(how, value) => {
                let signs = SIGNS.iter().filter(|(_, it)| it == how).map(|(sign, _)| *sign);
                signs.collect::<String>() + &literal(value)
            }
            Self::Range(first, last) => {
                [first, last].map(|end| end.as_ref().map(literal).unwrap_or_default()).join("..")
            }
            Self::Like { pattern, any_case, negated } => {
                let (not, at) =
                    (if *negated { "<>" } else { "" }, if *any_case { "@" } else { "" });
                format!("{not}{}", literal(&format!("{at}{pattern}").into()))
            }
        }
    }
}

fn literal(value: &Value) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "-_/*?@".contains(it);
    match value {
        blank if blank.is_blank() => "''".to_owned(),
        Value::Boolean(value) => u8::from(*value).to_string(),
        Value::Text(text) if !text.chars().all(is_plain) => quote(text),
        other => other.to_string(),
    }
}
