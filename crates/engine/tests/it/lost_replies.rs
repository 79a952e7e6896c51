//! A write whose reply never came is looked for, and never sent again.

use countersign_journal::CallStatus;
use countersign_sandbox::Quirk;
use countersign_world::fixtures::{MARKED, assert_written_once, line};
use countersign_world::{Inspect, World};
use serde_json::json;

#[tokio::test]
async fn a_marker_settles_a_create_whose_connection_was_dropped() {
    let world = World::with_tools(MARKED).await;
    world.sandbox.set_quirks(&[Quirk::LostReply]);
    world.create("journalLines", line(7)).await.last(CallStatus::Ok);
    assert_written_once(&world).await;
}

#[tokio::test]
async fn a_lost_change_or_deletion_is_settled_by_reading_the_record() {
    let world =
        World::with_tools("customers: {allow_modify: allowed, allow_delete: allowed}").await;
    let key =
        world.company.create("customers", json!({"displayName": "Brief"})).await["number"].take();
    world.sandbox.set_quirks(&[Quirk::LostReply]);
    world
        .modify("customers", key.as_str().unwrap(), json!({"city": "Bern"}))
        .await
        .last(CallStatus::Ok);
    world
        .call("delete_record", json!({"tool": "customers", "key": key}))
        .await
        .last(CallStatus::Ok);
    assert_eq!(world.writes().len(), 3);
}
