//! The log and the metrics say what happened, and nothing of what it was about.

use countersign_world::company::HTTP;
use countersign_world::database::Engine;
use countersign_world::http::Reply;
use countersign_world::shorthand::pick;
use countersign_world::{ANA, MARIA, World, assert_has, on_both_engines};
use serde_json::{Value, json};

use super::{CREATE, id, line};
use crate::process::{HasCli, Server};

on_both_engines!(the_log_has_a_line_for_each_request_write_and_run_and_no_secret_or_value);
async fn the_log_has_a_line_for_each_request_write_and_run_and_no_secret_or_value(engine: Engine) {
    let world = World::on(engine, "").await;
    let cli = world.cli().await;
    let create = json!([{"calls": [{"create_record": line("Canary line")}, {"canary": {}}]}, {"say": "Canary answer"}]);
    cli.script("Canary question", &create.to_string());
    let token = cli.token(ANA, "run,approve").await;
    let mut serve = cli.command(&["serve", "--log-format", "json", "--log-level", "debug"]);
    serve.stderr(std::fs::File::create(world.path("log")).unwrap());
    let server = Server::start(serve).await;
    let (api, link) = (server.api(&token), cli.ok(&["link", ANA, "--url", &server.url]).await);
    let run = api.post("runs?wait=true", json!({"message": "Canary question"})).await.ok();
    api.decide(&run, json!({"decision": "approve"})).await.ok();
    Reply::to(HTTP.get(link.trim())).await;
    Reply::to(HTTP.get(format!("{}/canary?canary", server.url))).await;

    let log = cli.read("log");
    let lines: Vec<Value> = log.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    let of = |message| lines.iter().filter(|it| it["message"] == message).collect::<Vec<_>>();
    assert_eq!(
        pick(of("request"), &["method", "route", "status"]),
        json!([
            ["POST", "/api/v1/runs", 200],
            ["POST", "/api/v1/approvals/{id}", 200],
            ["GET", "/sign-in/link/{secret}", 200],
            ["GET", null, 404],
        ])
    );
    assert_eq!(
        pick(of("write"), &["level", "run", "tool", "outcome"]),
        json!([["info", id(&run), "journalLines", "ok"]])
    );
    assert_eq!(
        pick(of("run"), &["run", "user", "agent", "status", "calls"]),
        json!([[id(&run), ANA, "assistant", "completed", 2]])
    );
    for secret in ["canary", "Canary", "\"7.25", &token, link.trim().rsplit('/').next().unwrap()] {
        assert!(!log.contains(secret), "{secret} is in:\n{log}");
    }
}

#[tokio::test]
async fn the_log_is_silent_unless_asked_and_is_text_by_default() {
    let world = World::new().await;
    let cli = world.cli().await;
    let call = ["call", "describe_tool", r#"{"tool": "vendors"}"#];
    assert_eq!(cli.run(&call, "").await.errors, "");
    let log = cli.with("COUNTERSIGN_LOG_LEVEL", "info").run(&call, "").await.errors;
    let run = world
        .runtime
        .work(ANA)
        .agent_work(None, &Default::default())
        .await
        .unwrap()
        .items
        .remove(0);
    assert_has(log, &[&format!("INFO run run={} user=\"ana\"", run.run)]);
}

on_both_engines!(metrics_count_what_happened_and_need_their_scope);
async fn metrics_count_what_happened_and_need_their_scope(engine: Engine) {
    let world = World::on(engine, "").await;
    let cli = world.cli().await;
    cli.script("Look", "[{calls: [lookup_data: {tool: vendors}]}, {say: Done.}]");
    let (server, token) = (cli.serve().await, cli.token(ANA, "run,approve").await);
    let (api, create) = (server.api(&token), format!("{CREATE}?wait=true"));
    api.post("runs?wait=true", json!({"message": "Look"})).await.ok();
    api.post(&create, json!({"tool": "vendors", "values": {}})).await.ok();
    api.decide(&api.post(&create, line("Paper")).await.ok(), json!({"decision": "approve"}))
        .await
        .ok();
    api.post(&create, line("Ink")).await.ok();

    let scrape =
        |token: &str| Reply::to(HTTP.get(format!("{}/metrics", server.url)).bearer_auth(token));
    let monitor = cli.token(ANA, "metrics").await;
    let metrics = scrape(&monitor).await.text;
    let expected = [
        r#"runs_total{status="completed"} 3"#,
        r#"runs_total{status="failed"} 0"#,
        r#"calls_total{verdict="allowed"} 1"#,
        r#"calls_total{verdict="confirmation"} 1"#,
        r#"calls_total{verdict="denied"} 1"#,
        r#"writes_total{outcome="ok"} 1"#,
        "runs_under_way 0",
        "open_approvals 1",
        "unsettled_writes 0",
        r#"model_seconds_bucket{le="+Inf"} 2"#,
        "read_seconds_count 1",
        "write_seconds_count 1",
    ];
    expected.iter().for_each(|it| assert_has(&metrics, &[&format!("\ncountersign_{it}\n")]));

    scrape("").await.problem(401);
    scrape(&token).await.problem(403);
    assert_eq!(scrape(&cli.token(ANA, "admin").await).await.status, 200);
    server.api(&monitor).get("configuration").await.problem(403);
    cli.fails(&["token", MARIA, "--scope", "metrics"]).await;
}
