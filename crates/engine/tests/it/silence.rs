//! Business Central takes connections and never answers, before any tool has been bound.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use countersign_journal::CallStatus;
use countersign_runtime::Ask;
use countersign_world::{ANA, Inspect, MARIA, RITA, World, assert_has, soon};
use futures::future::join_all;
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};

/// Gives an address that leads to the server at `url`. A connection that is made while `hangs`
/// stays open and silent for ever.
async fn proxy(url: &str, hangs: Arc<AtomicBool>) -> String {
    let upstream = url.trim_start_matches("http://").trim_end_matches("/BC").to_owned();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        let mut held = Vec::new();
        while let Ok((mut client, _)) = listener.accept().await {
            if hangs.load(Ordering::SeqCst) {
                held.push(client);
                continue;
            }
            let mut server = TcpStream::connect(&upstream).await.unwrap();
            tokio::spawn(
                async move { tokio::io::copy_bidirectional(&mut client, &mut server).await },
            );
        }
    });
    address
}

#[tokio::test]
async fn every_user_is_told_so_and_all_works_once_it_answers_again() {
    let world = World::new().await;
    let hangs = Arc::new(AtomicBool::new(true));
    let address = proxy(world.server.url(), hangs.clone()).await;
    world.configure(&format!("connections: {{erp: {{url: '{address}/BC'}}}}")).await;
    world.script("Who", "- calls: [lookup_data: {tool: customers}]");
    let asking = [ANA, MARIA, RITA].map(|user| world.send(Ask::new(user, "Who")));
    for run in soon(join_all(asking)).await {
        assert_has(run.told(CallStatus::Failed), &["Business Central is not answering", &address]);
    }

    hangs.store(false, Ordering::SeqCst);
    let lookup = || world.lookup(json!({"tool": "customers"}));
    soon(async { while lookup().await.statuses() != [CallStatus::Ok] {} }).await;
    assert_eq!(world.numbers("customers", "country eq 'JP'").await, ["C10400"]);
}
