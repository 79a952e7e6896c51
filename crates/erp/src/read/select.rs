//! The first rows in an order, without holding all rows.

use std::sync::Arc;

use countersign_odata::{Field, Order, Record};
use countersign_policy::Scan;
use countersign_table::Kind;
use futures::TryStreamExt;

use super::{Caveats, batches, class, redact};
use crate::Cause;
use crate::connection::Connection;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Rows {
    pub records: Vec<Record>,
    /// More rows match than the limit lets through.
    pub truncated: bool,
    pub caveats: Caveats,
}

pub async fn select(connection: &Arc<Connection>, scan: Scan) -> Result<Rows, Cause> {
    let scan = Arc::new(scan);
    // One more than the limit shows whether the list is cut. BC's `$top` is a 32-bit number.
    let top = scan.limit.filter(|limit| *limit < i32::MAX as usize).map(|limit| limit + 1);
    let mut best = Best::gather(connection, &scan, top, top).await?;
    if best.is_doubtful {
        best = Best::gather(connection, &scan, top, None).await?;
    }
    let (mut records, limit) = (best.records, scan.limit.unwrap_or(usize::MAX));
    let truncated = records.len() > limit;
    records.truncate(limit);
    redact(&scan, &mut records);
    Ok(Rows { records, truncated, caveats: best.caveats })
}

struct Best {
    records: Vec<Record>,
    /// BC cut the list, and what it kept shows that it cut the wrong one.
    is_doubtful: bool,
    caveats: Caveats,
}

impl Best {
    async fn gather(
        connection: &Arc<Connection>,
        scan: &Arc<Scan>,
        wanted: Option<usize>,
        top: Option<usize>,
    ) -> Result<Self, Cause> {
        let (fields, order) = (scan.object.fields(), &scan.order);
        let wanted = wanted.unwrap_or(usize::MAX);
        let keep_best = |records: &mut Vec<Record>| {
            if !order.0.is_empty() {
                records.sort_by(|a, b| order.compare(fields, &a.values, &b.values));
            }
            records.truncate(wanted);
        };
        let (mut records, mut received, mut capped) = (Vec::new(), 0, false);
        let mut caveats = Caveats::new();
        let mut batches = batches(connection.clone(), scan.clone(), top, class::of_selection(scan));
        while let Some(mut batch) = batches.try_next().await? {
            (received, capped) = (received + batch.received, batch.capped);
            caveats.append(&mut batch.caveats);
            match records.is_empty() {
                true => records = batch.records,
                false => records.append(&mut batch.records),
            }
            if order.0.is_empty() && records.len() >= wanted {
                break;
            }
            if records.len() / 2 > wanted {
                keep_best(&mut records);
            }
        }
        // With fewer rows than `$top`, or more, BC has left nothing out.
        let is_doubtful = capped
            && received == wanted
            && (records.len() < received || !is_in_order(&records, order, fields));
        keep_best(&mut records);
        Ok(Self { records, is_doubtful, caveats })
    }
}

/// Judges only up to the first text field, since BC's collation is not ours.
fn is_in_order(records: &[Record], order: &Order, fields: &[Field]) -> bool {
    let is_judged =
        |(at, _): &&(usize, bool)| fields[*at].kind != Kind::Text || fields[*at].choices.is_some();
    let judged = Order(order.0.iter().take_while(is_judged).copied().collect());
    records.is_sorted_by(|a, b| judged.compare(fields, &a.values, &b.values).is_le())
}
