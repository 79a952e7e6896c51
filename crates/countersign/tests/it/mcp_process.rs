//! MCP from the real binary: over stdio, and from a server that is killed.

use countersign_world::database::Postgres;
use countersign_world::mcp::Mcp;
use countersign_world::{ANA, World, WorldOptions, assert_has, soon, tools};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::process::HasCli;

#[tokio::test]
#[ignore = "needs PostgreSQL: run it under .ci/postgres"]
async fn a_request_sent_again_after_its_node_died_in_mid_write_writes_once() {
    let postgres = Postgres::fresh().await;
    let yaml = &tools("vendors: {allow_create: allowed, marker_field: website}");
    let world =
        World::start(WorldOptions { yaml, postgres: Some(postgres), ..WorldOptions::default() })
            .await;
    let cli = world.cli().await;
    let token = cli.token(ANA, "mcp").await;
    let (first, second) = tokio::join!(cli.listen(&["serve", "--lease", "2"]), cli.serve());
    let [doomed, other] =
        [&first, &second].map(|it| Mcp { origin: it.url.clone(), token: token.clone() });
    let create = json!({"tool": "vendors", "values": {"displayName": "Once"}});

    let hold = world.sandbox.hold_writes();
    let lost = tokio::spawn(doomed.request("create_record", &create.to_string()).send());
    soon(hold.reached()).await;
    first.kill().await;
    drop(hold);
    lost.await.unwrap().unwrap_err();

    let again = other.call("create_record", create).await;
    assert_eq!(again["status"], "ok");
    assert_has(again["text"].as_str().unwrap(), &["not carried out again", "reply was lost"]);
    assert_eq!(world.writes().len(), 1);
}

#[tokio::test]
async fn over_stdio_a_bad_message_is_answered_and_the_next_is_served() {
    let world = World::new().await;
    let mut server = world.cli().await.command(&["mcp"]).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut answer = async |message: &str| {
        input.write_all(format!("{message}\n").as_bytes()).await.unwrap();
        let line = soon(output.next_line()).await.unwrap().expect("it has stopped");
        let reply: Value = serde_json::from_str(&line).unwrap();
        json!([reply["id"], reply["error"]["code"]])
    };
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"}});
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});
    let answers = [
        answer(&hello.to_string()).await,
        answer("{cut").await,
        answer(r#"{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": 7}"#).await,
        answer(&"x".repeat((8 << 20) + 1)).await,
        answer(r#"{"jsonrpc": "2.0", "id": 3, "method": "ping"}"#).await,
    ];
    let expected = json!([[1, null], [null, -32700], [2, -32600], [null, -32600], [3, null]]);
    assert_eq!(json!(answers), expected);
    drop(input);
    assert!(soon(server.wait()).await.unwrap().success());
}
