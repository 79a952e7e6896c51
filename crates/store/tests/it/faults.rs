use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use countersign_store::{Options, Store, StoreError};
use futures::FutureExt as _;
use futures::future::join_all;
use tokio::io::{AsyncReadExt as _, AsyncWriteExt as _};
use tokio::net::{TcpListener, TcpStream};
use url::Url;

use crate::fixture::{Database, Engine, on_both_engines};
use crate::script::Script;

async fn assert_whole(store: &Store, entries: u64) {
    let report = store.verify(None).await.unwrap();
    assert_eq!((report.entries, report.problems), (entries, vec![]));
}

on_both_engines!(a_failing_transition_spares_the_rest_of_its_group);
async fn a_failing_transition_spares_the_rest_of_its_group(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let mut first = Script::asking("First");
    let call = first.call();
    first.intend(call, 0, "quote");
    let repeated_intent = first.entries[2].event.clone();
    let conflicting = first.clone().transition(0);
    first.commit(&store).await;

    // Its intent breaks a unique index, after its run's row has been inserted.
    let mut failing = Script::asking("Second");
    failing.push(first.entries[1].event.clone()).push(repeated_intent);
    let sound = || Script::asking("Hello").end().transition(0);
    // On one thread, all four are queued before the writer wakes.
    let group = [sound(), failing.transition(0), conflicting, sound()];
    let outcomes = join_all(group.map(|transition| store.commit(transition))).await;

    use StoreError::{Conflict, Database};
    assert!(
        matches!(outcomes[..], [Ok(()), Err(Database(_)), Err(Conflict), Ok(())]),
        "{outcomes:?}"
    );
    assert!(store.run(failing.run.id).await.unwrap().is_none());
    assert_whole(&store, 9).await;
}

on_both_engines!(a_commit_whose_caller_has_gone_is_still_stored);
async fn a_commit_whose_caller_has_gone_is_still_stored(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let mut script = Script::asking("Hello");
    assert!(store.commit(script.transition(0)).now_or_never().is_none());
    script.end().commit(&store).await;
    assert_whole(&store, 3).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run it under .ci/postgres"]
async fn readers_and_the_writer_outlive_their_connections() {
    let database = Database::postgres().await;
    let store = database.open().await;
    let mut script = Script::asking("Hello");
    let run = script.commit(&store).await;
    join_all((0..4).map(|_| store.pulse(run))).await;
    let disconnect = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
        WHERE datname = current_database() AND pid <> pg_backend_pid()";
    database.execute(disconnect).await;

    script.end().commit(&store).await;
    assert_whole(&store, 3).await;
}

/// Passes traffic on, but once `armed` hangs up in place of the next reply that holds `tag`.
async fn relay(listener: TcpListener, server: String, tag: &'static [u8], armed: Arc<AtomicBool>) {
    while let Ok((client, _)) = listener.accept().await {
        let (mut replies, mut to_server) = TcpStream::connect(&server).await.unwrap().into_split();
        client.set_nodelay(true).unwrap();
        let (mut requests, mut to_client) = client.into_split();
        let armed = armed.clone();
        tokio::spawn(async move { tokio::io::copy(&mut requests, &mut to_server).await });
        tokio::spawn(async move {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = replies.read(&mut buffer).await {
                let reply = &buffer[..length];
                let cut = reply.windows(tag.len()).any(|it| it == tag)
                    && armed.swap(false, Ordering::SeqCst);
                if cut || to_client.write_all(reply).await.is_err() {
                    break;
                }
            }
        });
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run it under .ci/postgres"]
async fn a_commit_is_stored_once_whichever_reply_is_lost() {
    for tag in ["BEGIN", "UPDATE 1", "INSERT 0 2", "COMMIT"] {
        let database = Database::postgres().await;
        let mut url = Url::parse(database.options.database.as_ref().unwrap()).unwrap();
        let server = format!("{}:{}", url.host().unwrap(), url.port().unwrap_or(5432));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        url.set_query(Some("sslmode=disable"));
        let armed = Arc::new(AtomicBool::new(false));
        tokio::spawn(relay(listener, server, tag.as_bytes(), armed.clone()));

        let options = Options { database: Some(url.into()), ..database.options.clone() };
        let store = Store::open(options).await.unwrap();
        let mut script = Script::asking("Hello");
        script.commit(&store).await;
        armed.store(true, Ordering::SeqCst);
        script.end().commit(&store).await;

        assert!(!armed.load(Ordering::SeqCst), "the reply to {tag} was lost");
        assert_whole(&store, 3).await;
    }
}
