//! From typed text to terms.

use std::cmp::Ordering;

use countersign_table::{Kind, Value};
use jiff::civil::Date;

use super::{MOST_CHARACTERS, MOST_DEPTH, MOST_TERMS, SIGNS, Term, TypedError};
use crate::filter::Comparison;

type Alternatives = Vec<Vec<Term>>;

pub fn alternatives(kind: Kind, text: &str, today: Date) -> Result<Alternatives, TypedError> {
    if text.chars().count() > MOST_CHARACTERS {
        return Err(TypedError::TooLarge);
    }
    let mut parser = Parser { rest: text, kind, today };
    let alternatives = parser.any(0)?;
    if parser.rest.trim().is_empty() { Ok(alternatives) } else { Err(parser.stuck()) }
}

struct Parser<'a> {
    rest: &'a str,
    kind: Kind,
    today: Date,
}

fn bounded(alternatives: impl Iterator<Item = Vec<Term>>) -> Result<Alternatives, TypedError> {
    let mut count = 0;
    let admit = |terms: Vec<Term>| {
        count += terms.len();
        if count > MOST_TERMS { Err(TypedError::TooLarge) } else { Ok(terms) }
    };
    alternatives.map(admit).collect()
}

impl Parser<'_> {
    fn takes(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn stuck(&self) -> TypedError {
        TypedError::Syntax(match self.rest.trim() {
            "" => "at its end".to_owned(),
            rest => format!("from `{rest:.40}`"),
        })
    }

    fn any(&mut self, depth: usize) -> Result<Alternatives, TypedError> {
        let mut any = self.all(depth)?;
        while self.takes("|") {
            any = bounded(any.into_iter().chain(self.all(depth)?))?;
        }
        Ok(any)
    }

    fn all(&mut self, depth: usize) -> Result<Alternatives, TypedError> {
        let mut all = self.group(depth)?;
        while self.takes("&") {
            let next = self.group(depth)?;
            all = bounded(all.iter().flat_map(|a| next.iter().map(|b| [&a[..], b].concat())))?;
        }
        Ok(all)
    }

    fn group(&mut self, depth: usize) -> Result<Alternatives, TypedError> {
        if !self.takes("(") {
            return Ok(vec![vec![self.term()?]]);
        }
        if depth == MOST_DEPTH {
            return Err(TypedError::TooLarge);
        }
        let inner = self.any(depth + 1)?;
        if self.takes(")") { Ok(inner) } else { Err(self.stuck()) }
    }

    fn term(&mut self) -> Result<Term, TypedError> {
        let sign = SIGNS.into_iter().find(|(sign, _)| self.takes(sign)).map(|(_, how)| how);
        let first = self.word()?;
        if sign.is_none() && self.takes("..") {
            let last = self.word()?;
            return self.range(first, last);
        }
        let (word, how) = (first.ok_or_else(|| self.stuck())?, sign.unwrap_or(Comparison::Eq));
        if !(self.is_pattern(&word) && how.is_equality()) {
            return Ok(Term::Compare(how, self.value(&word)?));
        }
        Ok(Term::Like {
            pattern: word.strip_prefix('@').unwrap_or(&word).to_owned(),
            any_case: word.starts_with('@'),
            negated: how == Comparison::Ne,
        })
    }

    fn range(&self, first: Option<String>, last: Option<String>) -> Result<Term, TypedError> {
        let end = |word: Option<String>| word.map(|word| self.value(&word)).transpose();
        match (end(first)?, end(last)?) {
            (None, None) => Err(self.stuck()),
            (Some(first), Some(last)) if first.compare(&last) == Some(Ordering::Greater) => {
                Err(TypedError::Backwards(format!("{first}..{last}")))
            }
            (first, last) => Ok(Term::Range(first, last)),
        }
    }

    /// Quotes do not take the meaning from these characters.
    fn is_pattern(&self, word: &str) -> bool {
        self.kind == Kind::Text && (word.starts_with('@') || word.contains(['*', '?']))
    }

    fn value(&self, word: &str) -> Result<Value, TypedError> {
        match word {
            "" => Ok(self.kind.blank()),
            _ if self.is_pattern(word) => Err(TypedError::Syntax(format!(
                "at `{word:.40}`, since * ? and @ go only with = and <>"
            ))),
            _ => super::value(self.kind, word, self.today),
        }
    }

    /// A value's text without its quotes, if one comes next.
    fn word(&mut self) -> Result<Option<String>, TypedError> {
        if self.takes("@'") {
            return self.quoted().map(|word| Some(format!("@{word}")));
        }
        if self.takes("'") {
            return self.quoted().map(Some);
        }
        let symbol = self.rest.find(|it: char| "|&()<>=".contains(it) || it.is_control());
        let end = symbol.into_iter().chain(self.rest.find("..")).min().unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        match word.trim() {
            "" => Ok(None),
            token if token.starts_with('%') => Err(TypedError::Token(format!("{token:.40}"))),
            word => Ok(Some(word.to_owned())),
        }
    }

    fn quoted(&mut self) -> Result<String, TypedError> {
        let mut word = String::new();
        loop {
            let piece = self.rest.split_once('\'').filter(|it| !it.0.contains(char::is_control));
            let (piece, rest) = piece.ok_or_else(|| self.stuck())?;
            word.push_str(piece);
            self.rest = rest.strip_prefix('\'').unwrap_or(rest);
            if self.rest.len() == rest.len() {
                return Ok(word);
            }
            word.push('\'');
        }
    }
}
