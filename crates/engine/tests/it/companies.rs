//! An agent stays within its companies.

use countersign_journal::{CallStatus, Layer, Verdict};
use countersign_world::fixtures::GERMANY;
use countersign_world::{Inspect, World};
use serde_json::json;

#[tokio::test]
async fn an_agent_limited_to_one_company_is_denied_in_the_other() {
    let world = World::with(GERMANY).await;
    let limited = "[{name: everything, company: Larkspur Office Supply}]";
    world.configure(&format!("agents: {{assistant: {{permission_sets: {limited}}}}}")).await;
    world.lookup(json!({"tool": "customers"})).await.last(CallStatus::Ok);
    let run = world.lookup(json!({"tool": "kunden"})).await;
    assert_eq!(
        run.last(CallStatus::Denied).verdict,
        Some(Verdict::Denied(Layer::AgentPermissions))
    );
}
