//! What a call's next step and its verdict must be, given only the events that the run took.

use countersign_journal::{CallId, CallState, CallStep, Event, Ruling, RunEntry, Verdict};

/// Gives the name of the step, so that the caller can tell what it has reached.
pub fn check(call: CallId, state: &CallState, taken: &[RunEntry], seed: u64) -> &'static str {
    let events = || taken.iter().map(|entry| &entry.event);
    let request = events().rev().find_map(|event| match event {
        Event::Requested(it) if it.proposal.call == call => Some(it),
        _ => None,
    });
    let ruling = events().find_map(|event| match event {
        Event::Decided(it) if Some(it.approval) == request.map(|it| it.id) => Some(&it.ruling),
        _ => None,
    });
    let has_written = events().any(|event| match event {
        Event::Intent(it) => it.call == call,
        Event::Outcome(it) => it.call == call,
        _ => false,
    });
    let last_word = events().find_map(|event| match event {
        Event::Result(it) if it.call == call => it.verdict,
        _ => None,
    });

    let is_put_off = events().rev().find_map(|event| match event {
        Event::Postponed(it) if it.call == call => Some(true),
        Event::Retried { call: it } if *it == call => Some(false),
        _ => None,
    });

    let verdict = match last_word {
        Some(Verdict::Denied(_)) => last_word,
        _ if request.is_some() => Some(Verdict::Confirmation),
        _ => last_word.or(has_written.then_some(Verdict::Allowed)),
    };
    assert_eq!(state.verdict(), verdict, "seed {seed}");

    match (state.next(), request, ruling) {
        (CallStep::Begin, None, _) if !has_written => "begin",
        (CallStep::Conclude, None, _) if has_written => "conclude",
        (CallStep::Wait, Some(_), None) => "wait",
        (CallStep::Wait, Some(_), Some(Ruling::Approved { .. })) if is_put_off == Some(true) => {
            "wait out"
        }
        (CallStep::Report { ruling: Ruling::Expired, .. }, _, Some(Ruling::Expired)) => "report",
        (
            CallStep::Write { approved, .. },
            Some(request),
            Some(Ruling::Approved { plans: edited, .. }),
        ) if is_put_off != Some(true) => {
            let plans = if edited.is_empty() { &request.plans } else { edited };
            assert_eq!(approved.as_ref(), Some(plans), "seed {seed}");
            if edited.is_empty() { "write" } else { "write as edited" }
        }
        (step, ..) => panic!("seed {seed}: {step:?} after {request:?} and {ruling:?}"),
    }
}
