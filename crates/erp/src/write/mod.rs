//! Writing: one request that is sent once, then a look at what BC made of it.

mod attach;
mod batch;
mod companion;
mod outcome;
mod pages;
mod prices;
mod read_back;
mod reconcile;
mod tree;

use std::sync::Arc;

use countersign_journal::{Difference, Outcome, Remark};
use countersign_odata::{Record, wire};
use countersign_policy::{Address, Write};
use serde_json::value::RawValue;

pub use self::attach::Holder;
pub use self::batch::{joins, write_together};
use self::outcome::{Account, add_trouble, tell};
pub use self::prices::restore_late;
pub use self::reconcile::{Finding, Inquiry, WriteEvidence, reconcile};
use self::tree::Node;
use crate::Cause;
use crate::connection::Connection;

const LONGEST_RETURNED_VALUE: usize = 4_000;

/// Applied to BC's words before the model is told them.
pub type Mask<'a> = &'a (dyn Fn(&str) -> String + Sync);

/// A write on its way.
struct Job<'a> {
    connection: &'a Arc<Connection>,
    write: &'a Write,
    nodes: Vec<Node<'a>>,
    /// What an action gave back.
    returned: Option<Box<RawValue>>,
    /// The document that an action made, once it has been found.
    made: Option<Record>,
    /// Why the write failed, or may have.
    failure: Option<Cause>,
    /// Why `nodes` may not show what BC holds.
    unread: Option<Cause>,
    /// The prices that BC had replaced, and that have been put back.
    restored: Vec<Difference>,
    /// Why a request to put one back failed.
    unrestored: Option<Cause>,
}

pub async fn write(
    connection: &Arc<Connection>,
    write: &Write,
    attachments: Vec<Vec<u8>>,
    mask: Mask<'_>,
) -> Outcome {
    let mut job = Job::new(connection, write);
    let sent = match write.tool.object.address {
        Address::Table { .. } => job.send_to_table().await,
        Address::Agent { .. } => job.start_task().await,
        _ => job.send_to_page().await,
    };
    job.look_after(sent).await;
    prices::restore(std::slice::from_mut(&mut job)).await;
    job.finish(attachments, mask).await
}

/// The outcome of a write that has no connection to go by.
pub fn unsent(write: &Write, cause: Cause, mask: Mask<'_>) -> Outcome {
    account(write, &tree::nodes(write)).failed(cause, mask)
}

impl<'a> Job<'a> {
    fn new(connection: &'a Arc<Connection>, write: &'a Write) -> Self {
        Self {
            connection,
            write,
            nodes: tree::nodes(write),
            returned: None,
            made: None,
            failure: None,
            unread: None,
            restored: Vec::new(),
            unrestored: None,
        }
    }

    /// Reads back, once the request itself has had its answer.
    async fn look_after(&mut self, sent: Result<(), Cause>) {
        self.failure = sent.err();
        if self.failure.is_none() {
            match self.read_back().await {
                Ok(true) => {}
                Ok(false) => {
                    self.failure = Some(Cause::unreadable("the record that it shows is not there"));
                }
                Err(cause) => self.unread = Some(cause),
            }
        }
    }

    /// Of a write that has succeeded.
    fn outcome(&self, mask: Mask<'_>) -> Outcome {
        let made = self.write.made.as_ref().zip(self.made.as_ref());
        let account = Account { made, ..account(self.write, &self.nodes) };
        let mut outcome =
            Outcome { restored: self.restored.clone(), ..account.done(self.unread.is_none()) };
        if let Some(replaced) = tell(&self.restored) {
            let text = format!(
                " Business Central first stored {replaced}. What was approved was put back."
            );
            outcome.text += &text;
        }
        self.add_returned_value(&mut outcome);
        let error = |cause: &Cause| cause.clone().on(&self.connection.name);
        if let Some(cause) = self.unrestored.as_ref().filter(|_| !outcome.differences.is_empty()) {
            let what = "The approved prices may not have been put back.";
            add_trouble(&mut outcome, what, &error(cause), mask);
        }
        if let Some(cause) = &self.unread {
            outcome.remarks.push(Remark::NotReadBack);
            add_trouble(&mut outcome, "It could not be read back.", &error(cause), mask);
        }
        outcome
    }

    /// Says how it ended, and attaches its files if that was well.
    async fn finish(mut self, attachments: Vec<Vec<u8>>, mask: Mask<'_>) -> Outcome {
        let write = self.write;
        if let Some(cause) = self.failure.take() {
            return account(write, &self.nodes).failed(cause, mask);
        }
        let mut outcome = self.outcome(mask);
        if let Some(record) = &self.nodes[0].stored {
            let holder = Holder {
                connection: self.connection,
                user: &write.user,
                object: &write.tool.object,
                record,
                is_found: false,
            };
            holder.attach(&write.intent.plan.attachments, attachments, &mut outcome, mask).await;
        }
        outcome
    }

    /// A tool that hides fields withholds it, since it could be any of them.
    fn add_returned_value(&self, outcome: &mut Outcome) {
        let Some(raw) = self.returned.as_ref().filter(|_| !self.write.tool.form.hides_fields())
        else {
            return;
        };
        let whole = wire::scalar(raw).unwrap_or(raw.get().into());
        let value: String = whole.chars().take(LONGEST_RETURNED_VALUE).collect();
        let is_cut = value.len() < whole.len();
        let lead = if is_cut { " It returned, cut short here: " } else { " It returned: " };
        outcome.text.extend([lead, &value]);
        outcome.remarks.push(Remark::Returned { value, is_cut });
    }
}

fn account<'a>(write: &'a Write, nodes: &'a [Node<'a>]) -> Account<'a> {
    Account {
        intent: &write.intent,
        nodes,
        parent: write.parent.as_ref(),
        before: write.request.record(),
        made: None,
    }
}
