//! A run is the fold of its events. It says what to do next, and refuses an event that would
//! break an invariant, so that no driver can store one.

use jiff::{SignedDuration, Timestamp};

use crate::{
    ApprovalId, ApprovalState, Attempt, Briefing, Call, CallId, CallState, CallStatus, Claim,
    Consequence, Context, Decision, Doubt, End, Event, File, Intent, Invocation, Message, Refusal,
    RunEntry, RunId, RunStatus, Settlement, Start, Summary, Turn, Usage, Use, WriteState,
};

#[derive(Debug, Clone)]
pub struct Run {
    pub id: RunId,
    /// Of the first entry.
    pub context: Context,
    pub start: Start,
    pub started: Timestamp,
    /// Of the last entry.
    pub sequence: u64,
    pub updated: Timestamp,
    /// Time spent so far, without waits, restarts and the sending of what people approved.
    pub worked: SignedDuration,
    pub rounds: Vec<Round>,
    pub summary: Option<Summary>,
    /// Each with the number of rounds before it.
    pub refusals: Vec<(usize, Refusal)>,
    pub usage: Usage,
    pub end: Option<End>,
}

/// A turn, and the state of each of its calls.
#[derive(Debug, Clone)]
pub struct Round {
    pub turn: Turn,
    pub calls: Vec<CallState>,
    pub doubt: Option<Doubt>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    AskModel,
    /// These calls of the last turn have no result yet, and can go on.
    Perform(Vec<Call>),
    /// A person must decide first or an outage end, here or in a sub-agent's run.
    Wait,
    Complete,
    Done,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the journal refuses an event: {0}")]
pub struct Illegal(pub &'static str);

pub(crate) fn ensure(holds: bool, otherwise: &'static str) -> Result<(), Illegal> {
    if holds { Ok(()) } else { Err(Illegal(otherwise)) }
}

impl Run {
    pub fn begin(entry: RunEntry) -> Result<Self, Illegal> {
        let (Event::Started(start), 1) = (entry.event, entry.sequence) else {
            return Err(Illegal("a run begins with its start"));
        };
        Ok(Self {
            id: entry.run,
            context: entry.context,
            start,
            started: entry.at,
            sequence: 1,
            updated: entry.at,
            worked: SignedDuration::ZERO,
            rounds: Vec::new(),
            summary: None,
            refusals: Vec::new(),
            usage: Usage::default(),
            end: None,
        })
    }

    pub fn replay(entries: impl IntoIterator<Item = RunEntry>) -> Result<Self, Illegal> {
        let mut entries = entries.into_iter();
        let mut run = Self::begin(entries.next().ok_or(Illegal("a run has entries"))?)?;
        entries.try_for_each(|entry| run.apply(entry))?;
        Ok(run)
    }

    /// A refused entry leaves the run as it was.
    pub fn apply(&mut self, entry: RunEntry) -> Result<(), Illegal> {
        ensure(entry.run == self.id && entry.sequence == self.sequence + 1, "out of sequence")?;
        let status = self.status();
        let settles = matches!(entry.event, Event::Settled(_));
        let recovers = matches!(entry.event, Event::Recovered);
        let is_work = status == RunStatus::Running && !recovers && !self.is_carrying_out_approval();
        ensure(settles || !status.has_ended(), "the run has ended")?;
        let may_come = status != RunStatus::Waiting || self.takes_while_waiting(&entry.event);
        ensure(may_come, "the run waits")?;
        match entry.event {
            Event::Started(_) => return Err(Illegal("a run starts once")),
            Event::Turn(turn) => self.take_turn(turn)?,
            Event::Reached(progress) => self.open_call(progress.call)?.reach(progress.stage),
            Event::Requested(approval) => {
                let call = self.open_call(approval.proposal.call)?;
                call.request(*approval, entry.context.acting_user, entry.at)?;
            }
            Event::Forwarded(forwarding) => {
                if let Some(open) = self.call_waiting_on(forwarding.approval)?.approvals.last_mut()
                {
                    open.forwardings.push(forwarding);
                }
            }
            Event::Decided(Decision { approval, ruling }) => {
                self.call_waiting_on(approval)?.decide(ruling)
            }
            Event::Intent(intent) => self.open_call(intent.call)?.intend(*intent, entry.at)?,
            Event::Outcome(outcome) => self.open_call(outcome.call)?.conclude(outcome, entry.at)?,
            Event::Postponed(put_off) => {
                self.open_call(put_off.call)?.postpone(put_off, entry.at)?
            }
            Event::Retried { call } => self.open_call(call)?.retry()?,
            Event::Result(result) => {
                let call = self.open_call(result.call)?;
                ensure(call.in_flight().is_empty(), "a sent write has no outcome")?;
                ensure(!call.waits(), "the call waits")?;
                call.result = Some(result);
            }
            Event::Settled(settlement) => self.settle(settlement)?,
            Event::Spent(usage) => self.usage += usage,
            Event::Summarised(summary) => self.summarise(summary)?,
            Event::Doubted(doubt) => self.doubt(doubt)?,
            Event::Refused(refusal) => {
                ensure(self.next() == Step::AskModel, "no turn is due")?;
                self.refusals.push((self.rounds.len(), refusal));
            }
            Event::Recovered => {}
            Event::Ended(end) => {
                ensure(end.status.has_ended(), "not a final status")?;
                ensure(self.unanswered().next().is_none(), "a call has no result")?;
                self.end = Some(end);
            }
        }
        if is_work {
            self.worked += entry.at.duration_since(self.updated);
        }
        self.sequence = entry.sequence;
        self.updated = entry.at;
        Ok(())
    }

    fn take_turn(&mut self, turn: Turn) -> Result<(), Illegal> {
        ensure(self.next() == Step::AskModel, "no turn is due")?;
        self.usage += turn.usage;
        self.rounds.push(Round {
            calls: vec![CallState::default(); turn.calls.len()],
            turn,
            doubt: None,
        });
        Ok(())
    }

    fn summarise(&mut self, summary: Summary) -> Result<(), Illegal> {
        ensure(self.next() == Step::AskModel, "a summary would part a call from its result")?;
        // Signed reasoning holds only after the very history that it followed.
        self.rounds.iter_mut().for_each(|round| round.turn.raw = None);
        self.summary = Some(summary);
        Ok(())
    }

    fn doubt(&mut self, doubt: Doubt) -> Result<(), Illegal> {
        ensure(self.may_be_doubted(&doubt), "only an answer is doubted, and once for a cause")?;
        self.rounds.last_mut().ok_or(Illegal("a run has turns"))?.doubt = Some(doubt);
        Ok(())
    }

    pub fn may_be_doubted(&self, doubt: &Doubt) -> bool {
        let mut earlier = self.rounds.iter().flat_map(|round| &round.doubt);
        self.start.invocation == Invocation::Automatic
            && self.rounds.last().is_some_and(|last| last.calls.is_empty() && last.doubt.is_none())
            && earlier.all(|it| it.is_call_as_text != doubt.is_call_as_text)
    }

    /// The call whose last approval is this one, and is open.
    fn call_waiting_on(&mut self, id: ApprovalId) -> Result<&mut CallState, Illegal> {
        let open = self.open_approvals().find(|open| open.id == id);
        self.open_call(open.ok_or(Illegal("the approval is not open"))?.proposal.call)
    }

    fn settle(&mut self, settlement: Settlement) -> Result<(), Illegal> {
        let calls = self.rounds.iter_mut().flat_map(|round| &mut round.calls);
        let write = calls
            .flat_map(|call| &mut call.writes)
            .find(|write| write.intent.as_ref().is_some_and(|it| it.id == settlement.write))
            .ok_or(Illegal("no such unknown write"))?;
        write.settle(settlement)
    }

    fn open_call(&mut self, id: CallId) -> Result<&mut CallState, Illegal> {
        let round = self.rounds.last_mut().ok_or(Illegal("no such call"))?;
        let mut calls = round.turn.calls.iter().zip(&mut round.calls);
        let (_, state) = calls.find(|(call, _)| call.id == id).ok_or(Illegal("no such call"))?;
        ensure(state.result.is_none(), "the call has its result")?;
        Ok(state)
    }

    pub fn next(&self) -> Step {
        if self.end.is_some() {
            return Step::Done;
        }
        if self.waits() {
            return Step::Wait;
        }
        // A call that has not begun may depend on one that waits.
        let one_waits = self.has_waiting_call();
        let ready = self.unanswered().filter(|(_, state)| !one_waits || state.is_decided());
        let unanswered: Vec<Call> = ready.map(|(call, _)| call.clone()).collect();
        match self.rounds.last() {
            None => Step::AskModel,
            Some(_) if !unanswered.is_empty() => Step::Perform(unanswered),
            Some(round) if round.doubt.is_some() => Step::AskModel,
            Some(round) if round.calls.is_empty() || self.handed_to().is_some() => Step::Complete,
            Some(_) if self.start.invocation == Invocation::Automatic => Step::AskModel,
            Some(_) => Step::Complete,
        }
    }

    pub fn status(&self) -> RunStatus {
        match &self.end {
            Some(end) => end.status,
            None if self.waits() => RunStatus::Waiting,
            None => RunStatus::Running,
        }
    }

    /// The model's closing words, once the run has completed with some.
    pub fn answer(&self) -> Option<&str> {
        self.closing_words().filter(|_| self.status() == RunStatus::Completed)
    }

    /// What its answer is, if it completes now.
    pub fn closing_words(&self) -> Option<&str> {
        let is_closing = |round: &&Round| round.calls.is_empty() || self.handed_to().is_some();
        self.rounds.last().filter(is_closing).map(|last| &*last.turn.text)
    }

    /// The figures and names in its answer that nothing backs.
    pub fn unsupported(&self) -> Vec<String> {
        self.end.as_ref().map(|end| Claim::unsupported(&end.claims)).unwrap_or_default()
    }

    pub fn calls(&self) -> impl Iterator<Item = (&Call, &CallState)> {
        self.rounds.iter().flat_map(Round::iter)
    }

    pub fn call(&self, id: CallId) -> Option<&CallState> {
        self.calls().find(|(call, _)| call.id == id).map(|(_, state)| state)
    }

    pub fn unanswered(&self) -> impl Iterator<Item = (&Call, &CallState)> {
        self.rounds.last().into_iter().flat_map(Round::iter).filter(|(_, it)| it.result.is_none())
    }

    pub fn consequences(&self) -> impl Iterator<Item = (CallId, &Consequence)> {
        self.calls().filter_map(|(call, state)| {
            Some((call.id, state.result.as_ref()?.consequence.as_ref()?))
        })
    }

    /// The agent that took the work on, and its run.
    pub fn handed_to(&self) -> Option<(&str, RunId)> {
        self.consequences().find_map(|(call, consequence)| match consequence {
            Consequence::HandedTo(agent) => Some((agent.as_str(), RunId::of(call))),
            _ => None,
        })
    }

    /// The processing of a workload that it is part of; none in a chat.
    pub fn attempt(&self) -> Option<&Attempt> {
        self.start.assignment.workload.as_ref()
    }

    /// The runs of the sub-agents that it has given tasks to.
    pub fn delegations(&self) -> impl Iterator<Item = RunId> {
        self.calls().filter(|(_, state)| state.delegates()).map(|(call, _)| RunId::of(call.id))
    }

    /// On whose rights it works now. In a workload, that is whoever last answered it: signing
    /// as a rule's approver is no answer, and neither is a rejection.
    pub fn acting_user(&self) -> &str {
        let answered = |_| self.calls().filter_map(|(_, state)| state.answered_by()).last();
        self.start
            .assignment
            .workload
            .as_ref()
            .and_then(answered)
            .unwrap_or(&self.context.acting_user)
    }

    /// On whose rights a call is judged. An answer to a card beside its own does not change that.
    pub fn requester_of(&self, call: CallId) -> &str {
        let first =
            self.call(call).filter(|it| it.result.is_none()).and_then(|it| it.approvals.first());
        let of_write = first.filter(|first| !first.approval.plans.is_empty());
        of_write.map_or_else(|| self.acting_user(), |first| &first.requester)
    }

    /// Whose sign-in serves to follow a write up.
    pub fn answerable_for<'a>(&'a self, intent: &'a Intent) -> &'a str {
        intent.sender().unwrap_or(self.acting_user())
    }

    /// The states that its agent entered, each with its call.
    pub fn states(&self) -> impl Iterator<Item = (CallId, &str)> {
        self.consequences().filter_map(|(call, consequence)| match consequence {
            Consequence::State(state) => Some((call, state.as_str())),
            _ => None,
        })
    }

    pub fn approval(&self, id: ApprovalId) -> Option<&ApprovalState> {
        self.calls().flat_map(|(_, state)| &state.approvals).find(|it| it.approval.id == id)
    }

    pub fn writes(&self) -> impl Iterator<Item = &WriteState> {
        self.calls().flat_map(|(_, state)| &state.writes)
    }

    /// Whether it holds any text from outside.
    pub fn is_untrusted(&self) -> bool {
        self.has_outside_data() || self.described().next().is_some()
    }

    /// The tools whose MCP servers have described themselves to it.
    pub fn described(&self) -> impl Iterator<Item = &str> {
        self.consequences().filter_map(|(_, consequence)| match consequence {
            Consequence::Described(tool) => Some(tool.as_str()),
            _ => None,
        })
    }

    /// Whether it was given text from outside, or a call has fetched some other than a description.
    pub fn has_outside_data(&self) -> bool {
        let mut answered = self.writes().filter(|write| write.outcome.is_some());
        self.start.untrusted
            || self.calls().any(|(_, state)| state.result.as_ref().is_some_and(|it| it.untrusted))
            || answered.any(|write| write.intent.as_ref().is_some_and(|it| it.plan.is_mcp))
    }

    /// What it was given and what its calls have made, oldest first.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        let results = self.calls().filter_map(|(_, state)| state.result.as_ref());
        self.start.files.iter().chain(results.flat_map(|result| &result.files))
    }

    /// What its model has been told once and for all.
    pub fn briefed(&self) -> impl Iterator<Item = &Briefing> {
        let results = self.calls().filter_map(|(_, state)| state.result.as_ref());
        self.start.briefed.iter().chain(results.flat_map(|result| &result.briefed))
    }

    /// Every right that it has used.
    pub fn uses(&self) -> impl Iterator<Item = &Use> {
        self.calls().flat_map(|(_, state)| state.uses())
    }

    /// The run's part of its conversation's history. If it has a summary, that is all of it.
    pub fn messages(&self) -> impl Iterator<Item = Message<'_>> {
        let summary = self.summary.as_ref().map(|summary| Message::user(&summary.text));
        let context = self.start.context.as_str();
        let opening = self.start.message.as_deref().map(|text| Message::User { text, context });
        let rounds = self.rounds.iter().skip(self.summary.as_ref().map_or(0, |it| it.from_round));
        summary.into_iter().chain(opening).chain(rounds.flat_map(Round::messages))
    }
}

impl Round {
    pub fn messages(&self) -> impl Iterator<Item = Message<'_>> {
        let results = self.iter().filter_map(|(call, state)| {
            let result = state.result.as_ref()?;
            Some(Message::Result { call, text: &result.text, ok: result.status == CallStatus::Ok })
        });
        let doubt = self.doubt.as_ref().map(|doubt| Message::user(&doubt.text));
        std::iter::once(Message::Assistant(&self.turn)).chain(results).chain(doubt)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Call, &CallState)> {
        self.turn.calls.iter().zip(&self.calls)
    }
}
