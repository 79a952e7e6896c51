//! Business Central's own permissions and approval limits narrow ours.

use countersign_journal::{CallStatus, Layer};
use countersign_runtime::{RightVerdict, RunView};
use countersign_world::shorthand::{dead_end, quote};
use countersign_world::{ANA, Inspect, World, assert_has, tools};
use serde_json::json;

use crate::cover::go_away;
use crate::people::{approve, deciders, request};

/// Each has every right here. What they have in Business Central is in the sandbox's `security.rs`.
async fn company(read: &str) -> World {
    let names = ["accountant", "controller", "director", "sales", "trainee", "leaver"];
    let user =
        |it| format!("{it}: {{email: {it}@Larkspur.example, permission_sets: [everything]}}");
    let users = names.map(user).join(", ");
    World::with(&format!("{{users: {{{users}}}, business_central_rights: {{{read}: true}}}}")).await
}

async fn reads(world: &World, user: &str, tool: &str) -> bool {
    let run = world.call_as(user, "lookup_data", json!({"tool": tool, "top": 1})).await;
    run.statuses() == [CallStatus::Ok]
}

#[tokio::test]
async fn a_user_needs_each_right_in_business_central_too() {
    let world = company("permissions").await;
    let expected = [
        ("sales", [true, false]),
        ("accountant", [true, true]),
        ("director", [true, true]),
        ("leaver", [false, false]),
        (ANA, [false, false]),
    ];
    for (user, rights) in expected {
        let held = [reads(&world, user, "customers").await, reads(&world, user, "vendors").await];
        assert_eq!(held, rights, "{user}");
    }
    request(&world, "sales", "C10000").await.last(CallStatus::Pending);
    assert_has(
        request(&world, "accountant", "C10000").await.told(CallStatus::Denied),
        &["Business Central"],
    );

    let rights = world.runtime.setup(ANA).explain(None, "accountant").await.unwrap();
    let modify =
        rights.iter().find(|it| it.tool == "customers" && it.operation == "modify").unwrap();
    assert_eq!(
        (modify.verdict, modify.layer),
        (RightVerdict::Denied, Some(Layer::BusinessCentralPermissions))
    );
}

#[tokio::test]
async fn business_central_never_widens_a_right_and_is_not_asked_for_each_call() {
    let world = company("permissions").await;
    world.configure("users: {director: {permission_sets: [reading]}}").await;
    let (version, _) = world.runtime.configuration().await.unwrap();
    let asked = || {
        world
            .sandbox
            .requests()
            .iter()
            .filter(|it| it.path_and_query.contains("automation"))
            .count()
    };
    let before = asked();
    request(&world, "director", "C10000").await.last(CallStatus::Denied);
    assert!(reads(&world, "director", "customers").await);
    assert_eq!(asked(), before);

    world.runtime.setup(ANA).read_rights_from_erp().await.unwrap();
    assert_eq!(world.runtime.configuration().await.unwrap().0, version);
}

#[tokio::test]
async fn what_was_read_last_holds_while_business_central_is_down() {
    let world = company("permissions").await;
    let (_socket, url) = dead_end();
    let (_, before) = world.runtime.configuration().await.unwrap();
    world.configure(&format!("connections: {{erp: {{url: '{url}'}}}}")).await;
    assert!(world.runtime.setup(ANA).read_rights_from_erp().await.is_err());
    assert_eq!(world.runtime.configuration().await.unwrap().1.learned, before.learned);
}

async fn quote_for(world: &World, amount: u32) -> RunView {
    let mut quote = quote(&format!("Q{amount}"), &[("1000", 1)]);
    quote["children"]["salesQuoteLines"][0]["unitPrice"] = amount.into();
    world.call_as("sales", "create_record", quote).await
}

#[tokio::test]
async fn a_request_goes_up_the_chain_to_the_first_whose_limit_covers_it() {
    let world = company("approval_setup").await;
    let rule = "salesQuotes: {approval_rules: [{approvers: [accountant], not_requester: true}]}";
    world.configure(&tools(rule)).await;
    let expected = [
        (4_000, "accountant"),
        (6_000, "controller for accountant"),
        (60_000, "director for accountant"),
    ];
    for (amount, decider) in expected {
        assert_eq!(deciders(&world, &quote_for(&world, amount).await).await, [decider]);
    }
    let run = quote_for(&world, 7_000).await;
    let refusal = approve(&world, "accountant", &run).await.unwrap_err().to_string();
    assert_has(refusal, &["accountant may approve up to 5,000"]);
    approve(&world, "controller", &run).await.unwrap().last(CallStatus::Ok);
}

#[tokio::test]
async fn a_substitute_is_held_to_their_own_limit() {
    let world = company("approval_setup").await;
    world.configure(&tools("salesQuotes: {approval_rules: [{approvers: [controller]}]}")).await;
    go_away(&world, "controller", 1, "accountant").await;
    let small = quote_for(&world, 4_000).await;
    assert_eq!(deciders(&world, &small).await, ["controller", "accountant for controller"]);
    assert_eq!(deciders(&world, &quote_for(&world, 6_000).await).await, ["controller"]);

    let raise = countersign_world::shorthand::edit("salesQuoteLines.1.quantity", "3");
    let run = world.decide("accountant", &small, raise).await.unwrap();
    assert_eq!(deciders(&world, &run).await, ["controller"]);
    assert!(world.writes().is_empty());
}
