//! What is wrong with a configuration reaches each front end as data.

use countersign::config::{self, Code};
use countersign::{Applied, Context, Effect, Error, Failure, Options, Runtime, Tool};
use reqwest::Method;
use serde_json::{Map, Value, json};

use crate::process::{Cli, Reply};
use crate::shorthand::pick;
use crate::world::{ANA, World, assert_has};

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

struct Weather;

impl Tool for Weather {
    type Arguments = Map<String, Value>;

    const NAME: &'static str = "weather";
    const DESCRIPTION: &'static str = "Tells the weather.";

    async fn call(&self, _: Context<'_>, _: Self::Arguments) -> Result<Effect, Failure> {
        Ok("Rain.".into())
    }
}

#[tokio::test]
async fn a_programs_own_tool_can_be_chosen_and_listed() {
    let world = World::new().await;
    world.configure("agents: {assistant: {tool_choice: weather, tools: [weather]}}").await;
    let (_, config) = world.runtime.configuration().await.unwrap();
    let codes = |runtime: &Runtime| {
        Vec::from_iter(runtime.setup(ANA).warnings(&config).iter().map(|it| it.code))
    };
    assert_eq!(codes(&world.runtime), [Code::UnknownName, Code::NoEffect]);
    let program = Runtime::new(world.store.clone(), Options::default().with_tool(Weather));
    assert_eq!(codes(&program), []);
}

/// Submits the configuration in force, with `from` replaced by `to` in its JSON.
async fn submit_with(world: &World, from: &str, to: &str) -> Result<Applied, Error> {
    let text = json!(world.runtime.configuration().await.unwrap().1).to_string();
    assert_has(&text, &[from]);
    world.runtime.setup(ANA).submit(config::parse(&text.replace(from, to)).unwrap(), None).await
}

#[tokio::test]
async fn a_fault_that_was_there_is_a_warning_but_hides_no_other_at_its_path() {
    let world = World::with_tools("customers: {usage: Old, row_filter: shoeSize gt 9}").await;
    world
        .configure(
            "profiles: {lean: {objects: {vendors: {clear_layout: true, fields: [hatSize]}}}}
agents: {assistant: {profile: lean}}",
        )
        .await;
    let places = |problems: &[config::Problem]| {
        let misfits = problems.iter().filter(|it| it.code == Code::DoesNotFit);
        let mut places = Vec::from_iter(misfits.map(|it| it.path[3..].join(".")));
        places.sort();
        places
    };

    let applied = submit_with(&world, "Old", "New").await.unwrap();
    assert_eq!(places(&applied.warnings), ["customers.row_filter", "vendors.profile"]);
    for (fault, place) in [("shoeSize", "customers.row_filter"), ("hatSize", "vendors.profile")] {
        let Err(Error::Configuration(problems)) = submit_with(&world, fault, "gloveSize").await
        else {
            panic!("another fault in {place} was let through");
        };
        assert_eq!(places(&problems.0), [place]);
    }
}
