//! Puts back the approved prices that a price list has replaced.
//!
//! This belongs to the write, and has no intent of its own. Each request sets a line to values that
//! the intent holds, and only while the line is as it was just read, so none can do harm twice.

use std::collections::BTreeSet;
use std::sync::Arc;

use countersign_journal::{Outcome, Remark};
use countersign_odata::Record;
use countersign_policy::{Parent, Restoration};
use countersign_table::Value;
use reqwest::Method;

use super::batch::{MOST_JOINED, send_each};
use super::pages::{json_object, stored};
use super::reconcile::confirm;
use super::tree::{Node, is_same};
use super::{Job, Mask};
use crate::connection::{Call, Connection, JSON};
use crate::{Refusal, path};

/// A line that does not have its approved price, as it was first found.
struct Replaced {
    job: usize,
    node: usize,
    found: Record,
}

/// `jobs` have been read back, and all go to one place.
pub(super) async fn restore(jobs: &mut [Job<'_>]) {
    let mut replaced = Vec::new();
    for (at, job) in jobs.iter().enumerate().filter(|(_, job)| job.is_known()) {
        replaced.extend(job.nodes.iter().enumerate().filter_map(|(node, line)| {
            let found = line.stored.as_ref().filter(|found| line.is_repriced(found))?;
            Some(Replaced { job: at, node, found: found.clone() })
        }));
    }
    // An invoice discount is spread anew with each price, which makes the next line stale.
    let mut pending = Vec::from_iter(&replaced);
    while !pending.is_empty() {
        let stale = send(jobs, &pending).await;
        if stale.len() == pending.len() {
            break;
        }
        pending = stale.into_iter().filter(|line| jobs[line.job].is_as_found(line)).collect();
    }
    for Replaced { job, node, found } in &replaced {
        let Job { nodes, restored, .. } = &mut jobs[*job];
        let line = &nodes[*node];
        let is_back = |(at, value): &&(usize, Value)| {
            line.stored.as_ref().is_some_and(|now| is_same(value, &now.values[*at]))
        };
        restored.extend(line.unlike(found).filter(is_back).map(|it| line.difference(it, found)));
    }
}

/// Sends each line its prices, and learns what came of that. Gives those that BC found stale.
async fn send<'a>(jobs: &mut [Job<'_>], lines: &[&'a Replaced]) -> Vec<&'a Replaced> {
    let mut stale = Vec::new();
    let mut outdated = BTreeSet::new();
    for lines in lines.chunks(MOST_JOINED) {
        let calls = lines.iter().map(|line| jobs[line.job].price_call(line)).collect();
        let replies = send_each(jobs[0].connection, jobs[0].write, calls).await;
        for (&line, reply) in lines.iter().zip(replies) {
            let job = &mut jobs[line.job];
            let reply = reply.and_then(|json| stored(&job.nodes[line.node], &json));
            // A header has new totals, and a line that failed may have been written all the same.
            outdated.extend((line.node > 0 || reply.is_err()).then_some(line.job));
            match reply {
                Ok(record) => job.nodes[line.node].stored = Some(record),
                Err(cause) => {
                    stale.extend(cause.refusal().is_some_and(Refusal::is_stale).then_some(line));
                    job.unrestored = Some(cause);
                }
            }
        }
    }
    for at in outdated {
        jobs[at].unread = jobs[at].read_anew().await.err();
    }
    stale
}

/// Compares the lines of a write whose reply was lost, and puts its prices back if that is
/// permitted. `found` stays as it is if they cannot be read.
pub async fn restore_late(
    connection: &Arc<Connection>,
    Restoration { write, record, may_send }: &Restoration,
    found: &mut Outcome,
    mask: Mask<'_>,
) {
    let mut job = Job::new(connection, write);
    job.nodes[0].stored = Some(record.clone());
    job.look_after(Ok(())).await;
    if !job.is_known() {
        return;
    }
    if *may_send {
        restore(std::slice::from_mut(&mut job)).await;
    }
    let mut outcome = job.outcome(mask);
    if found.remarks.contains(&Remark::ConfirmedByReading) {
        confirm(&mut outcome);
    }
    let details = Vec::from_iter(found.detail.take().into_iter().chain(outcome.detail.take()));
    found.detail = (!details.is_empty()).then(|| details.join("\n"));
    *found = outcome.in_place_of(found);
}

impl Job<'_> {
    fn is_known(&self) -> bool {
        self.failure.is_none() && self.unread.is_none()
    }

    /// Whether nobody has set the line's prices since it was first found.
    fn is_as_found(&self, Replaced { node, found, .. }: &Replaced) -> bool {
        let line = &self.nodes[*node];
        let is_untouched = |now: &Record| {
            line.pricing().iter().all(|(at, _)| now.values[*at] == found.values[*at])
        };
        self.is_known() && line.stored.as_ref().is_some_and(is_untouched)
    }

    fn price_call(&self, Replaced { node, found, .. }: &Replaced) -> Call {
        let line = &self.nodes[*node];
        let header = line.parent.and_then(|(at, link)| {
            let Node { tool, stored, .. } = &self.nodes[at];
            Some(Parent {
                object: tool.object.clone(),
                record: stored.clone()?,
                link: link.clone(),
            })
        });
        let parent = header.as_ref().or(self.write.parent.as_ref());
        let object = &line.tool.object;
        let record = line.stored.as_ref().unwrap_or(found);
        let call = Call::write(Method::PATCH, path::record(object, parent, record));
        call.if_match(record).body(JSON, json_object(object.fields(), &line.pricing()))
    }
}

impl Node<'_> {
    /// The approved price and discount. They go together, since a discount is worked out from the
    /// price.
    fn pricing(&self) -> Vec<(usize, Value)> {
        let approved = self.sent.iter().chain(&self.kept);
        let mut pricing =
            Vec::from_iter(approved.filter(|it| self.tool.object.is_pricing(it.0)).cloned());
        pricing.sort_by_key(|(at, _)| *at);
        pricing
    }

    /// A price that was sent alone is not sent again: no other field can have displaced it.
    fn is_repriced(&self, record: &Record) -> bool {
        let is_pricing = |(at, _): &(usize, Value)| self.tool.object.is_pricing(*at);
        self.unlike(record).any(is_pricing) && !self.sent.iter().all(is_pricing)
    }
}
