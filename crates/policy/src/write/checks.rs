//! Checks: signs of a costly slip or of fraud, each of which calls a person to an Allowed write.

use countersign_books::{Role, conventions};
use countersign_journal::{Concern, ConcernKind, Operation, Plan};
use countersign_table::Value;

use super::Case;
use super::examine::Examined;
use crate::catalogue::Lines;
use crate::{Object, Request, Stop};

const MOST_RANGES_LISTED: usize = 20;

impl Case<'_> {
    pub(super) fn checks(&self, row: &Examined<'_>) -> Result<Vec<Concern>, Stop> {
        let object = &row.tool.object;
        let mut concerns = self.history(row)?;
        match &row.request {
            Request::Create(record) => record.each(&mut |record| {
                concerns.extend(sensitive_fields(&record.tool.object, &record.values));
            }),
            Request::Modify { values, .. } => concerns.extend(sensitive_fields(object, values)),
            Request::Delete { record } if is_posted(object, &record.values) => {
                concerns
                    .push(Concern::new(ConcernKind::PostedDocument, "This document is posted."));
            }
            Request::Action { .. } if row.posts_journal() => concerns.extend(self.other_lines(row)),
            Request::Delete { .. } | Request::Action { .. } => {}
        }
        Ok(concerns)
    }

    /// The signs that lie in what happened before, whatever the values.
    fn history(&self, row: &Examined<'_>) -> Result<Vec<Concern>, Stop> {
        let Plan { target, effect, key, .. } = &row.plan;
        let similar = self.facts.similar(target, effect)?;
        let attempted = !key.is_empty() && self.prior.attempted.has_changed(target);
        let signs = [
            (
                similar.unsettled,
                ConcernKind::UnsettledWrite,
                "An earlier write of this kind got no reply and is not settled: it may have happened.",
            ),
            (
                attempted,
                ConcernKind::EarlierAttempt,
                "An earlier attempt at this workload already changed this record.",
            ),
        ];
        let shown = signs.into_iter().filter(|(shows, ..)| *shows);
        let misled = self.prior.outside_text(Some(&row.tool.name));
        Ok(shown.map(|(_, kind, text)| Concern::new(kind, text)).chain(misled).collect())
    }

    fn other_lines(&self, row: &Examined<'_>) -> Option<Concern> {
        let Lines { object, .. } = row.tool.lines.as_ref()?;
        let lines = row.lines.iter().map(|line| &line.values);
        let others = lines.filter(|line| !self.prior.created.contains(&object.key_text(line)));
        let text = match others.count() {
            0 if row.lines.is_empty() => {
                "The batch shows no lines, so it would post only lines that cannot be seen here."
            }
            0 => return None,
            count => &format!("The batch holds {count} line(s) that this run did not write."),
        };
        Some(Concern::new(ConcernKind::OtherLinesInBatch, text))
    }
}

/// The concern about `rows`, which another call has created within the last day.
pub(super) fn repeated(rows: &[usize], is_bulk: bool) -> Option<Concern> {
    let listed = list_rows(rows);
    let text = match (rows.len(), is_bulk) {
        (0, _) => return None,
        (_, false) => "The same record was created within the last day.".to_owned(),
        (1, true) => format!("The same record was created within the last day: row {listed}."),
        (count, true) => format!(
            "For {count} rows, the same record was created within the last day: rows {listed}."
        ),
    };
    Some(Concern::new(ConcernKind::RepeatedCreate, text))
}

/// Rising positions as people count rows, such as `1–3, 7`.
fn list_rows(rows: &[usize]) -> String {
    countersign_table::row_ranges(rows, MOST_RANGES_LISTED)
}

/// Such as `row 2` or `rows 1–3, 7`.
pub(super) fn name_rows(rows: &[usize]) -> String {
    format!("{} {}", if rows.len() == 1 { "row" } else { "rows" }, list_rows(rows))
}

impl Examined<'_> {
    pub fn posts_journal(&self) -> bool {
        let posting = self.tool.object.standard().and_then(|set| set.posts_batch);
        matches!(&self.plan.operation, Operation::Action(name) if Some(&**name) == posting)
    }
}

fn is_posted(object: &Object, record: &[Value]) -> bool {
    conventions::is_posted(&object.set.name, object.api_value(record, Role::Status).as_text())
}

fn sensitive_fields(object: &Object, values: &[(usize, Value)]) -> Vec<Concern> {
    let names = || values.iter().map(|(at, _)| object.fields()[*at].name.as_str());
    let bank = names().any(|name| conventions::is_bank_detail(&object.set.name, name));
    let inventory = object.standard().and_then(|set| set.adjusts_stock);
    let stock = names().any(|name| Some(name) == inventory);
    let bank = bank.then(|| Concern::new(ConcernKind::BankDetails, "This changes bank details."));
    let stock = stock.then(|| {
        Concern::new(ConcernKind::StockAdjustment, "Changing inventory posts a stock adjustment.")
    });
    bank.into_iter().chain(stock).collect()
}
