//! `SIGTERM` loses nothing and repeats nothing.
#![cfg(unix)]

use countersign::journal::CallStatus;
use countersign_world::company::HTTP;
use countersign_world::database::Engine;
use countersign_world::http::Reply;
use countersign_world::shorthand::until;
use countersign_world::{ANA, Inspect, World, on_both_engines, soon};
use reqwest::Method;
use serde_json::json;

use super::{ALLOWED, CREATE, id, line, silence};
use crate::process::{HasCli, Server};

async fn terminate(server: &Server) {
    server.signal("TERM").await;
    let health = async || Reply::to(HTTP.get(format!("{}/healthz", server.url))).await;
    until(async || health().await.status == 503).await;
    assert_eq!(health().await.text, "shutting down");
}

on_both_engines!(a_write_in_flight_is_recorded_and_other_runs_go_on_at_the_next_start);
async fn a_write_in_flight_is_recorded_and_other_runs_go_on_at_the_next_start(engine: Engine) {
    let world = World::on(engine, ALLOWED).await;
    let cli = world.cli().await;
    cli.script("Hello", "- say: Hello again.");
    let provider = silence(&world).await;
    let (server, token) = (cli.serve().await, cli.token(ANA, "run").await);
    let api = server.api(&token);

    let waiter = api.clone();
    let asking = tokio::spawn(async move {
        waiter.post("runs?wait=true", json!({"message": "Hello"})).await.ok()
    });
    let _request = soon(provider.accept()).await.unwrap();
    let hold = world.sandbox.hold_writes();
    let writing = api.post(CREATE, line("Paper")).await.ok();
    soon(hold.reached()).await;

    terminate(&server).await;
    let refused = api.post(CREATE, line("Too late")).await;
    assert_eq!(refused.problem(503), "This server is shutting down. Try again shortly.");
    assert_eq!(refused.headers["retry-after"], "1");

    // The run that waited for its model is let go of while the write is still out.
    let asked = soon(asking).await.unwrap();
    assert_eq!(asked["status"], "running");
    assert_eq!(world.store.abandoned(9).await.unwrap(), [id(&asked).parse().unwrap()]);

    drop(hold);
    assert!(server.exit().await.success());
    let written = world.runtime.work(ANA).run(id(&writing).parse().unwrap()).await.unwrap();
    written.last(CallStatus::Ok);
    assert_eq!(world.writes().len(), 1);

    world.configure("agents: {assistant: {provider: main}}").await;
    let next = cli.serve().await;
    let run = next.api(&token).get(&format!("runs/{}?wait=true", id(&asked))).await.ok();
    assert_eq!(run["answer"], "Hello again.");
}

on_both_engines!(an_open_event_stream_ends_and_its_approval_stays_open);
async fn an_open_event_stream_ends_and_its_approval_stays_open(engine: Engine) {
    let world = World::on(engine, "").await;
    let cli = world.cli().await;
    let (server, token) = (cli.serve().await, cli.token(ANA, "run").await);
    let run = world.call("create_record", line("Paper")).await;
    let events = server.api(&token).request(Method::GET, &format!("runs/{}/events", run.id));
    let events = soon(events.send()).await.unwrap();

    server.signal("TERM").await;
    soon(events.text()).await.expect("the stream was cut, not ended");
    assert!(server.exit().await.success());
    world.approve(&run).await.last(CallStatus::Ok);
}

#[tokio::test]
async fn a_second_signal_or_the_end_of_the_time_stops_it_with_a_failure() {
    for seconds in ["0", "600"] {
        let world = World::with(ALLOWED).await;
        let cli = world.cli().await;
        let server = cli.listen(&["serve", "--shutdown-seconds", seconds]).await;
        let hold = world.sandbox.hold_writes();
        server.api(&cli.token(ANA, "run").await).post(CREATE, line("Paper")).await.ok();
        soon(hold.reached()).await;
        if seconds != "0" {
            terminate(&server).await;
        }
        server.signal("INT").await;
        assert_eq!(server.exit().await.code(), Some(1));
    }
}
