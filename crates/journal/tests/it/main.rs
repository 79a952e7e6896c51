//! The state machine is offered events at random, and must keep its invariants whatever it takes.
#![allow(clippy::unwrap_used, clippy::panic)]

mod concerns;
mod edits;
mod plans;
mod steps;

use std::collections::BTreeSet;

use countersign_journal::{
    Approval, ApprovalId, Approvers, Call, CallId, CallResult, CallStatus, Card, Context,
    ConversationId, Decision, Draft, End, Event, FORMAT, Intent, Layer, Operation, Outcome, Plan,
    Postponement, Proposal, Ruling, Run, RunEntry, RunId, RunStatus, Start, Turn, Verdict, WriteId,
};
use fastrand::Rng;
use jiff::Timestamp;

fn entry(run: RunId, sequence: u64, event: Event) -> RunEntry {
    RunEntry {
        format: FORMAT,
        run,
        sequence,
        at: Timestamp::UNIX_EPOCH,
        context: Context::default(),
        event,
    }
}

fn started() -> RunEntry {
    let start = Start {
        briefed: Vec::new(),
        conversation: ConversationId::fresh(),
        ordinal: 0,
        message: Some("Go".into()),
        context: String::new(),
        files: Vec::new(),
        untrusted: false,
        invocation: Default::default(),
        prefix: None,
        assignment: Default::default(),
    };
    entry(RunId::fresh(), 1, Event::Started(start))
}

/// One of two, so that an intent often differs from what was approved.
fn plan(rng: &mut Rng) -> Plan {
    Plan {
        is_mcp: false,
        connection: "erp".into(),
        company: "A".into(),
        operation: Operation::Create,
        key: Default::default(),
        parent: Default::default(),
        draft: Draft::default(),
        attachments: Vec::new(),
        etags: Vec::new(),
        unique_values: Default::default(),
        target: String::new(),
        effect: rng.choice(["100", "900"]).unwrap().into(),
    }
}

fn event(run: &Run, rng: &mut Rng) -> Event {
    let calls: Vec<CallId> = run.calls().map(|(call, _)| call.id).collect();
    let call = rng
        .choice(calls.into_iter().rev().take(3).collect::<Vec<_>>())
        .unwrap_or_else(CallId::fresh);
    let row = rng.usize(..2);
    let status = *rng.choice(CallStatus::ALL).unwrap();
    match rng.u8(..19) {
        0..2 => {
            let call = |_| Call {
                id: CallId::fresh(),
                provider_id: String::new(),
                verb: "write".into(),
                arguments: String::new(),
            };
            Event::Turn(Turn { calls: (0..rng.usize(1..3)).map(call).collect(), ..Turn::default() })
        }
        2..4 => Event::Requested(Box::new(Approval {
            id: ApprovalId::fresh(),
            proposal: Proposal::new(call, Vec::new(), None, Timestamp::UNIX_EPOCH),
            plans: vec![plan(rng), plan(rng)],
            card: Card::default(),
            approvers: Approvers { users: Vec::new(), except: Vec::new() },
            stake: None,
            state: None,
            is_for_responders: true,
            expires: Timestamp::MAX,
        })),
        4..7 => {
            let approvals: Vec<_> =
                run.calls().flat_map(|(_, it)| &it.approvals).map(|it| it.approval.id).collect();
            let approved = Ruling::Approved {
                by: "ana".into(),
                on_behalf_of: None,
                edits: Default::default(),
                plans: Vec::new(),
                comment: None,
            };
            let ruling = if rng.bool() { approved } else { Ruling::Expired };
            Event::Decided(Decision {
                approval: rng.choice(approvals).unwrap_or_else(ApprovalId::fresh),
                ruling,
            })
        }
        7..11 => Event::Intent(Box::new(Intent {
            undoes: None,
            lookalikes: None,
            sent_as: None,
            id: WriteId::of(call, row),
            call,
            row,
            plan: plan(rng),
            before: Default::default(),
            approvers: Vec::new(),
            movement: None,
            proposed_effect: None,
            uses: Vec::new(),
        })),
        11..14 => Event::Outcome(Outcome::new(call, row, status, "")),
        16 => {
            Event::Postponed(Postponement { call, cause: String::new(), retry_at: Timestamp::MAX })
        }
        17..19 => Event::Retried { call },
        14 => Event::Result(CallResult::new(call, status, "")),
        _ => Event::Ended(End { status: *rng.choice(RunStatus::ALL).unwrap(), ..End::COMPLETED }),
    }
}

#[test]
fn whatever_is_offered_a_write_is_sent_once_as_approved_and_every_call_gets_one_result() {
    let mut approved_writes = 0;
    let mut ended = 0;
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let mut taken = vec![started()];
        let mut run = Run::begin(taken[0].clone()).unwrap();
        for _ in 0..150 {
            let offered = entry(run.id, run.sequence + 1, event(&run, &mut rng));
            let before = format!("{run:?}");
            match run.apply(offered.clone()) {
                Ok(()) => taken.push(offered),
                Err(_) => {
                    assert_eq!(format!("{run:?}"), before, "seed {seed}: a refusal changed the run")
                }
            }
        }
        for (call, state) in run.calls() {
            let count =
                |is: &dyn Fn(&Event) -> bool| taken.iter().filter(|it| is(&it.event)).count();
            let results = count(&|event| matches!(event, Event::Result(it) if it.call == call.id));
            assert!(results == 1 || results == 0 && run.end.is_none(), "seed {seed}");
            for (row, intent) in state
                .writes
                .iter()
                .enumerate()
                .filter_map(|(row, it)| Some((row, it.intent.as_ref()?)))
            {
                // Only an intent that was taken back before it had an outcome may come again.
                let story = taken.iter().filter_map(|entry| match &entry.event {
                    Event::Intent(it) if it.id == intent.id => Some('i'),
                    Event::Outcome(it) if (it.call, it.row) == (call.id, row) => Some('o'),
                    Event::Postponed(it) if it.call == call.id => Some('p'),
                    _ => None,
                });
                let story = String::from_iter(story).replace("ip", "").replace('p', "");
                assert!(["i", "io"].contains(&&*story), "seed {seed}: {story}");
                if let Some(last) = state.approvals.last() {
                    assert!(matches!(last.ruling, Some(Ruling::Approved { .. })), "seed {seed}");
                    assert_eq!(intent.plan, last.approval.plans[row], "seed {seed}");
                    approved_writes += 1;
                }
            }
        }
        ended += usize::from(run.end.is_some());
        let stored = taken
            .iter()
            .map(|it| serde_json::from_str(&serde_json::to_string(it).unwrap()).unwrap());
        assert_eq!(
            format!("{:?}", Run::replay(stored).unwrap()),
            format!("{run:?}"),
            "seed {seed}"
        );
    }
    assert!(
        approved_writes > 20 && ended > 20,
        "the events reach too little: {approved_writes}, {ended}"
    );
}

#[test]
fn whatever_is_offered_each_calls_next_step_and_verdict_follow_from_its_events() {
    let verdicts = [None, Some(Verdict::Allowed), Some(Verdict::Denied(Layer::ToolSetting))];
    let mut reached = BTreeSet::new();
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let mut taken = vec![started()];
        let mut run = Run::begin(taken[0].clone()).unwrap();
        for _ in 0..150 {
            let mut event = event(&run, &mut rng);
            match &mut event {
                Event::Result(result) => result.verdict = rng.choice(verdicts).unwrap(),
                Event::Decided(Decision { ruling: Ruling::Approved { plans, .. }, .. })
                    if rng.bool() =>
                {
                    *plans = vec![plan(&mut rng), plan(&mut rng)];
                }
                _ => {}
            }
            let offered = entry(run.id, run.sequence + 1, event);
            if run.apply(offered.clone()).is_err() {
                continue;
            }
            taken.push(offered);
            let mut waits = false;
            for (call, state) in run.calls() {
                let step = steps::check(call.id, state, &taken, seed);
                waits |= step.starts_with("wait");
                reached.insert(step);
            }
            assert_eq!(
                waits,
                run.open_approvals().count() + run.postponed().count() > 0,
                "seed {seed}"
            );
        }
    }
    let steps = ["begin", "conclude", "report", "wait", "wait out", "write", "write as edited"];
    assert_eq!(reached, steps.into());
}
