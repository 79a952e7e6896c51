//! Statements as data, which can be sent again, and how our types sit in columns.
//!
//! Both engines have integers, text and bytes in common. Times are nanoseconds since 1970.

use std::borrow::Cow;

use countersign_journal::{ApprovalId, CallId, ConversationId, FileId, RunId, WorkloadId, WriteId};
use jiff::Timestamp;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, AnyConnection, Row as _, SqlSafeStr, SqlStr, ValueRef as _};

use crate::{Digest, Result, StoreError};

/// A [`Statement`] from its text and the values of `$1`, `$2` and so on.
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::sql::Statement::new($text, vec![$($crate::sql::Value::from($value)),*])
    };
}
pub(crate) use sql;

pub(crate) struct Statement {
    text: SqlStr,
    values: Vec<Value>,
}

impl Statement {
    pub fn new(text: impl SqlSafeStr, values: Vec<Value>) -> Self {
        Self { text: text.into_sql_str(), values }
    }

    /// Whether it touched a row.
    pub async fn execute(&self, connection: &mut AnyConnection) -> sqlx::Result<bool> {
        Ok(self.query().execute(connection).await?.rows_affected() > 0)
    }

    pub async fn fetch(&self, connection: &mut AnyConnection) -> sqlx::Result<Vec<Row>> {
        Ok(self.query().fetch_all(connection).await?.into_iter().map(Row).collect())
    }

    fn query(&self) -> Query<'_, Any, AnyArguments> {
        self.values.iter().fold(sqlx::query(self.text.clone()), |query, value| match value {
            Value::Integer(integer) => query.bind(*integer),
            Value::Text(text) => query.bind(text.as_deref()),
            Value::Bytes(bytes) => query.bind(bytes.as_deref()),
        })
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

pub(crate) struct Row(pub AnyRow);

impl Row {
    pub fn get<T: Column>(&self, index: usize) -> Result<T> {
        T::read(&self.0, index).map_err(StoreError::damaged)
    }

    /// Text that was stored as bytes.
    pub fn exact_text(&self, index: usize) -> Result<String> {
        String::from_utf8(self.get(index)?).map_err(StoreError::damaged)
    }
}

type Read<T> = Result<T, sqlx::error::BoxDynError>;

pub(crate) trait Column: Sized {
    fn read(row: &AnyRow, index: usize) -> Read<Self>;
}

impl<T: Column> Column for Option<T> {
    fn read(row: &AnyRow, index: usize) -> Read<Self> {
        if row.try_get_raw(index)?.is_null() { Ok(None) } else { T::read(row, index).map(Some) }
    }
}

macro_rules! columns {
    ($($type:ty: $stored:ident as $as:ty => $convert:expr;)*) => {$(
        impl Column for $type {
            fn read(row: &AnyRow, index: usize) -> Read<Self> {
                let $stored: $as = row.try_get(index)?;
                Ok($convert)
            }
        }
    )*};
}

columns! {
    i64: it as i64 => it;
    u64: it as i64 => it.try_into()?;
    bool: it as i64 => it != 0;
    Timestamp: it as i64 => Timestamp::from_nanosecond(it.into())?;
    String: it as String => it;
    Vec<u8>: it as Vec<u8> => it;
    Digest: it as &[u8] => Digest(it.try_into()?);
}

macro_rules! ids {
    ($($id:ty),*) => {$(
        values! { Text: $id => |id| id.to_string(); }
        columns! { $id: it as &str => it.parse()?; }
    )*};
}

ids!(RunId, ConversationId, CallId, ApprovalId, WriteId, FileId, WorkloadId);
