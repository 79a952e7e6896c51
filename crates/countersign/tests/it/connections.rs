//! Several servers and companies, each way to sign in, and the commands that look them over.

use countersign::journal::CallStatus;
use countersign::sandbox::{self, Credentials, Quirk, SECOND_COMPANY};
use countersign_world::company::Company;
use countersign_world::fixtures::{EVERY_KIND, GERMANY};
use countersign_world::shorthand::{dead_end, pick};
use countersign_world::{ANA, Inspect, MARIA, World, WorldOptions, assert_has, tools};
use serde_json::json;

use crate::process::{Cli, HasCli};

const LOOKUP: [&str; 3] = ["call", "lookup_data", r#"{"tool": "vendors", "top": 1}"#];

#[tokio::test]
async fn each_tool_works_in_its_own_company_and_on_its_own_server() {
    let (world, elsewhere) = (World::with(GERMANY).await, World::new().await);
    world
        .configure(&format!(
            "
            connections: {{far: {{url: '{}', company: {}}}}}
            tool_configurations:
              far: {{connection: far, allow_write_operations: true, tools: {{clients: {{object: customers, allow_modify: allowed}}}}}}
            agents: {{assistant: {{tool_configurations: [books, germany, far]}}}}",
            elsewhere.server.url().replace("/BC", "/v2.0/tenant/Production"),
            sandbox::COMPANY,
        ))
        .await;
    world.modify("kunden", "C10000", json!({"city": "Kiel"})).await.last(CallStatus::Ok);
    world.modify("clients", "C10000", json!({"city": "Far"})).await.last(CallStatus::Ok);

    let germany = Company::new(world.server.url(), SECOND_COMPANY);
    assert_eq!(germany.one("customers", "number eq 'C10000'").await["city"], "Kiel");
    assert_eq!(elsewhere.customer("C10000", "city").await, "Far");
    assert_eq!(world.customer("C10000", "city").await, "Portland");
}

/// A sandbox that demands sign-in, with a connection of that `kind` to it.
async fn guarded(kind: &str) -> (World, Cli) {
    let sign_in = Some(Credentials { id: "app".into(), secret: "the-right-secret".into() });
    let sandbox = sandbox::Options { sign_in, ..Default::default() };
    let world = World::start(WorldOptions { sandbox, ..WorldOptions::default() }).await;
    let auth = match kind {
        "basic" => json!({"kind": kind, "user": "app", "key_env": "BC_SECRET"}),
        _ => json!({
            "kind": kind, "tenant": "tenant", "client_id": "app", "client_secret_env": "BC_SECRET",
            "authority": world.server.url().trim_end_matches("/BC"),
        }),
    };
    world.configure(&json!({"connections": {"erp": {"auth": auth}}}).to_string()).await;
    let cli = world.cli().await.with("BC_SECRET", "the-right-secret");
    (world, cli)
}

fn last_user(world: &World) -> String {
    world.sandbox.requests().pop().unwrap().user.unwrap()
}

#[tokio::test]
async fn an_application_signs_in_and_a_wrong_secret_is_never_shown() {
    for kind in ["basic", "client-credentials"] {
        let (world, cli) = guarded(kind).await;
        world.sandbox.set_quirks(&[Quirk::RevokedTokens, Quirk::SmallPages]);
        let count = r#"{"tool": "customers", "select": ["number"]}"#;
        assert_has(cli.ok(&["call", "lookup_data", count]).await, &[": 48 rows"]);
        assert_eq!(last_user(&world), "app");

        assert_has(Cli::new(&world.path("")).fails(&LOOKUP).await, &["BC_SECRET"]);
        let refusal = cli.with("BC_SECRET", "a-stale-secret").fails(&LOOKUP).await;
        assert_has(&refusal, &["Check"]);
        assert!(!refusal.contains("a-stale-secret"));
    }
}

#[tokio::test]
async fn each_user_signs_in_as_themselves_and_a_change_is_sent_as_its_approver() {
    let (world, cli) = guarded("delegated").await;
    world.configure(&tools("customers: {approval_rules: [{approvers: [maria]}]}")).await;
    assert_has(cli.fails(&LOOKUP).await, &["connect"]);
    for user in [ANA, MARIA] {
        cli.pipe(&["connect", "erp", "--as", user], &format!("{user}~first\n")).await;
        // A refresh token works once, so this also shows that the next one was kept.
        cli.ok(&[&LOOKUP[..], &["--as", user]].concat()).await;
        assert_eq!(last_user(&world), user);
    }
    let change = r#"{"tool": "customers", "key": "C10000", "values": {"city": "Bern"}}"#;
    let run = cli.json(&["call", "modify_record", change]).await;
    cli.ok(&["approvals", "approve", run["approvals"][0]["id"].as_str().unwrap(), "--as", MARIA])
        .await;
    let change = world.writes().into_iter().find(|it| it.method == "PATCH").unwrap();
    assert_eq!(change.user.unwrap(), MARIA);
}

#[tokio::test]
async fn a_mistaken_connect_leaves_a_working_sign_in_alone() {
    let (_world, cli) = guarded("delegated").await;
    cli.pipe(&["connect", "erp"], "ana~first\n").await;
    assert!(!cli.run(&["connect", "erp"], "ana~first\n").await.success, "that token is spent");
    cli.ok(&LOOKUP).await;
}

#[tokio::test]
async fn discover_lists_each_kind_of_object() {
    let world = World::new().await;
    let cli = world.cli().await;
    for (kind, parts) in [
        ("api-page", ["Currency Exchange Rates", "larkspur/rentals/v1.0"]),
        ("web-service", ["SalesOrder", "CreditControl"]),
        ("table", ["Reason Code", "231"]),
        ("report", ["Customer - List", "101"]),
        ("bc-agent", ["CREDIT", "AGENT"]),
    ] {
        assert_has(cli.ok(&["discover", kind]).await, &parts);
    }
}

#[tokio::test]
async fn doctor_tries_everything_and_changes_nothing() {
    let world = World::with_tools(EVERY_KIND).await;
    let before = world.company.list("customers").await;
    let findings = world.cli().await.json(&["doctor"]).await;
    let findings = pick(findings, &["subject", "check", "health"]).to_string();
    for check in ["sign-in", "company", "metadata", "companion"] {
        assert_has(&findings, &[&json!(["connection erp", check, "ok"]).to_string()]);
    }
    for tool in ["customers", "orderLines", "itemSales", "reasons"] {
        assert_has(&findings, &[&json!([format!("tool books/{tool}"), "read", "ok"]).to_string()]);
    }
    assert_eq!(world.company.list("customers").await, before);
    assert!(world.writes().iter().all(|it| it.path_and_query.contains("/Countersign_")));
}

#[tokio::test]
async fn doctor_names_a_lost_field_a_wrong_company_and_a_server_that_is_down() {
    let world = World::with_tools("customers: {field_rules: {shoeSize: {hidden: true}}}").await;
    let cli = world.cli().await;
    assert_has(cli.fails(&["doctor"]).await, &["failed  tool books/customers", "shoeSize"]);
    world.configure("connections: {erp: {company: Larkspur}}").await;
    assert_has(
        cli.fails(&["doctor"]).await,
        &["failed  connection erp, company", sandbox::COMPANY],
    );
    let (_socket, url) = dead_end();
    world.configure(&format!("connections: {{erp: {{url: '{url}/BC'}}}}")).await;
    assert_has(cli.fails(&["doctor"]).await, &["failed  connection erp, sign-in", "Check"]);
}
