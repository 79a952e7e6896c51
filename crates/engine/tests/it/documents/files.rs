//! Files are in a card's Attachments pane, or among its incoming documents.

use countersign_journal::CallStatus;
use countersign_runtime::DirectCall;
use countersign_world::shorthand::pick;
use countersign_world::{ANA, Inspect, World, assert_has, soon};
use serde_json::json;

#[tokio::test]
async fn a_file_that_a_user_attached_is_fetched_and_both_places_are_listed() {
    let world = World::with_tools("purchaseOrders: {}").await;
    let fetch = async |tool, key, name| {
        world.call("get_document", json!({"tool": tool, "key": key, "attachment": name})).await
    };
    for (tool, key, name) in
        [("vendors", "V10060", "Terms.txt"), ("purchaseOrders", "PO0901", "Delivery note.txt")]
    {
        assert_has(fetch(tool, key, name).await.told(CallStatus::Ok), &[name]);
    }
    let order = world.company.path("purchaseOrders", "PO0901").await;
    world.company.create(&format!("{order}/attachments"), json!({"fileName": "Scan.pdf"})).await;
    let missing = json!(fetch("purchaseOrders", "PO0901", "?").await.calls[0].text).to_string();
    assert_has(missing, &["Delivery note.txt", "Scan.pdf"]);
}

#[tokio::test]
async fn a_new_record_has_its_file_in_the_attachments_pane() {
    let world = World::with_tools("vendors: {allow_create: allowed}").await;
    world.configure("agents: {assistant: {confirm_after_uploads: false}}").await;
    let file = world.runtime.upload(ANA, "form.txt", "W-9".into(), Default::default());
    let values = json!({"number": "NEW", "displayName": "New"});
    let call = DirectCall {
        user: ANA.into(),
        verb: "create_record".into(),
        arguments: json!({"tool": "vendors", "values": values, "attachments": ["form.txt"]})
            .to_string(),
        files: vec![file.await.unwrap().id],
        ..DirectCall::default()
    };
    soon(world.runtime.call(call).await.unwrap().rest()).await.unwrap().last(CallStatus::Ok);
    let path = format!("{}/documentAttachments", world.company.path("vendors", "NEW").await);
    let files = pick(world.company.list(&path).await, &["fileName", "parentType", "byteSize"]);
    assert_eq!(files, json!([["form.txt", "Vendor", 3]]));
}
