//! Statements as data, which can be sent again, and how our types sit in columns.
//!
//! Both engines have integers, text and bytes in common. Times are nanoseconds since 1970.

use std::borrow::Cow;

use countersign_journal::{ApprovalId, CallId, ConversationId, FileId, RunId, WorkloadId, WriteId};
use jiff::Timestamp;
use jiff::civil::Date;
use sqlx::{SqlSafeStr, SqlStr};

use crate::{Digest, Result, StoreError};

/// A [`Statement`] from its text and the values of `$1`, `$2` and so on.
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::sql::Statement::new($text, vec![$($crate::sql::Value::from($value)),*])
    };
}
pub(crate) use sql;

#[derive(Clone)]
pub(crate) struct Statement {
    pub sql: SqlStr,
    pub values: Vec<Value>,
    pub is_brief: bool,
}

impl Statement {
    pub fn new(text: impl SqlSafeStr, values: Vec<Value>) -> Self {
        Self { sql: text.into_sql_str(), values, is_brief: false }
    }

    /// Marks a query that finds a few small rows by an index. SQLite answers one sooner than
    /// another thread would wake, so it is run on the caller's.
    pub fn brief(self) -> Self {
        Self { is_brief: true, ..self }
    }

    pub fn text(&self) -> &str {
        self.sql.as_str()
    }
}

/// `$first, $first+1, ...`
pub(crate) fn placeholders(first: usize, count: usize) -> String {
    (first..first + count).map(|number| format!("${number}")).collect::<Vec<_>>().join(", ")
}

/// PostgreSQL's text cannot hold NUL. What must come back exactly is stored as JSON or bytes.
pub(crate) fn storable(text: &str) -> Cow<'_, str> {
    if text.contains('\0') { text.replace('\0', "\u{fffd}").into() } else { text.into() }
}

pub(crate) fn nanoseconds(time: Timestamp) -> i64 {
    time.as_nanosecond().clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// A null has a type too, since PostgreSQL fixes the types when it prepares a statement.
#[derive(Clone)]
pub(crate) enum Value {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

macro_rules! values {
    ($($variant:ident: $type:ty => $convert:expr;)*) => {$(
        impl From<Option<$type>> for Value {
            fn from(value: Option<$type>) -> Self {
                Self::$variant(value.map($convert))
            }
        }

        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Some(value).into()
            }
        }
    )*};
}

values! {
    Integer: i64 => |it| it;
    Integer: u32 => i64::from;
    Integer: bool => i64::from;
    Integer: u64 => |it| i64::try_from(it).unwrap_or(i64::MAX);
    Integer: usize => |it| i64::try_from(it).unwrap_or(i64::MAX);
    Integer: Timestamp => nanoseconds;
    Text: &str => |it| storable(it).into_owned();
    Bytes: Vec<u8> => |it| it;
    Bytes: Digest => |it| it.0.to_vec();
}

pub(crate) struct Row(pub Vec<Value>);

impl Row {
    pub fn get<T: Column>(&self, index: usize) -> Result<T> {
        self.0
            .get(index)
            .ok_or_else(|| "a column is missing".into())
            .and_then(T::read)
            .map_err(StoreError::damaged)
    }

    /// Text that was stored as bytes.
    pub fn exact_text(&self, index: usize) -> Result<String> {
        String::from_utf8(self.get(index)?).map_err(StoreError::damaged)
    }
}

type Read<T> = Result<T, sqlx::error::BoxDynError>;

pub(crate) trait Column: Sized {
    fn read(value: &Value) -> Read<Self>;
}

impl<T: Column> Column for Option<T> {
    fn read(value: &Value) -> Read<Self> {
        match value {
            Value::Integer(None) | Value::Text(None) | Value::Bytes(None) => Ok(None),
            _ => T::read(value).map(Some),
        }
    }
}

macro_rules! columns {
    ($($type:ty: $variant:ident($stored:ident) => $convert:expr;)*) => {$(
        impl Column for $type {
            fn read(value: &Value) -> Read<Self> {
                let Value::$variant(Some($stored)) = value else {
                    return Err(concat!("a column holds no ", stringify!($type)).into());
                };
                Ok($convert)
            }
        }
    )*};
}

columns! {
    i64: Integer(it) => *it;
    u32: Integer(it) => (*it).try_into()?;
    u64: Integer(it) => (*it).try_into()?;
    bool: Integer(it) => *it != 0;
    Timestamp: Integer(it) => Timestamp::from_nanosecond((*it).into())?;
    String: Text(it) => it.clone();
    Vec<u8>: Bytes(it) => it.clone();
    Digest: Bytes(it) => Digest(it[..].try_into()?);
}

macro_rules! as_text {
    ($($type:ty),*) => {$(
        values! { Text: $type => |it| it.to_string(); }
        columns! { $type: Text(it) => it.parse()?; }
    )*};
}

as_text!(Date, RunId, ConversationId, CallId, ApprovalId, WriteId, FileId, WorkloadId);
