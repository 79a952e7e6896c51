//! The reference pages name every command and every route.

use countersign_world::{World, assert_has};

use crate::process::{Cli, HasCli};

fn page(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../docs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// What is set as code in the first cell of each table row.
fn row_headings(page: &str) -> Vec<&str> {
    let cells = page.lines().filter_map(|row| row.strip_prefix("| ")?.split(" | ").next());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect()
}

async fn subcommands(cli: &Cli, command: &[&str]) -> Vec<String> {
    let help = cli.ok(&[command, &["--help"]].concat()).await;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").map(str::to_owned).collect()
}

#[tokio::test]
async fn every_command_has_a_row() {
    let (folder, page) = (tempfile::tempdir().unwrap(), page("command-line.md"));
    let (cli, mut commands) = (Cli::new(folder.path()), Vec::new());
    for command in subcommands(&cli, &[]).await {
        commands.extend(
            subcommands(&cli, &[&command]).await.iter().map(|it| format!("{command} {it}")),
        );
        commands.push(command);
    }
    assert!(commands.iter().any(|it| it == "audit verify"), "{commands:?}");
    let rows = row_headings(&page);
    commands.retain(|it| !rows.iter().any(|row| format!("{row} ").starts_with(&format!("{it} "))));
    assert_eq!(commands, [""; 0]);
}

#[tokio::test]
async fn every_route_has_a_row() {
    let (world, page) = (World::new().await, page("api.md"));
    let server = world.cli().await.serve().await;
    let description = server.api("").get("openapi.json").await.ok();
    let rows: Vec<_> = row_headings(&page).iter().filter_map(|row| row.split('?').next()).collect();
    let mut routes = Vec::new();
    for (path, methods) in description["paths"].as_object().unwrap() {
        let (path, methods) = (path.trim_start_matches("/api/v1"), methods.as_object().unwrap());
        routes.extend(methods.keys().map(|method| format!("{} {path}", method.to_uppercase())));
    }
    assert!(routes.iter().any(|it| it == "POST /runs"), "{routes:?}");
    routes.retain(|route| !rows.contains(&&**route));
    assert_eq!(routes, [""; 0]);
}

#[test]
fn every_code_of_an_error_or_of_a_run_is_named() {
    let page = page("api.md");
    let of_errors = countersign::Code::ALL.iter().map(|code| code.name());
    let of_runs = countersign::journal::EndCause::ALL.iter().map(|cause| cause.name());
    let missing = of_errors.chain(of_runs).filter(|code| !page.contains(&format!("`{code}`")));
    assert_eq!(Vec::from_iter(missing), [""; 0]);
}

#[tokio::test]
async fn completions_know_the_commands_and_need_no_store() {
    let folder = tempfile::tempdir().unwrap();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Cli::new(folder.path()).ok(&["completions", shell]).await;
        assert_has(script, &["countersign", "approvals", "without-secrets"]);
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}
