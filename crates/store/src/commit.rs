//! Appending to a run: the hot path.
//!
//! Most commits are five round trips: begin and read the chain's head, advance the run, add to
//! the day's spending, insert the entries, commit.

use countersign_journal::{
    ConversationId, Event, RunEntry, RunId, RunStatus, Turn, Usage, WorkloadId,
};
use jiff::Timestamp;
use jiff::tz::Offset;

use crate::chain::Sealed;
use crate::sql::{Statement, sql};
use crate::writer::Update;
use crate::{
    Digest, Result, Store, StoreError, approvals, audit, outbox, postponements, turns, usage,
    writes,
};

const TITLE_CHARACTERS: usize = 80;

/// The next entries of one run.
pub struct Transition {
    pub run: RunId,
    pub epoch: u64,
    /// After these entries.
    pub status: RunStatus,
    pub entries: Vec<Encoded>,
    /// Read only when the run starts.
    pub idempotency: Option<Idempotency>,
}

/// A caller's name for a request, so that sending it again starts nothing new.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Idempotency {
    pub user: String,
    pub key: String,
    pub body: String,
}

impl Idempotency {
    pub(crate) fn scoped_key(&self) -> Digest {
        Digest::of_parts(&[&Digest::of(&self.user).0, self.key.as_bytes()])
    }
}

/// All that the store needs of an entry, so that the entry itself can move on.
pub struct Encoded {
    run: RunId,
    sequence: u64,
    at: Timestamp,
    sealed: Sealed,
    opening: Option<Opening>,
    model: Option<String>,
    usage: Usage,
    /// What keeps the lookup tables in step with it.
    statements: Vec<Statement>,
    ends_turn: bool,
}

struct Opening {
    conversation: ConversationId,
    ordinal: u32,
    user: String,
    agent: String,
    workload: Option<WorkloadId>,
}

impl Encoded {
    pub fn new(entry: &RunEntry) -> Self {
        let mut opening = None;
        let mut model = None;
        let mut statements = match &entry.event {
            Event::Started(start) => {
                opening = Some(Opening {
                    conversation: start.conversation,
                    ordinal: start.ordinal,
                    user: entry.context.user.clone(),
                    agent: entry.context.agent.clone(),
                    workload: start.assignment.workload.as_ref().map(|attempt| attempt.workload),
                });
                // Nobody chats with a sub-agent or a workload.
                let is_chat = entry.context.parent.is_none() && start.assignment.workload.is_none();
                start
                    .message
                    .iter()
                    .filter(|_| is_chat)
                    .map(|text| converse(entry, start.conversation, text))
                    .collect()
            }
            Event::Turn(turn) => {
                model = Some(turn.model.clone()).filter(|model| !model.is_empty());
                Vec::new()
            }
            Event::Requested(approval) => vec![approvals::opened(entry, approval)],
            Event::Forwarded(forwarding) => vec![outbox::announce(forwarding.approval, entry.at)],
            Event::Decided(decision) => approvals::closed(decision.approval, entry.at),
            Event::Intent(intent) => vec![writes::intended(entry, intent)],
            Event::Outcome(outcome) => writes::concluded(entry.run, outcome),
            Event::Postponed(put_off) => postponements::begun(entry.run, put_off),
            Event::Retried { call } => vec![postponements::ended(*call)],
            Event::Settled(settlement) => writes::settled(entry.run, settlement),
            Event::Spent(_)
            | Event::Summarised(_)
            | Event::Reached(_)
            | Event::Doubted(_)
            | Event::Refused(_)
            | Event::Recovered
            | Event::Result(_)
            | Event::Ended(_) => Vec::new(),
        };
        statements.extend(audit::note_outcome(entry));
        let usage = match &entry.event {
            Event::Turn(Turn { usage, .. }) | Event::Spent(usage) => *usage,
            _ => Usage::default(),
        };
        let run = entry.run;
        let sequence = entry.sequence;
        let at = entry.at;
        let sealed = Sealed::run(entry);
        Self { run, sequence, at, sealed, opening, model, usage, statements, ends_turn: false }
    }

    /// Storing it also ends its run's turn.
    pub fn end_turn(&mut self) {
        self.ends_turn = true;
    }
}

impl Store {
    /// Stores all of the transition, durably, or none of it.
    ///
    /// A start conflicts if its place in the conversation or its idempotency key is taken. Any
    /// other entry conflicts unless it follows the stored ones and the epoch is current. While
    /// the run is running, this node holds its lease.
    pub async fn commit(&self, transition: Transition) -> Result<()> {
        let mut update =
            Update::guarded(self.advance(&transition)?).and(spent(&transition.entries));
        let ends_turn = transition.entries.iter().any(|entry| entry.ends_turn);
        update = update.and(ends_turn.then(|| turns::end(transition.run)));
        for entry in transition.entries {
            update = update.and(entry.statements).append([entry.sealed]);
        }
        // A conversation is brought up to date when a run comes to rest, not at each step.
        let rests = transition.status != RunStatus::Running;
        self.writer.apply_or_conflict(update.and(rests.then(|| rest(transition.run)))).await?;
        if ends_turn {
            self.turn_endings.notify_waiters();
        }
        Ok(())
    }

    /// The run that this key started, and whether it was for the same body.
    pub async fn idempotent(&self, request: &Idempotency) -> Result<Option<(RunId, bool)>> {
        let query = sql!(
            "SELECT id, idempotency_body FROM runs WHERE idempotency_key = $1",
            request.scoped_key()
        )
        .brief();
        let body = Digest::of(&request.body);
        self.readers.first(query, |row| Ok((row.get(0)?, body == row.get(1)?))).await
    }

    /// The statement that moves the run's row on, and touches nothing if another got there first.
    fn advance(&self, transition: &Transition) -> Result<Statement> {
        let Transition { run, epoch, status, entries, idempotency } = transition;
        let (first, last) = entries.first().zip(entries.last()).ok_or(StoreError::Malformed)?;
        let in_order = entries.iter().zip(first.sequence..).all(|(entry, sequence)| {
            (entry.run, entry.sequence, entry.opening.is_some()) == (*run, sequence, sequence == 1)
        });
        if !in_order || first.sequence == 0 {
            return Err(StoreError::Malformed);
        }
        let running = *status == RunStatus::Running;
        let (node, lease) = running.then(|| (&*self.node, self.lease_end())).unzip();
        let model = entries.iter().rev().find_map(|entry| entry.model.as_deref());
        let updated = entries.iter().map(|entry| entry.at).max();
        Ok(match &first.opening {
            Some(opening) => sql!(
                "INSERT INTO runs (id, sequence, status, node, lease, model, updated, started,
                     conversation, ordinal, user_name, agent, idempotency_key, idempotency_body,
                     workload)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
                 ON CONFLICT DO NOTHING",
                *run,
                last.sequence,
                status.name(),
                node,
                lease,
                model,
                updated,
                first.at,
                opening.conversation,
                opening.ordinal,
                &*opening.user,
                &*opening.agent,
                idempotency.as_ref().map(Idempotency::scoped_key),
                idempotency.as_ref().map(|request| Digest::of(&request.body)),
                opening.workload,
            ),
            None => sql!(
                "UPDATE runs SET sequence = $2, status = $3, node = $4, lease = $5,
                     model = COALESCE($6, model),
                     updated = CASE WHEN updated > $7 THEN updated ELSE $7 END
                 WHERE id = $1 AND sequence = $8 AND epoch = $9",
                *run,
                last.sequence,
                status.name(),
                node,
                lease,
                model,
                updated,
                first.sequence - 1,
                *epoch,
            ),
        })
    }
}

fn spent(entries: &[Encoded]) -> Option<Statement> {
    let first = entries.first()?;
    let begun = first.opening.is_some();
    let mut sum = Usage::default();
    entries.iter().for_each(|entry| sum += entry.usage);
    (begun || sum != Usage::default()).then(|| {
        usage::spend(first.run, Offset::UTC.to_datetime(first.at).date(), begun.into(), sum)
    })
}

fn converse(entry: &RunEntry, conversation: ConversationId, message: &str) -> Statement {
    sql!(
        "INSERT INTO conversations (id, user_name, agent, title, created, updated)
         VALUES ($1, $2, $3, $4, $5, $5)
         ON CONFLICT (id) DO UPDATE SET agent = $3, updated = $5",
        conversation,
        &*entry.context.user,
        &*entry.context.agent,
        &*title(message),
        entry.at,
    )
}

fn rest(run: RunId) -> Statement {
    sql!(
        "UPDATE conversations
         SET (updated, model) =
             (SELECT r.updated, COALESCE(r.model, conversations.model) FROM runs r WHERE r.id = $1)
         WHERE id = (SELECT conversation FROM runs WHERE id = $1)",
        run
    )
}

/// The start of a message, on one line.
fn title(message: &str) -> String {
    let spaced = message.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
    let mut characters = spaced.skip(1);
    let mut title: String = characters.by_ref().take(TITLE_CHARACTERS).collect();
    if characters.next().is_some() {
        title.pop();
        title.push('…');
    }
    title
}
