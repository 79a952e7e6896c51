//! One declared field.

use countersign_odata::{Field, escape};
use countersign_table::Kind;

#[derive(Clone, Copy)]
pub enum Type {
    /// The row's system id.
    Id,
    Guid,
    Boolean,
    Integer,
    BigInteger,
    Decimal,
    Date,
    Timestamp,
    Text(usize),
    /// Text that is stored trimmed and in capitals.
    Code(usize),
    /// Text of any length.
    Memo,
    /// Text that a page holds in a variable, where no filter reaches.
    Variable,
    Choice(&'static Choice),
    Stream,
}

pub struct Choice {
    pub name: &'static str,
    /// Separated by `|`. Values count up from 0, or from a `=N` after a member.
    pub members: &'static str,
}

impl Choice {
    pub fn members(&self) -> impl Iterator<Item = (&'static str, usize)> + use<> {
        self.members.split('|').scan(0, |next, member| {
            let numbered = member.split_once('=').and_then(|(m, n)| Some((m, n.parse().ok()?)));
            let (member, value) = numbered.unwrap_or((member, *next));
            *next = value + 1;
            Some((member, value))
        })
    }
}

#[derive(Clone, Copy)]
pub struct Spec {
    pub name: &'static str,
    pub kind: Type,
    /// `Nullable="false"`.
    pub required: bool,
    pub read_only: bool,
    /// Stored, but not served.
    pub internal: bool,
    /// A filter on it changes computed values and selects no rows.
    pub flow_filter: bool,
    /// A FlowFilter that takes one date, and no range.
    pub one_day: bool,
    /// The field that a start date in the Power BI setup filters.
    pub report_date: bool,
    /// On a page, the stored field that this one shows.
    pub source: &'static str,
    /// On a page, stored texts and what it shows for them.
    pub renames: &'static [(&'static str, &'static str)],
}

impl Spec {
    pub const fn new(name: &'static str, kind: Type) -> Self {
        let is_id = matches!(kind, Type::Id);
        Self {
            name,
            kind,
            required: is_id,
            read_only: is_id,
            internal: false,
            flow_filter: false,
            one_day: false,
            report_date: false,
            source: name,
            renames: &[],
        }
    }

    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub const fn read_only(self) -> Self {
        Self { read_only: true, ..self }
    }

    pub const fn internal(self) -> Self {
        Self { internal: true, ..self }
    }

    pub const fn flow_filter(self) -> Self {
        Self { flow_filter: true, ..self }
    }

    pub const fn one_day(self) -> Self {
        Self { flow_filter: true, one_day: true, ..self }
    }

    pub const fn report_date(self) -> Self {
        Self { report_date: true, ..self }
    }

    pub const fn shows(self, source: &'static str) -> Self {
        Self { source, ..self }
    }

    pub const fn renaming(self, renames: &'static [(&'static str, &'static str)]) -> Self {
        Self { renames, ..self }
    }

    pub fn max_length(&self) -> Option<usize> {
        match self.kind {
            Type::Text(length) | Type::Code(length) => Some(length),
            _ => None,
        }
    }

    /// Pages spell the members of a choice as they are; only API routes escape them.
    pub fn page_field(&self) -> Field {
        match self.kind {
            Type::Choice(choice) => Field::choice(self.name, choice.members().map(|it| it.0)),
            _ => self.field(),
        }
    }

    pub fn field(&self) -> Field {
        let kind = match self.kind {
            Type::Choice(choice) => {
                let members: Vec<String> = choice.members().map(|(it, _)| escape(it)).collect();
                return Field::choice(self.name, members.iter().map(String::as_str));
            }
            Type::Id | Type::Guid => Kind::Guid,
            Type::Boolean => Kind::Boolean,
            Type::Integer | Type::BigInteger => Kind::Integer,
            Type::Decimal => Kind::Decimal,
            Type::Date => Kind::Date,
            Type::Timestamp => Kind::Timestamp,
            Type::Text(_) | Type::Code(_) | Type::Memo | Type::Variable | Type::Stream => {
                Kind::Text
            }
        };
        Field::new(self.name, kind)
    }
}
