//! What is wrong with a configuration reaches each front end as data.

use countersign_world::http::Reply;
use countersign_world::shorthand::pick;
use countersign_world::{ANA, World, assert_has};
use reqwest::Method;
use serde_json::{Value, json};

use crate::process::{Cli, HasCli};

#[tokio::test]
async fn the_api_gives_the_code_and_path_of_errors_and_warnings() {
    let world = World::new().await;
    let cli = world.cli().await;
    let server = cli.serve().await;
    let api = server.api(&cli.token(ANA, "admin").await);
    let put = async |body| {
        Reply::to(api.request(Method::PUT, "configuration/agents/new").json(&body)).await
    };

    let refused = put(json!({"memory": "much", "users": ["nobody"]})).await;
    assert_has(refused.problem(422), &["agents.new.memory: Expected `true` or `false`."]);
    let refused: Value = serde_json::from_str(&refused.text).unwrap();
    assert_eq!(
        pick(&refused["problems"], &["code", "path", "line"]),
        json!([
            ["wrong-type", ["agents", "new", "memory"], null],
            ["unknown-name", ["agents", "new", "users", "0"], null],
        ])
    );

    let applied =
        put(json!({"users": [ANA], "model": "m", "tool_choice": "lookup_dta"})).await.ok();
    assert_has(
        applied["warnings"][0].as_str().unwrap(),
        &["agents.new.tool_choice: Unknown tool choice `lookup_dta`. Did you mean `lookup_data`?"],
    );
    assert_eq!(
        pick(&applied["problems"], &["code", "path", "line"]),
        json!([["unknown-name", ["agents", "new", "tool_choice"], null]])
    );
}

#[tokio::test]
async fn check_prints_problems_as_json_and_knows_the_verbs_with_no_configuration_in_force() {
    let folder = tempfile::TempDir::new().unwrap();
    let cli = Cli::new(folder.path());
    let write = |setting: &str| {
        let start = "providers: {p: {kind: scripted}}\nagents:\n  a:\n    users: ['*']";
        cli.write("mine/a.yaml", &format!("{start}\n    {setting}"));
    };
    let places = |printed: &Value| pick(&printed["problems"], &["code", "path", "file", "line"]);

    write("tool_choice: lookup_dta");
    for command in [&["check", "mine"][..], &["check", "mine", "--offline"]] {
        let printed = cli.json(command).await;
        assert_has(printed["warnings"][0].as_str().unwrap(), &["a.yaml:5: Unknown tool choice"]);
        assert_eq!(
            places(&printed),
            json!([["unknown-name", ["agents", "a", "tool_choice"], "mine/a.yaml", 5]])
        );
    }

    write("memry: false");
    let printed = cli.run(&["check", "mine", "--json"], "").await;
    assert!(!printed.success);
    assert_has(&printed.errors, &["a.yaml:5: Unknown key `memry`."]);
    assert_eq!(
        places(&serde_json::from_str(&printed.out).unwrap()),
        json!([["unknown-key", ["agents", "a", "memry"], "mine/a.yaml", 5]])
    );
}
