//! Fills a throw-away store with runs, then audits it, and prints the time and peak memory.
//!
//! `cargo run --release -p countersign-store --example scale -- ENTRIES RUNS_AT_ONCE`

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::time::Instant;

use countersign_journal::{
    Call, CallId, CallResult, CallStatus, Context, ConversationId, End, Event, FORMAT, Invocation,
    RunEntry, RunId, RunStatus, Start, Turn,
};
use countersign_store::audit::{Filter, Format, verify_evidence};
use countersign_store::{Encoded, Options, Store, StoreError, Transition};
use futures::future::try_join_all;
use jiff::Timestamp;

const ENTRIES_PER_RUN: usize = 9;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let argument = |index| std::env::args().nth(index).unwrap_or_default().parse::<usize>();
    let (Ok(entries), Ok(at_once @ 1..)) = (argument(1), argument(2)) else {
        return Err("usage: scale ENTRIES RUNS_AT_ONCE".into());
    };
    let folder = tempfile::tempdir()?;
    let store = Store::open(Options::in_folder(folder.path())).await?;
    let (everything, evidence) = (Filter::default(), folder.path().join("evidence"));
    let mut clock = Instant::now();

    let rounds = entries.div_ceil(ENTRIES_PER_RUN * at_once);
    for _ in 0..rounds {
        try_join_all((0..at_once).map(|_| run(&store))).await?;
    }
    lap(&format!("commit {} runs", rounds * at_once), &mut clock);
    let report = store.verify(None).await?;
    lap(
        &format!("verify {} entries, {} problems", report.entries, report.problems.len()),
        &mut clock,
    );
    store.export(Format::Csv, &everything, io::sink()).await?;
    lap("export CSV", &mut clock);
    store.export(Format::Evidence, &everything, File::create(&evidence)?).await?;
    lap("export evidence", &mut clock);
    verify_evidence(BufReader::new(File::open(&evidence)?), None, None)?;
    lap("verify evidence", &mut clock);
    Ok(())
}

/// Three turns and four lookups, in four commits.
async fn run(store: &Store) -> Result<(), StoreError> {
    let start = Start {
        conversation: ConversationId::fresh(),
        ordinal: 0,
        message: Some("Which customers have exceeded their credit limit?".into()),
        context: String::new(),
        files: Vec::new(),
        untrusted: false,
        commission: Default::default(),
        invocation: Invocation::Automatic,
        prefix: None,
    };
    let end = Event::Ended(End { status: RunStatus::Completed, error: None });
    let steps = [
        (vec![Event::Started(start)], RunStatus::Running),
        (two_lookups(), RunStatus::Running),
        (two_lookups(), RunStatus::Running),
        (vec![Event::Turn(Turn::default()), end], RunStatus::Completed),
    ];
    let (run, mut sequence) = (RunId::fresh(), 0);
    for (events, status) in steps {
        let entries = events.into_iter().map(|event| {
            sequence += 1;
            let (at, context) = (Timestamp::now(), Context::default());
            Encoded::new(&RunEntry { format: FORMAT, run, sequence, at, context, event })
        });
        let entries = entries.collect();
        store.commit(Transition { run, epoch: 0, status, entries, idempotency: None }).await?;
    }
    Ok(())
}

fn two_lookups() -> Vec<Event> {
    let calls = [CallId::fresh(), CallId::fresh()].map(|id| Call {
        id,
        provider_id: String::new(),
        verb: "lookup_data".into(),
        arguments: r#"{"tool":"customers","filter":"balanceDue gt creditLimit"}"#.into(),
    });
    let turn =
        Event::Turn(Turn { model: "model".into(), calls: calls.to_vec(), ..Turn::default() });
    let rows = "C10000|Example Ltd|15432.50|10000\n".repeat(15);
    let results = calls.map(|call| Event::Result(CallResult::new(call.id, CallStatus::Ok, &*rows)));
    [turn].into_iter().chain(results).collect()
}

/// Only Linux tells the peak memory.
fn lap(what: &str, clock: &mut Instant) {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown");
    println!("{what}: {:.1?}, peak memory {}", clock.elapsed(), peak.trim());
    *clock = Instant::now();
}
