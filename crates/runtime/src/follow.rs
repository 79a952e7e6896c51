//! A run as it happens: its journal from any point on, and the text between commits.

use std::pin::pin;

use async_stream::try_stream;
use countersign_config::Config;
use countersign_journal::{CallId, Event, Run, RunEntry, RunId, RunStatus};
use countersign_table::Table;
use futures::Stream;
use schemars::JsonSchema;
use serde::Serialize;

use crate::feed::Reader;
use crate::sight::{Sight, covers_run, sees_all};
use crate::tend::{POLL, no_run};
use crate::{ApprovalView, CallView, Result, RunView, Runtime};

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Update {
    /// More of the turn that is being written. It is not stored, and the turn repeats it whole.
    Text {
        text: String,
    },
    /// Rows read or written so far by a long call. It is not stored.
    Progress {
        call: CallId,
        rows: u64,
    },
    Started {
        message: Option<String>,
    },
    /// A reply of the model, with the calls that it makes.
    Turn {
        model: String,
        text: String,
        calls: Vec<CallView>,
    },
    Approval {
        approval: Box<ApprovalView>,
    },
    Decided {
        approval: Box<ApprovalView>,
    },
    Result {
        call: CallView,
    },
    /// Its calls come without their tables, which their results have given.
    Ended {
        run: Box<RunView>,
    },
}

impl Update {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Text { .. } => "text",
            Self::Progress { .. } => "progress",
            Self::Started { .. } => "started",
            Self::Turn { .. } => "turn",
            Self::Approval { .. } => "approval",
            Self::Decided { .. } => "decided",
            Self::Result { .. } => "result",
            Self::Ended { .. } => "ended",
        }
    }
}

impl Runtime {
    /// The updates after entry `after`, each stored one with its entry's number, until the run
    /// has ended.
    pub async fn follow(
        &self,
        user: &str,
        id: RunId,
        after: u64,
    ) -> Result<impl Stream<Item = Result<(Option<u64>, Update)>> + use<>> {
        let mut reader = Reader::new(self, id);
        let mut entries = reader.after(0).await?;
        let whole = Run::replay(entries.iter().cloned()).map_err(|_| no_run(id))?;
        if !matches!(self.sight(&whole, &[], user).await?, Sight::Whole) {
            return Err(no_run(id));
        }
        let (deployment, user) = (self.deployment().await?, user.to_owned());
        let sees_all = sees_all(&deployment, &whole, &user);
        let mut run = Run::begin(entries.remove(0))?;
        let runtime = self.clone();
        Ok(try_stream! {
            if after == 0 {
                yield (Some(1), Update::Started { message: run.start.message.clone() });
            }
            let (mut written, mut progress, mut is_elsewhere) = (0, None, false);
            let mut elsewhere = None;
            loop {
                for entry in entries.drain(..) {
                    written = if matches!(entry.event, Event::Turn(_) | Event::Recovered) { 0 } else { written };
                    let (sequence, has_ended) = (entry.sequence, run.end.is_some());
                    let update = apply(deployment.config(), &mut run, entry)?;
                    // A stream goes on to what the run reads later, which its follower may not see.
                    if !sees_all && update.is_some() && !covers_run(&deployment.policy, &user, &run) {
                        return;
                    }
                    if sequence <= after {
                        continue;
                    }
                    if run.end.is_some() && !has_ended {
                        yield (Some(sequence), Update::Ended { run: Box::new(runtime.view(&run, &user).await?) });
                    } else if run.suspended().is_some() {
                        for approval in runtime.view(&run, &user).await?.approvals {
                            yield (Some(sequence), Update::Approval { approval: Box::new(approval) });
                        }
                    } else if let Some(update) = update {
                        yield (Some(sequence), update);
                    }
                }
                if run.status().has_ended() {
                    break;
                }
                let activities = &runtime.0.activities;
                let begun = activities.begun.notified();
                let here = activities.watch(id);
                let was_elsewhere = std::mem::replace(&mut is_elsewhere, here.is_none());
                elsewhere = elsewhere.filter(|_| is_elsewhere);
                let mut watcher = match here {
                    Some(watcher) => watcher,
                    // It may have come to rest here just after its entries were read.
                    None if !was_elsewhere => {
                        entries = reader.after(run.sequence).await?;
                        continue;
                    }
                    None => elsewhere.get_or_insert_with(|| activities.watch_elsewhere(id)).clone(),
                };
                let pause = if run.status() == RunStatus::Waiting { POLL * 5 } else { POLL };
                let mut time_to_poll = pin!(async {
                    let _ = tokio::time::timeout(pause, begun).await;
                    // Other runs begin all the time on a busy node.
                    if activities.watch(id).is_none() {
                        tokio::time::sleep(POLL / 4).await;
                    }
                });
                loop {
                    let (sequence, text, now) = {
                        let live = watcher.borrow_and_update();
                        let text = live.text.get(written..).filter(|_| live.turn == run.sequence + 1);
                        (live.sequence, text.unwrap_or_default().to_owned(), live.progress)
                    };
                    if !text.is_empty() {
                        written += text.len();
                        yield (None, Update::Text { text });
                    }
                    if let Some((call, rows)) = now.filter(|_| now != progress) {
                        progress = now;
                        yield (None, Update::Progress { call, rows });
                    }
                    let is_live = sequence <= run.sequence && if is_elsewhere {
                        tokio::select! {
                            Ok(()) = watcher.changed() => true,
                            () = &mut time_to_poll => false,
                        }
                    } else {
                        watcher.changed().await.is_ok()
                    };
                    if !is_live {
                        break;
                    }
                }
                entries = reader.after(run.sequence).await?;
            }
        })
    }
}

/// Applies an entry, and says what a follower is shown of it. A table is passed on and not kept.
fn apply(config: &Config, run: &mut Run, mut entry: RunEntry) -> Result<Option<Update>> {
    enum Subject {
        Turn,
        Approval(countersign_journal::ApprovalId),
        Call(CallId, Option<Table>),
    }
    let subject = match &mut entry.event {
        Event::Turn(_) => Some(Subject::Turn),
        Event::Requested(approval) => Some(Subject::Approval(approval.id)),
        Event::Decided(decision) => Some(Subject::Approval(decision.approval)),
        Event::Result(result) => Some(Subject::Call(result.call, result.table.take())),
        _ => None,
    };
    run.apply(entry)?;
    let view = |(call, state)| CallView::new(call, state);
    Ok(subject.and_then(|subject| match subject {
        Subject::Turn => run.rounds.last().map(|round| Update::Turn {
            model: round.turn.model.clone(),
            text: round.turn.text.clone(),
            calls: round.iter().map(view).collect(),
        }),
        Subject::Approval(id) => run.approval(id).map(|state| {
            let approval = Box::new(ApprovalView::new(config, run, state));
            if state.ruling.is_none() {
                Update::Approval { approval }
            } else {
                Update::Decided { approval }
            }
        }),
        Subject::Call(id, table) => {
            let found = run.calls().find(|(call, _)| call.id == id);
            found.map(|it| Update::Result { call: CallView { table, ..view(it) } })
        }
    }))
}
