//! A sign-off covers the files as they were when it was given.

use countersign_journal::CallStatus::{Denied, Invalid, Ok, Pending, Rejected};
use countersign_runtime::{Ask, Choice, Code, RunView};
use countersign_world::{ANA, Inspect, MARIA, World, assert_has};

const ROLES: &str = "
agents:
  assistant:
    states: [{name: draft}, {name: ready, checkpoint: true, approvers: [maria]}, {name: filed}]
    handoffs: [{label: Design it, agent: architect, prompt: Design this, send: true, state: ready}]
  architect: {model: scripted, users: ['*']}";

const WRITE: &str = "create_file: {path: spec.md, content: 180 days}";
const EDIT: &str = "edit_file: {path: spec.md, old: '180', new: '365'}";
const READY: &str = "set_state: {state: ready}";
const HAND_OFF: &str = "handoff: {agent: architect}";

/// Takes each step as a turn.
async fn begin(steps: &[&str]) -> (World, RunView) {
    let world = World::with(ROLES).await;
    let steps: String = steps.iter().map(|step| format!("- calls: [{step}]\n")).collect();
    world.script("Go", &steps);
    let run = world.ask("Go").await;
    (world, run)
}

async fn rule(world: &World, run: &RunView, choice: Choice) -> RunView {
    world.decide(MARIA, run, choice.into()).await.unwrap();
    world.runtime.work(ANA).run(run.id).await.unwrap()
}

#[tokio::test]
async fn editing_a_signed_file_voids_the_sign_off_and_shuts_what_it_opened() {
    let (world, run) =
        begin(&[WRITE, READY, EDIT, HAND_OFF, "set_state: {state: filed}", READY, HAND_OFF]).await;
    let run = rule(&world, &run, Choice::Approve).await;
    assert_eq!(run.statuses(), [Ok, Ok, Ok, Denied, Invalid, Pending]);
    assert_eq!(run.state.as_deref(), Some("draft"));
    assert_has(run.calls[2].text.as_ref().unwrap(), &["voids its sign-off"]);

    let file = run.approval().files[0].id;
    let signed = world.runtime.work(MARIA).download(file, Some(run.id)).await.unwrap();
    assert_eq!(signed.bytes, b"365 days");
    assert!(rule(&world, &run, Choice::Approve).await.handed_to.is_some());
}

#[tokio::test]
async fn an_upload_in_place_of_a_signed_file_voids_the_sign_off() {
    let (world, run) = begin(&[WRITE, READY]).await;
    assert_eq!(rule(&world, &run, Choice::Approve).await.handoffs.len(), 1);

    let other = world.runtime.upload(ANA, "spec.md", b"No limit".into(), Default::default());
    let (conversation, files) = (Some(run.conversation), vec![other.await.unwrap().id]);
    let run = world.send(Ask { conversation, files, ..Ask::new(ANA, "Use this") }).await;
    assert_eq!(run.handoffs, []);
}

#[tokio::test]
async fn the_next_agent_is_told_which_files_were_signed_off() {
    let (world, run) =
        begin(&[WRITE, READY, "create_file: {path: more.md, content: x}", HAND_OFF]).await;
    let next = rule(&world, &run, Choice::Approve).await.handed_to.unwrap();
    assert_eq!(
        world.runtime.work(ANA).wait(next).await.unwrap().message.unwrap(),
        "Design this\n\nmaria signed off as ready, and no other file: spec.md"
    );
}

#[tokio::test]
async fn a_rejected_sign_off_is_asked_for_again_only_with_other_files() {
    let (world, run) = begin(&[WRITE, READY, READY, EDIT, READY]).await;
    let run = rule(&world, &run, Choice::Reject).await;
    assert_eq!(run.statuses(), [Ok, Rejected, Rejected, Ok, Pending]);
}

#[tokio::test]
async fn a_signature_counts_only_if_the_state_still_names_its_giver() {
    let (world, run) = begin(&[READY]).await;
    let states = "[{name: draft}, {name: ready, checkpoint: true, approvers: [rita]}]";
    world.configure(&format!("agents: {{assistant: {{states: {states}}}}}")).await;
    assert!(world.decide(MARIA, &run, Choice::Approve.into()).await.is_err());
    world.decide("rita", &run, Choice::Approve.into()).await.unwrap();
    assert_eq!(world.runtime.work(ANA).run(run.id).await.unwrap().state.as_deref(), Some("ready"));
}

#[tokio::test]
async fn a_sign_off_gives_nobody_a_file_of_rows_that_they_may_not_read() {
    let (world, run) =
        begin(&["query_data: {sql: select number from vendors, download: csv}", READY]).await;
    world.configure("users: {maria: {permission_sets: []}}").await;
    let refusal =
        world.runtime.work(MARIA).download(run.approval().files[0].id, Some(run.id)).await;
    assert!(matches!(refusal, Err(ref it) if it.code() == Code::Denied));
}
