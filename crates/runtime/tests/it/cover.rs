//! Absences, forwarding and escalation.

use countersign_config::Absence;
use countersign_journal::CallStatus;
use countersign_runtime::{ApprovalView, Code, Error, Forward, RunView};
use countersign_world::database::Engine;
use countersign_world::shorthand::pick;
use countersign_world::{ANA, Inspect, MARIA, RITA, World, assert_has, on_both_engines, tools};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, ToSpan};
use serde_json::json;

use crate::people::{NORA, OMAR, approve, deciders, office, request};

/// For `days` from today.
pub async fn go_away(world: &World, user: &str, days: i32, substitute: &str) {
    let from = TimeZone::UTC.to_datetime(world.store.now()).date();
    let absence = Absence { from, to: from + days.days(), substitute: Some(substitute.into()) };
    world.runtime.account(user).set_absences(vec![absence]).await.unwrap();
}

pub async fn forward(
    world: &World,
    by: &str,
    run: &RunView,
    to: &str,
) -> Result<ApprovalView, Error> {
    let forward = Forward { to: to.into(), comment: Some("You know them".into()) };
    world.runtime.approvals(by).forward(run.approval().id, forward).await
}

on_both_engines!(a_substitute_signs_for_whoever_is_absent);
async fn a_substitute_signs_for_whoever_is_absent(engine: Engine) {
    let world = office(engine, MARIA).await;
    let run = request(&world, ANA, "C10000").await;
    assert_eq!(approve(&world, OMAR, &run).await.unwrap_err().code(), Code::Denied);
    go_away(&world, MARIA, 1, OMAR).await;
    assert_eq!(deciders(&world, &run).await, ["maria", "omar for maria"]);
    approve(&world, OMAR, &run).await.unwrap().last(CallStatus::Ok);
    let trail = pick(world.trail().await, &["approvers", "on_behalf_of"]);
    assert_eq!(trail, json!([[[OMAR], {OMAR: MARIA}]]));

    world.store.clock().advance(SignedDuration::from_hours(72));
    assert_eq!(deciders(&world, &request(&world, ANA, "C10010").await).await, [MARIA]);
}

#[tokio::test]
async fn a_substitute_who_is_absent_or_has_asked_passes_it_to_their_own() {
    let world = office(Engine::Sqlite, MARIA).await;
    world.configure("users: {omar: {substitute: nora}, nora: {substitute: maria}}").await;
    go_away(&world, MARIA, 1, OMAR).await;
    let own = request(&world, OMAR, "C10000").await;
    assert_eq!(deciders(&world, &own).await, ["maria", "nora for maria"]);

    let run = request(&world, ANA, "C10010").await;
    go_away(&world, OMAR, 1, NORA).await;
    assert_eq!(deciders(&world, &run).await, ["maria", "nora for maria"]);
    go_away(&world, NORA, 1, MARIA).await;
    assert_eq!(deciders(&world, &run).await, [MARIA]);
}

#[tokio::test]
async fn nobody_is_both_of_two_approvers_by_standing_in_for_one() {
    let world = office(Engine::Sqlite, MARIA).await;
    let rules = "customers: {approval_rules: [{approvers: [maria]}, {approvers: [omar]}]}";
    world.configure(&tools(rules)).await;
    world.configure("users: {omar: {substitute: nora}}").await;
    go_away(&world, MARIA, 1, OMAR).await;
    let run = request(&world, ANA, "C10000").await;
    assert_eq!(deciders(&world, &run).await, ["maria", "nora for maria"]);
    assert_has(
        forward(&world, MARIA, &run, OMAR).await.unwrap_err().to_string(),
        &["sign for two"],
    );

    let run = approve(&world, NORA, &run).await.unwrap();
    go_away(&world, OMAR, 1, NORA).await;
    assert_eq!(deciders(&world, &run).await, [OMAR]);
    approve(&world, OMAR, &run).await.unwrap().last(CallStatus::Ok);
}

#[tokio::test]
async fn a_folder_that_is_applied_keeps_the_absences_that_people_entered() {
    let world = office(Engine::Sqlite, MARIA).await;
    let (_, folder) = world.runtime.configuration().await.unwrap();
    go_away(&world, MARIA, 1, OMAR).await;
    world.runtime.apply(ANA, &folder, None).await.unwrap();
    assert_eq!(world.runtime.account(MARIA).profile().await.unwrap().absences.len(), 1);
}

on_both_engines!(a_request_is_forwarded_with_a_comment);
async fn a_request_is_forwarded_with_a_comment(engine: Engine) {
    let world = office(engine, MARIA).await;
    world.configure("users: {blind: {}}").await;
    let run = request(&world, ANA, "C10000").await;
    assert_eq!(forward(&world, OMAR, &run, NORA).await.unwrap_err().code(), Code::Denied);
    for (to, why) in [(ANA, "a second person"), ("blind", "customers"), ("ghost", "not an active")]
    {
        assert_has(forward(&world, MARIA, &run, to).await.unwrap_err().to_string(), &[why]);
    }
    forward(&world, MARIA, &run, OMAR).await.unwrap();
    let view = forward(&world, OMAR, &run, RITA).await.unwrap();
    assert_eq!(deciders(&world, &run).await, ["maria", "omar for maria", "rita for maria"]);
    assert_eq!(
        pick(&view.history, &["user", "forwarded_to", "comment"]),
        json!([[MARIA, OMAR, "You know them"], [OMAR, RITA, "You know them"]])
    );
    assert!(!view.is_clean());
    approve(&world, RITA, &run).await.unwrap().last(CallStatus::Ok);
}

#[tokio::test]
async fn a_forwarding_ends_with_the_authority_of_whoever_made_it() {
    let world = office(Engine::Sqlite, MARIA).await;
    let run = request(&world, ANA, "C10000").await;
    forward(&world, MARIA, &run, OMAR).await.unwrap();
    world.configure(&tools("customers: {approval_rules: [{approvers: [nora]}]}")).await;
    assert_eq!(deciders(&world, &run).await, [NORA]);
}

#[tokio::test]
async fn a_request_that_is_left_waiting_goes_to_the_substitute_and_the_approver_too() {
    let world = office(Engine::Sqlite, MARIA).await;
    world.configure("users: {maria: {substitute: omar, approver: nora}}").await;
    let run = request(&world, ANA, "C10000").await;
    let half = run.approval().expires.duration_since(run.approval().requested) / 2;
    world.store.clock().advance(half - SignedDuration::from_mins(10));
    assert_eq!(deciders(&world, &run).await, [MARIA]);
    world.store.clock().advance(SignedDuration::from_mins(20));
    assert_eq!(deciders(&world, &run).await, ["maria", "omar for maria", "nora for maria"]);
    approve(&world, NORA, &run).await.unwrap().last(CallStatus::Ok);
}
