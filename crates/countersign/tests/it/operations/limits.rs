//! Past each stated limit comes a refusal that says which, and the server goes on.

use countersign_world::database::Engine;
use countersign_world::http::Reply;
use countersign_world::model::{calls, round, says};
use countersign_world::{ANA, MARIA, World, assert_has, on_both_engines};
use futures::future::join_all;
use reqwest::Method;
use serde_json::json;

use super::{CREATE, id, silence};
use crate::process::HasCli;

on_both_engines!(runs_under_way_are_limited_for_each_user_and_for_the_node);
async fn runs_under_way_are_limited_for_each_user_and_for_the_node(engine: Engine) {
    let world = World::on(engine, "").await;
    let cli = world.cli().await;
    let _provider = silence(&world).await;
    let server = cli.listen(&["serve", "--runs-per-user", "2", "--runs-per-node", "3"]).await;
    let ana = server.api(&cli.token(ANA, "run").await);
    let maria = server.api(&cli.token(MARIA, "run").await);
    let hello = || json!({"message": "Hello"});

    let first = ana.post("runs", hello()).await.ok();
    let burst = join_all((0..20).map(|_| ana.post("runs", hello()))).await;
    let (taken, refused): (Vec<_>, Vec<_>) = burst.iter().partition(|it| it.status == 200);
    assert_eq!(taken.len(), 1);
    for reply in refused.into_iter().chain([&ana.post(CREATE, json!({})).await]) {
        assert_has(reply.problem(429), &["You have too many runs", "the limit is 2"]);
        assert_eq!(reply.headers["retry-after"], "1");
    }
    maria.post("runs", hello()).await.ok();
    let full = maria.post("runs", hello()).await;
    assert_has(full.problem(503), &["This server has too many runs", "the limit is 3"]);
    assert_eq!(full.headers["retry-after"], "1");

    ana.post(&format!("runs/{}/cancel", id(&first)), json!({})).await.ok();
    maria.post("runs", hello()).await.ok();
}

on_both_engines!(one_users_flood_is_refused_and_holds_up_nobody_else);
async fn one_users_flood_is_refused_and_holds_up_nobody_else(engine: Engine) {
    let world = World::on(engine, "").await;
    let cli = world.cli().await;
    let server = cli.listen(&["serve", "--requests-per-second", "1"]).await;
    let ana = server.api(&cli.token(ANA, "run").await);
    let maria = server.api(&cli.token(MARIA, "run").await);
    let flood = join_all((0..50).map(|_| ana.get("agents"))).await;
    assert!(flood.iter().any(|reply| reply.status == 200));
    let refused = flood.iter().find(|reply| reply.status != 200).unwrap();
    assert_has(refused.problem(429), &["the limit is 1 a second"]);
    assert_eq!(refused.headers["retry-after"], "1");
    maria.get("agents").await.ok();
}

#[tokio::test]
async fn a_body_that_is_too_large_or_too_deep_is_refused() {
    let world = World::new().await;
    let cli = world.cli().await;
    let server = cli.serve().await;
    let api = server.api(&cli.token(ANA, "run,approve,admin").await);
    let send = |method, path: &str, body: String| Reply::to(api.request(method, path).body(body));
    assert_has(
        send(Method::POST, "runs", " ".repeat((8 << 20) + 1)).await.problem(413),
        &["8 MiB"],
    );

    let nested = |open: &str, close: &str| open.repeat(100_000) + "1" + &close.repeat(100_000);
    let (list, approval) =
        (nested("[", "]"), format!("approvals/{}", countersign::journal::ApprovalId::fresh()));
    send(Method::POST, "runs", format!(r#"{{"message": "Hi", "files": {list}}}"#))
        .await
        .problem(400);
    send(
        Method::POST,
        &approval,
        format!(r#"{{"decision": "approve", "values": {{"a": {list}}}}}"#),
    )
    .await
    .problem(400);
    for (path, body) in
        [("configuration", nested(r#"{"users":"#, "}")), ("configuration/users/ana", list.clone())]
    {
        send(Method::PUT, path, body).await.problem(422);
    }
    send(Method::POST, "imports", nested(r#"{"a":"#, "}")).await.problem(422);

    let arguments = format!(r#"{{"tool": "salesQuotes", "values": {{"a": {list}}}}}"#);
    assert_has(send(Method::POST, CREATE, arguments.clone()).await.problem(422), &["32 levels"]);

    // What a model writes cannot be refused, but must not make its run unreadable.
    let mut turn = calls([("create_record", json!({}))]);
    turn.calls[0].arguments.clone_from(&arguments);
    world.model.replies(move |it| Ok(if round(it) == 0 { turn.clone() } else { says("No.") }));
    let run = api.get(&format!("runs/{}", world.ask("Nest").await.id)).await.ok();
    assert_eq!(
        [&run["calls"][0]["status"], &run["calls"][0]["arguments"]],
        ["invalid", &arguments]
    );
}
