//! Many lines by their ids. Business Central finds one line a request, or a header's lines at once.

use std::collections::HashMap;
use std::sync::Arc;

use countersign_books::references::LINE_LINKS;
use countersign_odata::{Filter, Record};
use countersign_policy::{Link, Object, Parent, Scan};
use countersign_table::Value;
use futures::{StreamExt, TryStreamExt, stream};

use super::{Rows, lines, matching, parent_of, select};
use crate::Cause;
use crate::connection::Connection;

/// Fewer lines than this are as soon read one by one as with all their siblings.
pub const FEWEST: usize = 4;
const LINES_AT_ONCE: usize = 8;

/// Reads the siblings of the first line that is still missing, for as long as that finds several
/// of the others too. `scans` are on one object, and under the same parent or none.
pub async fn select_lines(
    connection: &Arc<Connection>,
    scans: &[&Scan],
) -> Result<Vec<Rows>, Cause> {
    let id = |scan: &Scan, record: &Record| scan.object.key_text(&record.values);
    let mut missing: HashMap<String, Vec<usize>> = HashMap::new();
    for (at, scan) in scans.iter().enumerate() {
        missing
            .entry(lines::pinned(scan).map(|key| id(scan, &key)).unwrap_or_default())
            .or_default()
            .push(at);
    }
    let mut found: Vec<Option<Vec<Record>>> = vec![None; scans.len()];
    for (at, scan) in scans.iter().enumerate() {
        if found[at].is_some() {
            continue;
        }
        let parent = match parent_of(scan) {
            Some(parent) => Some(parent.clone()),
            None => {
                let records = select(connection, (*scan).clone()).await?.records;
                let parent = records.first().and_then(|line| header_of(&scan.object, line));
                found[at] = Some(records);
                parent
            }
        };
        let Some(parent) = parent else { break };
        let were_missing = missing.len();
        for line in
            matching(connection, &scan.user, &scan.object, Some(&parent), Filter::ALWAYS).await?
        {
            for at in missing.remove(&id(scan, &line)).unwrap_or_default() {
                found[at] = Some(Vec::from_iter(
                    scans[at].filter.matches(&line.values).then(|| line.clone()),
                ));
            }
        }
        if were_missing - missing.len() < FEWEST || parent_of(scan).is_some() {
            break;
        }
    }
    let answers: Vec<_> = scans
        .iter()
        .zip(found)
        .map(async |(scan, records)| match records {
            Some(records) => Ok(Rows { records, ..Rows::default() }),
            None => select(connection, (*scan).clone()).await,
        })
        .collect();
    stream::iter(answers).buffered(LINES_AT_ONCE).try_collect().await
}

/// The document or journal that `line` names, with only its key filled.
fn header_of(lines: &Object, line: &Record) -> Option<Parent> {
    lines.metadata.sets.values().find_map(|set| {
        let navigation =
            set.navigations.iter().find(|it| it.collection && it.target == lines.set.name)?;
        let [(from, to)] = &navigation.links[..] else { return None };
        let pair = (set.position(from)?, lines.set.position(to)?);
        (LINE_LINKS.contains(&to.as_str()) && set.key == [pair.0]).then_some(())?;
        let mut values = vec![Value::Null; set.fields.len()];
        values[pair.0] = line.values[pair.1].clone();
        Some(Parent {
            object: lines.sibling(&set.name)?,
            record: Record { values, ..Record::default() },
            link: Link { navigation: Some(navigation.name.clone()), fields: vec![pair] },
        })
    })
}
