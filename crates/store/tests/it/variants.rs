//! Which kinds of event the released stores hold. A new variant does not compile until it is
//! listed here, and then fails until a release has stored it or it is given a reason.

use std::collections::BTreeSet;

use countersign_journal::{Administration, Consequence, Entry, Event, Ruling, Stage};

use crate::fixture::{Engine, on_both_engines};
use crate::release::Release;

/// Each variant that no released store holds, and why.
const NOT_HELD: &[(&str, &str)] = &[
    ("Stage::Begun", "only a tool that a program registers through the library causes it"),
    ("Event::Postponed", "it is new in format 2"),
    ("Event::Doubted", "it is new in format 2"),
    ("Event::Refused", "it is new in format 2"),
    ("Event::Forwarded", "it is new in format 2"),
    ("Event::Retried", "it is new in format 2"),
];

trait Variant {
    fn name(&self) -> &'static str;
}

macro_rules! variants {
    ($($type:ident: $($variant:ident)*;)*) => {
        const ALL: &[&str] = &[$($(concat!(stringify!($type), "::", stringify!($variant)),)*)*];

        $(impl Variant for $type {
            fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => concat!(stringify!($type), "::", stringify!($variant)),)*
                }
            }
        })*
    };
}

variants! {
    Event: Started Turn Spent Summarised Doubted Refused Reached Requested Forwarded Decided Intent Outcome
        Postponed Retried Result Settled Recovered Ended;
    Stage: Frozen Begun Delegated Suspended;
    Consequence: State HandedTo Detached AnsweredBy Described;
    Ruling: Approved Rejected Expired Withdrawn;
    Administration: Configured TokenIssued TokenRevoked SignedIn SignInRefused SignedOut LinkIssued
        PasswordSet SecretSet SecretRemoved Connected Pruned BackupRestored DecisionRefused;
}

fn names(entry: &Entry) -> Vec<&'static str> {
    let event = match entry {
        Entry::Administration(entry) => return vec![entry.event.name()],
        Entry::Run(entry) => &entry.event,
    };
    let within = match event {
        Event::Reached(progress) => Some(progress.stage.name()),
        Event::Decided(decision) => Some(decision.ruling.name()),
        Event::Result(result) => result.consequence.as_ref().map(Variant::name),
        _ => None,
    };
    [event.name()].into_iter().chain(within).collect()
}

on_both_engines!(the_released_stores_hold_every_variant_that_has_no_reason_to_be_missing);
async fn the_released_stores_hold_every_variant_that_has_no_reason_to_be_missing(engine: Engine) {
    let mut missing = BTreeSet::from_iter(ALL.iter().copied());
    for release in Release::all(engine) {
        let database = release.database().await;
        for payload in database.texts("SELECT payload FROM entries WHERE payload <> ''").await {
            for name in names(&Entry::read(&payload).unwrap()) {
                missing.remove(name);
            }
        }
    }
    assert_eq!(missing, NOT_HELD.iter().map(|(name, _reason)| *name).collect());
}
