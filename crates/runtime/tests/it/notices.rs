//! The outbox, seen from the webhooks that it posts to.

use countersign_runtime::{Choice, Runtime};
use countersign_world::database::Engine;
use countersign_world::receiver::Receiver;
use countersign_world::{ANA, Inspect, MARIA, World, assert_has, on_both_engines};
use jiff::SignedDuration;
use serde_json::Value;

use crate::people::{OMAR, approve, office, request};

pub const ORIGIN: &str = "https://countersign.example";

async fn announcing(engine: Engine, webhook: &str) -> (World, Receiver) {
    let (world, receiver) = (office(engine, MARIA).await, Receiver::start().await);
    let url = format!("{}/private-path", receiver.url);
    world.runtime.setup(ANA).set_secret("HOOK", url.into()).await.unwrap();
    world
        .configure(&format!("notifications: {{webhooks: {{hook: {{url_env: HOOK, {webhook}}}}}}}"))
        .await;
    world.runtime.portal().serves_pages_at(ORIGIN.into());
    (world, receiver)
}

async fn serving_node(world: &World) -> Runtime {
    let node = world.another_node().await;
    node.portal().serves_pages_at(ORIGIN.into());
    node
}

pub async fn after(world: &World, minutes: i64) {
    world.store.clock().advance(SignedDuration::from_mins(minutes));
    world.runtime.send_notices().await.unwrap();
}

/// The types of the notices in each post since it was last asked.
fn types(receiver: &Receiver) -> Vec<String> {
    let of = |body: Value| {
        let each =
            body["notices"].as_array().unwrap().iter().map(|it| it["type"].as_str().unwrap());
        Vec::from_iter(each).join(" ")
    };
    receiver.take().into_iter().map(|it| of(it.json())).collect()
}

on_both_engines!(each_notice_is_sent_once_by_whichever_node_is_left);
async fn each_notice_is_sent_once_by_whichever_node_is_left(engine: Engine) {
    let (world, receiver) = announcing(engine, "kind: json").await;
    let run = request(&world, ANA, "C10000").await;
    request(&world, OMAR, "C10010").await;
    // The node that took the requests sends nothing, as if it had crashed at once.
    let (one, other) = (serving_node(&world).await, serving_node(&world).await);
    tokio::try_join!(one.send_notices(), other.send_notices()).unwrap();
    one.send_notices().await.unwrap();
    assert_eq!(types(&receiver).join(" "), "waiting waiting");

    approve(&world, MARIA, &run).await.unwrap();
    world.configure("users: {omar: {name: Omar}}").await;
    after(&world, 1).await;
    after(&world, 1).await;
    assert_eq!(types(&receiver), ["approved"]);
}

on_both_engines!(a_crash_during_a_delivery_loses_nothing);
async fn a_crash_during_a_delivery_loses_nothing(engine: Engine) {
    let (world, receiver) = announcing(engine, "kind: json").await;
    request(&world, ANA, "C10000").await;
    receiver.answer(None);
    let node = serving_node(&world).await;
    tokio::select! {
        _ = node.send_notices() => panic!("it was answered"),
        () = receiver.called() => {}
    }
    let first = receiver.take().remove(0).json();
    receiver.answer(Some(200));
    after(&world, 0).await;
    assert_eq!(types(&receiver), [""; 0]);
    after(&world, 4).await;
    assert_eq!(receiver.take().remove(0).json(), first);
}

#[tokio::test]
async fn a_request_that_is_decided_during_an_outage_is_not_announced() {
    let (world, receiver) = announcing(Engine::Sqlite, "kind: slack").await;
    let decided = request(&world, ANA, "C10000").await;
    let open = request(&world, ANA, "C10010").await;
    receiver.answer(Some(429));
    after(&world, 0).await;
    let trouble = world.runtime.setup(ANA).undelivered_notices().await.unwrap();
    let trouble = serde_json::to_string(&trouble).unwrap();
    assert!(trouble.contains("429") && !trouble.contains("private-path"), "{trouble}");

    world.decide(MARIA, &decided, Choice::Reject.into()).await.unwrap();
    receiver.answer(Some(200));
    receiver.take();
    after(&world, 1).await;
    assert!(receiver.take().is_empty(), "it asked for a pause of five minutes");
    after(&world, 5).await;
    let body = receiver.take().remove(0).body;
    assert_has(&body, &[&format!("{ORIGIN}/approvals/{}", open.approval().id)]);
    assert!(!body.contains(&decided.approval().id.to_string()));
    assert!(world.runtime.setup(ANA).undelivered_notices().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_request_that_is_left_is_recalled_escalated_and_does_not_expire_in_silence() {
    let (world, receiver) = announcing(Engine::Sqlite, "kind: json").await;
    let run = request(&world, ANA, "C10000").await;
    let life = run.approval().expires.duration_since(run.approval().requested).as_hours();
    world.configure(&format!("notifications: {{remind_hours: {}}}", life / 3)).await;
    after(&world, 0).await;
    for _ in 0..=life {
        after(&world, 60).await;
    }
    assert!(approve(&world, MARIA, &run).await.is_err());
    after(&world, 1).await;
    let mut told = types(&receiver);
    told.dedup();
    assert_eq!(told, ["waiting", "reminder", "escalated", "reminder", "expired"]);
}

#[tokio::test]
async fn many_requests_make_one_message_that_fits_teams() {
    let (world, receiver) = announcing(Engine::Sqlite, "kind: teams, values: true").await;
    for _ in 0..30 {
        request(&world, ANA, "C10000").await;
    }
    after(&world, 0).await;
    request(&world, ANA, "C10010").await;
    after(&world, 0).await;
    let posts = receiver.take();
    assert_eq!(posts.len(), 1);
    assert!(posts[0].body.len() < 28_000);
    assert_has(&posts[0].body, &["And 10 more", "C10000"]);
    after(&world, 1).await;
    assert_has(&receiver.take()[0].body, &["C10010"]);
}

#[tokio::test]
async fn a_notice_holds_nothing_of_the_record_unless_told_to_and_then_as_text() {
    let (world, receiver) = announcing(Engine::Sqlite, "kind: slack").await;
    let name = serde_json::json!({"displayName": "<!channel> Ltd"});
    world.company.modify("customers", "C10000", name).await;
    request(&world, OMAR, "C10000").await;
    after(&world, 0).await;
    let post = receiver.take().remove(0);
    assert_eq!(
        post.json()["text"],
        "Waiting for maria: modify customers, from Assistant for Omar Reed"
    );
    assert!(!post.body.contains("C10000") && !post.body.contains("Ltd"));

    world.configure("notifications: {webhooks: {hook: {values: true}}}").await;
    request(&world, OMAR, "C10000").await;
    after(&world, 1).await;
    let body = receiver.take().remove(0).body;
    assert!(body.contains("C10000") && !body.contains("<!channel>"), "{body}");
}

#[tokio::test]
async fn a_json_webhook_is_signed() {
    let (world, receiver) = announcing(Engine::Sqlite, "kind: json, secret_env: KEY").await;
    world.runtime.setup(ANA).set_secret("KEY", "a shared key".into()).await.unwrap();
    request(&world, ANA, "C10000").await;
    after(&world, 0).await;
    let post = receiver.take().remove(0);
    let header = |name: &str| post.headers[name].to_str().unwrap();
    let signed = format!("{}.{}.{}", header("webhook-id"), header("webhook-timestamp"), post.body);
    let key = aws_lc_rs::hmac::Key::new(aws_lc_rs::hmac::HMAC_SHA256, b"a shared key");
    let tag = base64::Engine::decode(
        &base64::prelude::BASE64_STANDARD,
        &header("webhook-signature")[3..],
    );
    aws_lc_rs::hmac::verify(&key, signed.as_bytes(), &tag.unwrap()).unwrap();
}

#[tokio::test]
async fn an_approval_is_announced_with_what_came_of_it() {
    let (world, receiver) = announcing(Engine::Sqlite, "kind: json").await;
    let rules = "customers: {approval_rules: [{approvers: [maria]}, {approvers: [omar]}]}";
    world.configure(&countersign_world::tools(rules)).await;
    let run = request(&world, ANA, "C10000").await;
    after(&world, 0).await;
    crate::cover::forward(&world, MARIA, &run, "nora").await.unwrap();
    after(&world, 1).await;
    let run = approve(&world, MARIA, &run).await.unwrap();
    after(&world, 1).await;
    world.company.modify("customers", "C10000", serde_json::json!({"city": "Elsewhere"})).await;
    approve(&world, OMAR, &run).await.unwrap();
    after(&world, 1).await;
    let mut told = Vec::from_iter(types(&receiver).join(" ").split(' ').map(str::to_owned));
    told[2..4].sort();
    assert_eq!(told, ["waiting", "forwarded", "signed", "waiting", "not_done"]);
}
