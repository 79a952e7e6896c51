//! A person's finding on a write whose outcome is unknown.

use countersign_journal::CallStatus;
use countersign_runtime::Code;
use countersign_sandbox::Quirk;
use countersign_world::fixtures::{UNMARKED, line};
use countersign_world::{ANA, Inspect, World};
use jiff::SignedDuration;

#[tokio::test]
async fn it_did_not_happen_is_taken_once_business_central_must_have_given_up() {
    let world = World::with_tools(UNMARKED).await;
    world.sandbox.set_quirks(&[Quirk::LostReply]);
    let run = world.create("journalLines", line(7)).await;
    let write = run.changes[0].id;
    world.store.clock().advance(SignedDuration::from_mins(8));
    let early = world.runtime.approvals(ANA).settle(write, false).await;
    assert_eq!(early.unwrap_err().code(), Code::StillUnderWay);

    world.store.clock().advance(SignedDuration::from_mins(2));
    world.runtime.approvals(ANA).settle(write, false).await.unwrap();
    let run = world.runtime.work(ANA).run(run.id).await.unwrap();
    assert_eq!((run.statuses(), run.changes.len()), (vec![CallStatus::Failed], 0));
}
