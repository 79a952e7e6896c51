use countersign_journal::{
    ApprovalId, CallId, CallStatus, Event, Ruling, Settlement, SimilarWrites, WriteId,
};
use jiff::{SignedDuration, Timestamp};

use crate::fixture::{Engine, on_both_engines};
use crate::script::{Script, outcome, start};

fn hours_ago(hours: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(hours)
}

on_both_engines!(open_approvals_are_listed_oldest_first);
async fn open_approvals_are_listed_oldest_first(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let request = async |user, age, users: &[&str], except: &[&str]| {
        let mut script = Script::begin(user, start("Please"), hours_ago(age));
        let call = script.call();
        let approval = script.request(call, users, except);
        (script.commit(&store).await, approval, script)
    };
    let (named, ..) = request("ana", 3, &["bo", "cy", "bo"], &["ana", "cy"]).await;
    let (anyone, ..) = request("bo", 2, &[], &["cy"]).await;
    let (expired, approval, mut script) = request("cy", 25, &["cy"], &[]).await;

    // One at a time, so that each is found from the one before.
    let open = async |user, limit| {
        let mut runs = Vec::new();
        let mut after = None;
        while runs.len() < limit {
            let Some(next) = store.open_approvals(user, after, 1).await.unwrap().pop() else {
                break;
            };
            after = Some((next.requested, next.id));
            runs.push(next.run);
        }
        runs
    };
    assert_eq!(open(None, 9).await, [expired, named, anyone]);
    // Who may decide can change while they wait, so the store leaves none of these out.
    assert_eq!(open(Some("di"), 9).await, [expired, named, anyone]);
    assert_eq!(open(Some("di"), 1).await, [expired]);
    assert_eq!(store.expired_approvals(9).await.unwrap(), [expired]);

    script.decide(approval, Ruling::Expired).commit(&store).await;
    assert_eq!(open(None, 9).await, [named, anyone]);
    assert_eq!(open(Some("cy"), 9).await, [named, anyone]);
    assert_eq!(store.expired_approvals(9).await.unwrap(), []);
    assert_eq!(store.approval_run(approval).await.unwrap(), Some(expired));
    assert_eq!(store.approval_run(ApprovalId::fresh()).await.unwrap(), None);
}

on_both_engines!(a_write_counts_as_similar_while_it_may_have_happened);
async fn a_write_counts_as_similar_while_it_may_have_happened(engine: Engine) {
    use CallStatus::{Failed, Ok, Unknown};
    // Its age in hours, its outcome and a person's finding; then whether repeated and unsettled.
    let cases = [
        (1, None, None, true, false),
        (1, Some(Ok), None, true, false),
        (25, Some(Ok), None, false, false),
        (1, Some(Failed), None, false, false),
        (1, Some(Unknown), None, true, true),
        (25, Some(Unknown), None, false, true),
        (1, Some(Unknown), Some(true), true, false),
        (1, Some(Unknown), Some(false), false, false),
    ];
    let database = engine.database().await;
    let store = database.open().await;
    let mut waiting = Vec::new();
    for case @ (age, status, finding, repeated, unsettled) in cases {
        let effect = format!("{case:?}");
        let mut script = Script::begin("ana", start("Write"), hours_ago(age));
        let call = script.call();
        let write = script.intend(call, 0, &effect);
        if let Some(status) = status {
            script.conclude(outcome(call, 0, status, Vec::new()));
        }
        if let Some(happened) = finding {
            script.push(Event::Settled(Settlement {
                write,
                by: Some("bo".into()),
                happened,
                outcome: None,
            }));
        }
        let run = script.commit(&store).await;
        if unsettled {
            waiting.push((call, run));
        }

        let target = format!("target of {effect}");
        let similar = async |except| store.similar_writes(&target, &effect, except).await.unwrap();
        assert_eq!(
            similar(CallId::fresh()).await,
            SimilarWrites { repeated, unsettled },
            "{effect}"
        );
        assert_eq!(similar(call).await, SimilarWrites::default());
        assert_eq!(store.write_run(write).await.unwrap(), Some(run));
    }
    let mut unsettled = store.unsettled_calls().await.unwrap();
    unsettled.sort();
    assert_eq!(unsettled, waiting);
    assert_eq!(store.write_run(WriteId::fresh()).await.unwrap(), None);
}
