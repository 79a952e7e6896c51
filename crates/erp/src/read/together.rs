//! Many lookups by key, answered by few requests.

use std::sync::Arc;

use countersign_odata::Filter;
use countersign_odata::filter::{Comparison, Operand};
use countersign_policy::{Scan, Under};
use countersign_table::Kind;
use indexmap::IndexMap;

use super::{Rows, flow_filter, lines, parent_of, select, siblings};
use crate::Cause;
use crate::connection::Connection;

/// About as many numbers as one address holds.
const MOST_MERGED: usize = 100;

/// The positions of `scans`, in groups that [`select_together`] can answer.
pub fn groups(scans: &[&Scan]) -> Vec<Vec<usize>> {
    let (mut alone, mut alike) = (Vec::new(), IndexMap::<_, Vec<usize>>::new());
    let mut of_lines = IndexMap::<_, Vec<usize>>::new();
    for (at, scan) in scans.iter().enumerate() {
        let parent = parent_of(scan).map(|it| it.object.key_text(&it.record.values));
        if seeks_line(scan) {
            of_lines.entry((&scan.user, scan.object.identity(), parent)).or_default().push(at);
            continue;
        }
        let Some((field, rest)) = lookup(scan) else {
            alone.push(vec![at]);
            continue;
        };
        let rest = Filter::all(rest.iter().cloned()).print(scan.object.fields());
        let likeness = (&scan.user, scan.object.identity(), parent, field, rest);
        alike.entry(likeness).or_default().push(at);
    }
    let merged = alike.values().flat_map(|all| all.chunks(MOST_MERGED).map(Vec::from));
    let (many, few): (Vec<_>, Vec<_>) =
        of_lines.into_values().partition(|it| it.len() >= siblings::FEWEST);
    merged.chain(many).chain(few.concat().into_iter().map(|at| vec![at])).chain(alone).collect()
}

fn seeks_line(scan: &Scan) -> bool {
    is_whole(scan) && lines::pinned(scan).is_some()
}

fn is_whole(scan: &Scan) -> bool {
    scan.limit.is_none()
        && scan.order.0.is_empty()
        && scan.columns.iter().copied().eq(0..scan.object.fields().len())
        && !matches!(scan.under, Some(Under::Each { .. }))
}

/// If the scan's last condition seeks whole records by one field: that field, and the others.
fn lookup(scan: &Scan) -> Option<(usize, &[Filter])> {
    let (object, (last, rest)) = (&scan.object, scan.filter.conjuncts().split_last()?);
    let [field] = last.fields()[..] else { return None };
    let is_equality = |test: &Filter| {
        matches!(test, Filter::Compare(Operand::Field(_), Comparison::Eq, Operand::Literal(_)))
    };
    let seeks = match last {
        Filter::Or(tests) => tests.iter().all(is_equality),
        test => is_equality(test),
    };
    // The pages of lines read an id, their own or their parent's, as a single value.
    let takes_or = match object.fields()[field].kind {
        Kind::Guid => {
            object.set.key == [field] && scan.under.is_none() && lines::pinned(scan).is_none()
        }
        _ => !flow_filter::is_one(object, field),
    };
    (seeks && takes_or && is_whole(scan)).then_some((field, rest))
}

/// `scans` are one of the [`groups`].
pub async fn select_together(
    connection: &Arc<Connection>,
    scans: &[&Scan],
) -> Vec<Result<Rows, Cause>> {
    if let [first, _, ..] = scans
        && seeks_line(first)
    {
        return match siblings::select_lines(connection, scans).await {
            Ok(answers) => answers.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error); scans.len()],
        };
    }
    if let [first, _, ..] = scans
        && let Some((_, rest)) = lookup(first)
    {
        let sought = || scans.iter().filter_map(|scan| scan.filter.conjuncts().last());
        let filter = Filter::all(rest.iter().cloned().chain([Filter::any(sought().cloned())]));
        match select(connection, Scan { filter, ..(*first).clone() }).await {
            Ok(all) => {
                let own = |test: &Filter| {
                    let records = all.records.iter().filter(|it| test.matches(&it.values));
                    let caveats = all.caveats.clone();
                    Ok(Rows { records: records.cloned().collect(), truncated: false, caveats })
                };
                return sought().map(own).collect();
            }
            // One value that BC cannot read must not fail the others.
            Err(error) if error.refusal().is_some_and(|refusal| refusal.status == 400) => {}
            Err(error) => return vec![Err(error); scans.len()],
        }
    }
    let mut answers = Vec::new();
    for scan in scans {
        answers.push(select(connection, (*scan).clone()).await);
    }
    answers
}
