//! The HTTP API: who is let in, and how it answers.

use countersign_world::company::HTTP;
use countersign_world::fixtures::{ENTRY, ENTRY_SCRIPT};
use countersign_world::http::{Api, Reply};
use countersign_world::shorthand::pick;
use countersign_world::{ANA, MARIA, OTTO, World, assert_has, soon};
use reqwest::Method;
use serde_json::{Value, json};

use crate::process::{Cli, HasCli, Server};

const NO_ID: &str = "00000000-0000-0000-0000-000000000000";

struct Served {
    world: World,
    cli: Cli,
    server: Server,
    /// Ana's, with every scope but `mcp`.
    api: Api,
}

impl Served {
    async fn new() -> Self {
        let world = World::new().await;
        let cli = world.cli().await;
        cli.script(ENTRY, ENTRY_SCRIPT);
        let server = cli.listen(&["serve", "--host", "books.test"]).await;
        let api = server.api(&cli.token(ANA, "run,approve,admin").await);
        Self { world, cli, server, api }
    }

    async fn token(&self, user: &str, scopes: &str) -> Api {
        self.server.api(&self.cli.token(user, scopes).await)
    }

    /// A run that waits for Ana, and its path.
    async fn proposal(&self) -> (Value, String) {
        let run = self.api.post("runs?wait=true", json!({"message": ENTRY})).await.ok();
        let path = format!("runs/{}", run["id"].as_str().unwrap());
        (run, path)
    }
}

#[tokio::test]
async fn every_route_refuses_a_caller_without_its_scope() {
    let served = Served::new().await;
    let mut holders = Vec::new();
    for scope in ["run", "approve", "admin", "mcp"] {
        holders.push((scope, served.token(ANA, scope).await));
    }
    let description = served.server.api("").get("openapi.json").await.ok();
    let paths = description["paths"].as_object().unwrap();
    assert!(paths.contains_key("/api/v1/approvals/{id}"));
    for (template, operations) in paths {
        let parts =
            template.split('/').map(|part| if part.starts_with('{') { NO_ID } else { part });
        let url = served.server.url.clone() + &parts.collect::<Vec<_>>().join("/");
        for (method, operation) in operations.as_object().unwrap() {
            println!("{method} {template}");
            let request = || HTTP.request(method.to_uppercase().parse().unwrap(), &url);
            Reply::to(request()).await.problem(401);
            Reply::to(request().bearer_auth("made-up")).await.problem(401);
            let admitted = operation["security"].as_array().unwrap();
            for (scope, api) in &holders {
                if *scope == "mcp" || !admitted.contains(&json!({"token": [scope]})) {
                    Reply::to(request().bearer_auth(&api.token)).await.problem(403);
                }
            }
        }
    }
}

#[tokio::test]
async fn only_an_approve_token_of_the_right_user_decides() {
    let served = Served::new().await;
    let ((run, path), approve) = (served.proposal().await, json!({"decision": "approve"}));
    for (user, scope) in [(ANA, "mcp"), (ANA, "run"), (ANA, "admin"), (MARIA, "approve")] {
        served.token(user, scope).await.decide(&run, approve.clone()).await.problem(403);
    }
    assert_eq!(served.api.get("approvals").await.ok(), run["approvals"]);
    served.token(MARIA, "run").await.get(&path).await.problem(404);
    served.token(MARIA, "run").await.get(&format!("{path}/events")).await.problem(404);
    assert_eq!(served.token(OTTO, "run").await.get(&path).await.ok(), run);
    served.cli.fails(&["token", ANA, "--scope", "mcp,approve"]).await;
    served.cli.fails(&["token", MARIA, "--scope", "admin"]).await;
    assert_eq!(served.world.writes(), []);
}

#[tokio::test]
async fn a_token_ends_with_its_revocation_or_its_user() {
    let served = Served::new().await;
    let maria = served.token(MARIA, "run").await;
    assert_eq!(pick(maria.get("agents").await.ok(), &["id"]), json!([["assistant"]]));
    served.world.configure("users: {maria: null}").await;
    maria.get("agents").await.problem(401);

    let tokens = served.cli.json(&["tokens"]).await;
    assert!(!tokens.to_string().contains(&served.api.token));
    let anas = tokens.as_array().unwrap().iter().find(|it| it["holder"] == ANA).unwrap();
    served.cli.ok(&["tokens", "--revoke", anas["id"].as_str().unwrap()]).await;
    served.api.get("agents").await.problem(401);
}

#[tokio::test]
async fn a_foreign_host_name_is_refused() {
    let Served { api, .. } = &Served::new().await;
    let with_host =
        async |host| Reply::to(api.request(Method::GET, "agents").header("Host", host)).await;
    assert_has(with_host("other.test").await.problem(403), &["--host other.test"]);
    with_host("books.test:8787").await.ok();
    with_host("localhost").await.ok();
    assert_eq!(Reply::to(HTTP.get(format!("{}/healthz", api.url))).await.text, "ok");
}

#[tokio::test]
async fn every_mistake_is_a_problem_that_names_its_cause() {
    let Served { api, .. } = &Served::new().await;
    for (body, status, cause) in [
        (json!({"text": "Hello"}), 400, "`message`"),
        (json!({"message": "Hello", "invoke": "auto"}), 400, "tools-only"),
        (json!({"message": " "}), 422, "message"),
        (json!({"message": "Hello", "agent": "asistant"}), 404, "`assistant`"),
        (json!({"message": "Hello", "conversation": NO_ID}), 404, "conversation"),
    ] {
        assert_has(api.post("runs", body).await.problem(status), &[cause]);
    }
    api.get("runs/seven").await.problem(400);
    api.get(&format!("runs/{NO_ID}")).await.problem(404);
    api.get(&format!("runs/{NO_ID}?wait=soon")).await.problem(400);
    assert_has(api.get("nothing").await.problem(404), &["openapi.json"]);
    Reply::to(api.request(Method::PATCH, "runs")).await.problem(405);
}

#[tokio::test]
async fn a_request_that_is_repeated_with_its_key_is_carried_out_once() {
    let Served { api, world, .. } = &Served::new().await;
    let send = async |path: &str, body: &Value| {
        let request = api.request(Method::POST, &format!("{path}?wait=true"));
        Reply::to(request.header("Idempotency-Key", "one").json(body)).await
    };
    let create = json!({"tool": "journalLines", "values": {"accountNumber": "6100", "amount": 5}});
    let run = send("agents/assistant/tools/create_record", &create).await.ok();
    assert_eq!(send("agents/assistant/tools/create_record", &create).await.ok(), run);
    send("runs", &json!({"message": ENTRY})).await.problem(409);

    let approval = format!("approvals/{}", run["approvals"][0]["id"].as_str().unwrap());
    let approve = json!({"decision": "approve", "values": {"amount": 4.25}});
    assert_eq!(send(&approval, &approve).await.ok(), send(&approval, &approve).await.ok());
    send(&approval, &json!({"decision": "reject"})).await.problem(409);
    assert_eq!(pick(world.company.journal_lines().await, &["amount"]), json!([[4.25]]));
}

/// The id and name of each stored event.
fn stored_events(stream: &str) -> Vec<(&str, &str)> {
    let events = stream.split("\n\n").filter_map(|event| {
        let field = |name| event.lines().find_map(|line| line.strip_prefix(name));
        field("id: ").zip(field("event: "))
    });
    events.collect()
}

#[tokio::test]
async fn events_follow_a_run_through_its_approval_and_resume_after_any() {
    let served = Served::new().await;
    let (api, (run, path)) = (&served.api, served.proposal().await);
    let events = || api.request(Method::GET, &format!("{path}/events"));
    let following = events().send().await.unwrap();
    assert_eq!(following.headers()["content-type"], "text/event-stream");
    api.decide(&run, json!({"decision": "approve"})).await.ok();

    let stream = soon(following.text()).await.unwrap();
    let all = stored_events(&stream);
    let names: Vec<_> = all.iter().map(|(_, name)| *name).collect();
    assert_eq!(names, ["started", "turn", "approval", "decided", "result", "turn", "ended"]);
    for (at, (id, _)) in all.iter().enumerate() {
        let rest = Reply::to(events().header("Last-Event-ID", *id)).await.text;
        assert_eq!(stored_events(&rest), all[at + 1..]);
    }
}

#[tokio::test]
async fn a_message_can_be_answered_with_the_events_that_its_run_stores() {
    let served = Served::new().await;
    let api = &served.api;
    let start = api.request(Method::POST, "runs").json(&json!({"message": ENTRY}));
    let following = start.header("accept", "text/event-stream").send().await.unwrap();
    let events = following.headers()["content-location"].to_str().unwrap().replace("/api/v1/", "");
    let run = api.get(&events.replace("/events", "?wait=true")).await.ok();
    api.decide(&run, json!({"decision": "approve"})).await.ok();

    let (live, stored) = (soon(following.text()).await.unwrap(), api.get(&events).await.text);
    let numbered = |stream: &str| -> Vec<String> {
        stream.split("\n\n").filter(|it| it.contains("\nid: ")).map(str::to_owned).collect()
    };
    assert_eq!(numbered(&live).len(), 7);
    assert_eq!(numbered(&live), numbered(&stored));
}

#[tokio::test]
async fn a_run_is_cancelled_and_found_again_in_its_conversation() {
    let served = Served::new().await;
    let (api, (run, path)) = (&served.api, served.proposal().await);
    let cancelled = api.post(&format!("{path}/cancel"), json!({})).await.ok();
    assert_eq!(cancelled["status"], "cancelled");
    assert_eq!(pick(api.get("conversations").await.ok(), &["id"]), json!([[run["conversation"]]]));
    let conversation = format!("conversations/{}", run["conversation"].as_str().unwrap());
    assert_eq!(api.get(&conversation).await.ok(), json!([cancelled]));
}

#[tokio::test]
async fn a_file_is_its_owners_alone() {
    let served = Served::new().await;
    let upload =
        served.api.request(Method::POST, "files?name=prices.csv").body("item,price\nA,1.50\n");
    let file = Reply::to(upload).await.ok();
    assert_eq!(file["tables"], json!(["prices"]));
    let path = format!("files/{}", file["id"].as_str().unwrap());
    assert_eq!(served.api.get(&path).await.text, "item,price\nA,1.50\n");
    served.token(MARIA, "run").await.get(&path).await.problem(404);
}

#[tokio::test]
async fn an_administrator_inspects_through_the_api_what_the_commands_show() {
    let served = Served::new().await;
    let Served { api, cli, .. } = &served;
    for (path, command) in [
        ("agents/assistant/rights?user=rita", &["explain", "--as", "rita"][..]),
        ("agents/assistant/description?tool=items", &["describe", "items"]),
        ("tool-configurations/books/tools/items/schema", &["schema", "items"]),
        ("connections/erp/objects?type=report", &["discover", "report"]),
    ] {
        assert_eq!(api.get(path).await.ok(), cli.json(command).await);
    }
    assert_eq!(api.post("doctor", json!({})).await.ok(), cli.json(&["doctor"]).await);

    let readings = || {
        served
            .world
            .sandbox
            .requests()
            .iter()
            .filter(|it| it.path_and_query.contains("$metadata"))
            .count()
    };
    let verbs = async || api.get("agents/assistant/tools").await.ok().to_string();
    assert_has(verbs().await, &["lookup_data", "create_record"]);
    let cached = readings();
    assert!(!verbs().await.contains("delete_record"));
    assert_eq!(readings(), cached);
    api.post("metadata/refresh", json!({})).await.ok();
    verbs().await;
    assert!(readings() > cached);
}
