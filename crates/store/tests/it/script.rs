//! Builds legal runs, an event at a time.

use countersign_journal::{
    Approval, ApprovalId, Approvers, Call, CallId, CallResult, CallStatus, Card, Change, Context,
    ConversationId, Decision, Draft, End, Event, FORMAT, Intent, Invocation, Operation, Outcome,
    Plan, Proposal, Ruling, Run, RunEntry, RunId, Start, Stored, Turn, Usage, Values, WriteId,
};
use countersign_store::{Encoded, Store, Transition};
use jiff::{SignedDuration, Timestamp};

pub const EARLY: Timestamp = Timestamp::constant(1_750_000_000, 0);

pub fn early(seconds: i64) -> Timestamp {
    EARLY + SignedDuration::from_secs(seconds)
}

pub fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| (*name).to_owned()).collect()
}

pub fn values(pairs: &[(&str, &str)]) -> Values {
    pairs.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect()
}

pub fn start(message: &str) -> Start {
    Start {
        briefed: Vec::new(),
        conversation: ConversationId::fresh(),
        ordinal: 0,
        message: Some(message.into()),
        context: String::new(),
        files: Vec::new(),
        untrusted: false,
        assignment: Default::default(),
        invocation: Invocation::Automatic,
        prefix: None,
    }
}

pub fn plan(effect: &str) -> Plan {
    Plan {
        is_mcp: false,
        connection: "erp".into(),
        company: "Example".into(),
        operation: Operation::Create,
        key: Values::new(),
        parent: Values::new(),
        draft: Draft {
            tool: "quotes".into(),
            object: "salesQuotes".into(),
            values: values(&[("amount", "-12.50")]),
            children: Vec::new(),
        },
        attachments: Vec::new(),
        etags: Vec::new(),
        unique_values: Values::new(),
        target: format!("target of {effect}"),
        effect: effect.into(),
    }
}

pub fn quote(number: &str) -> Stored {
    Stored {
        former_number: None,
        object: "salesQuotes".into(),
        key: format!("key-of-{number}"),
        number: Some(number.into()),
        parent_number: None,
        values: values(&[("amount", "-12.50")]),
    }
}

pub fn outcome(call: CallId, row: usize, status: CallStatus, stored: Vec<Stored>) -> Outcome {
    let text = format!("it is {status}");
    Outcome { stored, ..Outcome::new(call, row, status, text) }
}

/// Each event happens a second after the last.
#[derive(Clone)]
pub struct Script {
    pub run: Run,
    pub context: Context,
    pub entries: Vec<RunEntry>,
    committed: usize,
}

impl Script {
    pub fn asking(message: &str) -> Self {
        Self::begin("ana", start(message), EARLY)
    }

    pub fn begin(user: &str, start: Start, at: Timestamp) -> Self {
        let context = Context {
            agent: format!("desk-of-{user}"),
            user: user.into(),
            acting_user: user.into(),
            configuration: 1,
            ..Context::default()
        };
        let (run, event) = (RunId::fresh(), Event::Started(start));
        let entry =
            RunEntry { format: FORMAT, run, sequence: 1, at, context: context.clone(), event };
        Self {
            run: Run::begin(entry.clone()).unwrap(),
            context,
            entries: vec![entry],
            committed: 0,
        }
    }

    pub fn push(&mut self, event: Event) -> &mut Self {
        let entry = RunEntry {
            format: FORMAT,
            run: self.run.id,
            sequence: self.run.sequence + 1,
            at: self.run.updated + SignedDuration::from_secs(1),
            context: self.context.clone(),
            event,
        };
        self.run.apply(entry.clone()).unwrap();
        self.entries.push(entry);
        self
    }

    pub fn turn(&mut self, calls: Vec<Call>) -> &mut Self {
        let usage = Usage { input: 100, output: 7, ..Usage::default() };
        self.push(Event::Turn(Turn { model: "small".into(), calls, usage, ..Turn::default() }))
    }

    pub fn calls<const N: usize>(&mut self, calls: [(&str, &str); N]) -> [CallId; N] {
        let calls = calls.map(|(verb, arguments)| Call {
            id: CallId::fresh(),
            provider_id: String::new(),
            verb: verb.into(),
            arguments: arguments.into(),
        });
        self.turn(calls.to_vec());
        calls.map(|call| call.id)
    }

    pub fn call(&mut self) -> CallId {
        self.calls([("create_record", r#"{"tool":"quotes"}"#)])[0]
    }

    pub fn request(&mut self, call: CallId, users: &[&str], except: &[&str]) -> ApprovalId {
        let (id, now) = (ApprovalId::fresh(), self.run.updated);
        let changes = vec![Change::new("quotes", Operation::Create)];
        self.push(Event::Requested(Box::new(Approval {
            id,
            proposal: Proposal::new(call, changes, None, now),
            plans: vec![plan("approved")],
            card: Card::default(),
            approvers: Approvers { users: names(users), except: names(except) },
            stake: None,
            state: None,
            is_for_responders: false,
            expires: now + SignedDuration::from_hours(24),
        })));
        id
    }

    pub fn decide(&mut self, approval: ApprovalId, ruling: Ruling) -> &mut Self {
        self.push(Event::Decided(Decision { approval, ruling }))
    }

    pub fn intend(&mut self, call: CallId, row: usize, effect: &str) -> WriteId {
        let id = WriteId::fresh();
        self.push(Event::Intent(Box::new(Intent {
            undoes: None,
            lookalikes: None,
            sent_as: None,
            id,
            call,
            row,
            plan: plan(effect),
            before: values(&[("amount", "3")]),
            approvers: Vec::new(),
            movement: None,
            proposed_effect: None,
            uses: Vec::new(),
        })));
        id
    }

    pub fn conclude(&mut self, outcome: Outcome) -> &mut Self {
        self.push(Event::Outcome(outcome))
    }

    pub fn answer(&mut self, call: CallId, status: CallStatus) -> &mut Self {
        self.push(Event::Result(CallResult::new(call, status, format!("it is {status}"))))
    }

    /// A whole call that creates a quote.
    pub fn create(&mut self, number: &str) -> &mut Self {
        let call = self.call();
        self.intend(call, 0, number);
        self.conclude(outcome(call, 0, CallStatus::Ok, vec![quote(number)]));
        self.answer(call, CallStatus::Ok)
    }

    pub fn end(&mut self) -> &mut Self {
        self.turn(Vec::new()).push(Event::Ended(End::COMPLETED))
    }

    /// The events since the last transition.
    pub fn transition(&mut self, epoch: u64) -> Transition {
        let entries = self.entries[self.committed..].iter().map(Encoded::new).collect();
        self.committed = self.entries.len();
        Transition {
            run: self.run.id,
            epoch,
            status: self.run.status(),
            entries,
            idempotency: None,
        }
    }

    pub async fn commit(&mut self, store: &Store) -> RunId {
        store.commit(self.transition(0)).await.unwrap();
        self.run.id
    }
}
