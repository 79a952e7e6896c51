use countersign_journal::{CallStatus, Event, Settlement};
use countersign_store::Store;
use countersign_store::audit::{CallRecord, Filter};
use futures::TryStreamExt as _;

use crate::fixture::{Engine, on_both_engines};
use crate::script::{Script, outcome};

async fn pages(store: &Store, outcome: Option<CallStatus>, size: usize) -> Vec<CallRecord> {
    let (mut all, mut before) = (Vec::new(), None);
    loop {
        let page =
            store.search(&Filter { outcome, ..Filter::default() }, before, size).await.unwrap();
        assert!(page.len() <= size);
        let Some((last, _)) = page.last() else { return all };
        before = Some(*last);
        all.extend(page.into_iter().map(|(_, record)| record));
    }
}

on_both_engines!(pages_of_any_size_and_outcome_are_the_trail_backwards);
async fn pages_of_any_size_and_outcome_are_the_trail_backwards(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    for status in CallStatus::ALL.iter().filter(|it| **it != CallStatus::Unknown) {
        let mut script = Script::asking("Look");
        script.create("Q1").create("Q2");
        let call = script.call();
        if *status != CallStatus::Pending {
            script.answer(call, *status);
        }
        script.commit(&store).await;
        Script::asking("A run with no call").commit(&store).await;
    }
    for happened in [None, Some(true), Some(false)] {
        let mut script = Script::asking("Lose the reply");
        let call = script.call();
        let write = script.intend(call, 0, "lost");
        script.conclude(outcome(call, 0, CallStatus::Unknown, Vec::new()));
        script.answer(call, CallStatus::Unknown);
        if let Some(happened) = happened {
            script.push(Event::Settled(Settlement {
                write,
                by: Some("ana".into()),
                happened,
                outcome: None,
            }));
        }
        script.commit(&store).await;
    }
    let mut trail: Vec<_> = store.trail(&Filter::default()).try_collect().await.unwrap();
    trail.reverse();
    for size in [1, 2, 100] {
        assert_eq!(pages(&store, None, size).await, trail);
        for status in CallStatus::ALL {
            let wanted: Vec<_> = trail.iter().filter(|it| it.outcome == *status).cloned().collect();
            assert!(!wanted.is_empty(), "{status}");
            assert_eq!(pages(&store, Some(*status), size).await, wanted, "{status}");
            let filter = Filter { outcome: Some(*status), ..Filter::default() };
            let mut exported: Vec<_> = store.trail(&filter).try_collect().await.unwrap();
            exported.reverse();
            assert_eq!(exported, wanted, "{status}");
        }
    }
}
