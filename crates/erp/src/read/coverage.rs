//! Whether a set of invoices lists those that are posted. Business Central answers 200 without them
//! where API Setup was never run, or where the connection may not read posted invoices.

use std::sync::Arc;

use countersign_books::Role;
use countersign_books::conventions::POSTED_STATUSES;
use countersign_books::sources::{DocumentTrace, Ledger, STANDARD, Side, Source};
use countersign_odata::Filter;
use countersign_policy::Object;
use countersign_table::Value;

use super::sources::Witness;
use crate::Cause;
use crate::connection::{Class, Connection};

/// A few posted invoices may have been deleted, so one that is missing would prove nothing.
const OLDEST_ENTRIES: usize = 50;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Coverage {
    /// It lists some of the oldest invoices that the ledgers show.
    Whole,
    /// It lists none of the oldest, of which this is the first.
    Lacks { number: String },
    /// It lists no posted invoice, although customers or vendors have balances.
    Empty,
    /// Nothing that can be read shows which invoices are posted.
    Unknown,
}

impl Coverage {
    pub fn has_gap(&self) -> bool {
        matches!(self, Self::Lacks { .. } | Self::Empty)
    }
}

/// It is a matter of set-up, so the answer is kept as long as the metadata.
pub async fn coverage(
    connection: &Arc<Connection>,
    object: &Object,
    user: &str,
) -> Result<Coverage, Cause> {
    let Some(side) = Side::of_invoices(&object.set.name).filter(|_| object.is_standard()) else {
        return Ok(Coverage::Unknown);
    };
    let load = |connection, user| {
        let survey = Survey { connection, user, beside: object.clone(), side };
        async move { Ok(survey.coverage().await?.unwrap_or(Coverage::Unknown)) }
    };
    let key = format!("{} {}", object.identity(), connection.identity(user));
    Ok(Coverage::clone(&*connection.directory.coverage.get(&key, connection, user, load).await?))
}

struct Survey {
    connection: Arc<Connection>,
    user: String,
    beside: Object,
    side: &'static Side,
}

impl Survey {
    async fn coverage(&self) -> Result<Option<Coverage>, Cause> {
        let invoices = Source { route: STANDARD, set: self.side.invoices };
        for DocumentTrace { source, field, value } in &self.side.invoice_traces {
            let traced = |it: &Witness<'_>| it.equals(field, value);
            let numbers = self.first(*source, traced, Ledger::DOCUMENT_NUMBER, OLDEST_ENTRIES);
            let mut numbers = numbers.await?.unwrap_or_default();
            numbers.dedup();
            let Some(number) = numbers.first().map(Value::to_string) else { continue };
            let listed = self.has(invoices, |it| it.is_any(Role::Number.api_name(), numbers));
            let verdict = |is_so| if is_so { Coverage::Whole } else { Coverage::Lacks { number } };
            return Ok(listed.await?.map(verdict));
        }
        let statuses = POSTED_STATUSES.map(Value::from);
        let posted = self.has(invoices, |it| it.is_any(Role::Status.api_name(), statuses));
        if posted.await? != Some(false) {
            return Ok(None);
        }
        let parties = Source { route: STANDARD, set: self.side.parties };
        let owing =
            self.has(parties, |it| Some(Filter::Not(Box::new(it.equals(self.side.balance, "0")?))));
        Ok((owing.await? == Some(true)).then_some(Coverage::Empty))
    }

    async fn has(
        &self,
        source: Source,
        filter: impl FnOnce(&Witness<'_>) -> Option<Filter>,
    ) -> Result<Option<bool>, Cause> {
        let numbers = self.first(source, filter, Role::Number.api_name(), 1).await?;
        Ok(numbers.map(|numbers| !numbers.is_empty()))
    }

    /// One column of the first rows, which in a ledger are the oldest.
    async fn first(
        &self,
        source: Source,
        filter: impl FnOnce(&Witness<'_>) -> Option<Filter>,
        column: &str,
        most: usize,
    ) -> Result<Option<Vec<Value>>, Cause> {
        let Self { connection, user, beside, .. } = self;
        let witness = Witness::find(connection, user, beside, source, Class::Write).await?;
        let Some((filter, witness)) = witness.and_then(|it| Some((filter(&it)?, it))) else {
            return Ok(None);
        };
        Ok(witness.rows(filter, &[column], Some(most)).await?.map(|rows| rows.concat()))
    }
}
