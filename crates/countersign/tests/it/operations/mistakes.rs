//! A slip on the command line or in a request is refused, and what is printed to run does run.

use countersign_world::{ANA, World, assert_has};
use serde_json::json;
use tokio::process::Command;

use crate::process::{Cli, HasCli};

#[tokio::test]
async fn an_empty_store_gives_no_reassuring_answer() {
    let folder = tempfile::tempdir().unwrap();
    let cli = Cli::new(folder.path());
    for command in ["audit verify", "audit checkpoint", "audit export", "approvals", "tokens"] {
        let arguments: Vec<_> = command.split(' ').chain(["--data", "typo"]).collect();
        assert_has(cli.fails(&arguments).await, &["Nothing is configured yet in typo.", "--data"]);
    }
}

#[tokio::test]
async fn the_command_to_go_on_runs_as_it_is_printed() {
    let user = "Siobhán O'Neil";
    let world =
        World::with(&json!({"users": {user: {"permission_sets": ["everything"]}}}).to_string())
            .await;
    let change = json!({"tool": "customers", "key": "C10000", "values": {"city": "Cork"}});
    let call = ["call", "modify_record", &change.to_string(), "--as", user];
    let printed = world.cli().await.ok(&call).await;
    let command = printed.lines().find_map(|line| line.strip_prefix("To go on: ")).unwrap();

    let binary = std::path::Path::new(env!("CARGO_BIN_EXE_countersign"));
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).current_dir(world.path(""));
    shell.env_clear().env("HOME", world.path("")).env("PATH", binary.parent().unwrap());
    assert!(shell.output().await.unwrap().status.success(), "{command}");
    assert_eq!(world.company.one("customers", "number eq 'C10000'").await["city"], "Cork");
}

#[tokio::test]
async fn a_configuration_without_scenarios_is_told_where_they_go() {
    let folder = tempfile::tempdir().unwrap();
    let cli = Cli::new(folder.path());
    cli.ok(&["init", "mine"]).await;
    assert_has(cli.fails(&["eval", "mine"]).await, &["mine/scenarios holds no scenario"]);
}

#[tokio::test]
async fn a_file_that_cannot_be_imported_is_refused_in_one_message() {
    let folder = tempfile::tempdir().unwrap();
    let cli = Cli::new(folder.path());
    cli.write("sets.xml", "<PermissionSets>");
    assert_eq!(cli.fails(&["import", "sets.xml"]).await.matches("sets.xml").count(), 1);
}

#[test]
fn a_connection_s_address_may_name_a_tenant_and_hold_no_other_query() {
    let loads = |query: &str| {
        let url = format!("https://erp.example:7048/BC?{query}");
        countersign::config::parse(&json!({"connections": {"erp": {"url": url}}}).to_string())
            .is_ok()
    };
    let queries =
        ["tenant=north", "tenant=", "key=abc", "tenant=north&key=abc", "key=abc?tenant=north"];
    assert_eq!(queries.map(loads), [true, false, false, false, false]);
}

#[tokio::test]
async fn a_misspelt_query_parameter_is_refused_on_any_route() {
    let world = World::with("workload_types: {jobs: {agent: assistant}}").await;
    let cli = world.cli().await;
    let server = cli.serve().await;
    let api = server.api(&cli.token(ANA, "run,admin").await);
    let workload = api.post("workloads", json!({"type": "jobs", "description": "Go"})).await.ok();
    let process = format!("workloads/{}/process?wait=true&trail=true", super::id(&workload));
    let refusals = [
        (api.post(&process, json!({})).await, "trial"),
        (api.post("runs?wiat=true", json!({"message": "Go"})).await, "wait"),
        (api.get("agents/assistant/rights?usr=rita").await, "user"),
        (api.get("audit?documnet=C10000").await, "document"),
    ];
    for (reply, meant) in refusals {
        assert_has(reply.problem(400), &["Unknown parameter", meant]);
    }
    assert_eq!(api.get("work").await.ok(), json!([]));
}
