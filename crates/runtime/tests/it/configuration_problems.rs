//! Which faults of a configuration refuse it, and which are warnings.

use countersign_config::{self as config, Code};
use countersign_runtime::{Applied, Context, Effect, Error, Failure, Options, Runtime, Tool};
use countersign_world::{ANA, World, assert_has};
use serde_json::{Map, Value, json};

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
