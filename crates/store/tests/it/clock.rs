use countersign_store::{Idempotency, Method, Transition};
use jiff::SignedDuration;

use crate::fixture::{Engine, on_both_engines};
use crate::script::Script;

const HOUR: SignedDuration = SignedDuration::from_hours(1);

on_both_engines!(an_advanced_clock_ends_a_session_on_every_node_that_shares_it);
async fn an_advanced_clock_ends_a_session_on_every_node_that_shares_it(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let other = database.open().await;
    let cookie = store.start_session("ana", Method::Link, store.now() + HOUR).await.unwrap();
    let cookie = secrecy::ExposeSecret::expose_secret(&cookie);
    assert!(other.session(cookie).await.unwrap().is_some());

    store.clock().advance(HOUR);
    store.clock().advance(-HOUR);
    assert_eq!(other.session(cookie).await.unwrap(), None);
}

on_both_engines!(an_advanced_clock_loses_neither_a_lease_nor_a_keyed_run);
async fn an_advanced_clock_loses_neither_a_lease_nor_a_keyed_run(engine: Engine) {
    let mut database = engine.database().await;
    database.options.lease = HOUR.unsigned_abs();
    let store = database.open().await;
    let mut script = Script::asking("Hello");
    script.commit(&store).await;
    store.clock().advance(HOUR * 24 * 365);
    assert_eq!(store.abandoned(10).await.unwrap(), []);
    assert!(!store.run(script.run.id).await.unwrap().unwrap().abandoned);

    let mut keyed = Script::asking("Hello");
    keyed.entries[0].at = store.now();
    let key = Idempotency { user: "ana".into(), key: "key".into(), body: "body".into() };
    store.commit(Transition { idempotency: Some(key), ..keyed.transition(0) }).await.unwrap();
    let found = store.keyed_runs("ana", store.now() - HOUR).await.unwrap();
    assert_eq!(found.iter().map(|it| it.run.id).collect::<Vec<_>>(), [keyed.run.id]);
}
