//! Sets that are read only to judge another's rows. A tenant may lack one or refuse it, which is no
//! error. None of their values leaves this crate with the rows.

use std::sync::Arc;

use countersign_books::sources::Source;
use countersign_odata::Filter;
use countersign_policy::{Object, Scan};
use countersign_table::Value;
use futures::TryStreamExt;

use super::pages;
use crate::Cause;
use crate::connection::{Class, Connection};

pub struct Witness<'a> {
    connection: &'a Arc<Connection>,
    user: &'a str,
    object: Object,
    class: Class,
}

impl<'a> Witness<'a> {
    /// `source`, in the company of `beside`.
    pub async fn find(
        connection: &'a Arc<Connection>,
        user: &'a str,
        beside: &Object,
        source: Source,
        class: Class,
    ) -> Result<Option<Self>, Cause> {
        let object = if_readable(connection.source(beside, source, user).await)?.flatten();
        Ok(object.map(|object| Self { connection, user, object, class }))
    }

    pub fn position(&self, field: &str) -> Option<usize> {
        self.object.set.position(field)
    }

    /// `None` if it has no such field.
    pub fn is_any(&self, field: &str, values: impl IntoIterator<Item = Value>) -> Option<Filter> {
        let at = self.position(field)?;
        Some(Filter::any(values.into_iter().map(|value| Filter::equals(at, value))))
    }

    /// `None` unless the field declares `member` among its choices.
    pub fn is_member(&self, field: &str, member: &str) -> Option<Filter> {
        let at = self.position(field)?;
        self.object.fields()[at].choices.as_ref()?;
        self.equals(field, member)
    }

    /// `None` if it has no such field, or the field cannot hold `text`.
    pub fn equals(&self, field: &str, text: &str) -> Option<Filter> {
        let at = self.position(field)?;
        Some(Filter::equals(at, self.object.fields()[at].parse(text).ok()?))
    }

    /// Those columns of the rows as Business Central has them, or `None` if it does not give them.
    pub async fn rows(
        &self,
        filter: Filter,
        columns: &[&str],
        most: Option<usize>,
    ) -> Result<Option<Vec<Vec<Value>>>, Cause> {
        let positions = columns.iter().map(|name| self.position(name));
        let Some(columns) = positions.collect::<Option<Vec<usize>>>() else { return Ok(None) };
        let scan = Arc::new(Scan { columns, ..Scan::whole(self.user, &self.object, filter, None) });
        let reading = async {
            let mut batches =
                pages::list(self.connection.clone(), scan.clone(), most, None, self.class);
            let mut rows = Vec::new();
            while rows.len() < most.unwrap_or(usize::MAX)
                && let Some(batch) = batches.try_next().await?
            {
                rows.extend(batch.records.into_iter().map(|mut record| {
                    scan.columns.iter().map(|at| std::mem::take(&mut record.values[*at])).collect()
                }));
            }
            rows.truncate(most.unwrap_or(usize::MAX));
            Ok(rows)
        };
        if_readable(reading.await)
    }
}

/// `None` where Business Central works, and refuses this request.
pub fn if_readable<T>(result: Result<T, Cause>) -> Result<Option<T>, Cause> {
    match result {
        Err(Cause::Refused(refusal)) if refusal.is_lasting() => Ok(None),
        result => result.map(Some),
    }
}
