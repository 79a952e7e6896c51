//! Workloads: processed in the background, answered by others, stopped, retried and scheduled.

use countersign_journal::{CallStatus, Event, RunStatus, WorkloadId};
use countersign_runtime::{Choice, Code, Decide, NewWorkload, RunView};
use countersign_sandbox::Quirk;
use countersign_world::model::{calls, round, says};
use countersign_world::shorthand::{pick, until};
use countersign_world::{ANA, Inspect, MARIA, OTTO, RITA, World, assert_has, soon, tools};
use serde_json::json;

const TYPES: &str = "
workload_types:
  entries: {agent: assistant, instructions: Enter what is described, responders: [maria]}
tool_configurations:
  books: {tools: {journalLines: {allow_create: allowed}}}
";

async fn workload(world: &World, user: &str) -> WorkloadId {
    let new =
        NewWorkload { kind: "entries".into(), description: "Go".into(), ..NewWorkload::default() };
    world.runtime.create_workload(user, new).await.unwrap().id
}

async fn process(world: &World, user: &str, id: WorkloadId, trial: bool) -> RunView {
    soon(world.runtime.process(user, id, trial, None).await.unwrap().rest()).await.unwrap()
}

/// The model writes a line for each amount, as one bulk write.
fn enters(world: &World, amounts: &'static [u32]) {
    world.model.replies(move |request| {
        let rows: Vec<_> =
            amounts.iter().map(|it| json!({"accountNumber": "6100", "balancingAccountNumber": "1010", "amount": it})).collect();
        let write =
            ("write_many", json!({"tool": "journalLines", "operation": "create", "rows": rows}));
        Ok(if round(request) == 0 { calls([write]) } else { says("Done.") })
    });
}

async fn amounts(world: &World) -> Vec<serde_json::Value> {
    world.company.journal_lines().await.into_iter().map(|mut line| line["amount"].take()).collect()
}

#[tokio::test]
async fn a_workload_is_edited_until_the_end_and_deleted_only_before_it_begins() {
    let world = World::with(TYPES).await;
    let work = world.runtime.work(ANA);
    let empty = NewWorkload { kind: "entries".into(), ..NewWorkload::default() };
    assert_eq!(work.create_workload(empty).await.unwrap_err().code(), Code::InvalidRequest);

    let (kept, mistake) = (workload(&world, ANA).await, workload(&world, ANA).await);
    assert_eq!(
        world.runtime.work(RITA).delete_workload(mistake).await.unwrap_err().code(),
        Code::NotFound
    );
    work.delete_workload(mistake).await.unwrap();
    assert_eq!(work.workload(mistake).await.unwrap_err().code(), Code::NotFound);

    enters(&world, &[10]);
    process(&world, ANA, kept, false).await;
    assert_eq!(work.delete_workload(kept).await.unwrap_err().code(), Code::Conflict);
    work.edit_workload(kept, "And the rest", &[]).await.unwrap();
    process(&world, ANA, kept, false).await;
    assert_has(world.model.last_sent(), &["And the rest"]);
}

#[tokio::test]
async fn a_workload_has_its_instructions_a_log_and_its_documents() {
    let world = World::with(TYPES).await;
    enters(&world, &[10, 20]);
    let id = workload(&world, ANA).await;
    assert_eq!(world.runtime.work(ANA).workload(id).await.unwrap().status, None);
    let run = process(&world, ANA, id, false).await;
    assert_has(world.model.last_sent(), &["Enter what is described", "user: Go"]);

    let card = world.runtime.work(MARIA).workload(id).await.unwrap();
    assert_eq!(
        (card.status, card.runs.len(), card.documents.len()),
        (Some(RunStatus::Completed), 1, 2)
    );
    assert!(
        matches!(world.runtime.work(RITA).workload(id).await, Err(ref it) if it.code() == Code::NotFound)
    );
    for (user, listed) in [(ANA, 1), (MARIA, 1), (OTTO, 1), (RITA, 0)] {
        assert_eq!(
            world
                .runtime
                .work(user)
                .workloads(None, &Default::default())
                .await
                .unwrap()
                .items
                .len(),
            listed,
            "{user}"
        );
    }
    let work = world
        .runtime
        .work(ANA)
        .agent_work(Some("assistant"), &Default::default())
        .await
        .unwrap()
        .items;
    assert_eq!((work[0].run, work[0].workload, work[0].changes), (run.id, Some(id), 2));
    assert!(
        world
            .runtime
            .work(ANA)
            .conversations("", &Default::default())
            .await
            .unwrap()
            .items
            .is_empty()
    );
}

#[tokio::test]
async fn a_trial_proposes_writes_and_sends_none() {
    let world = World::with(TYPES).await;
    enters(&world, &[10]);
    let id = workload(&world, ANA).await;
    let run = process(&world, ANA, id, true).await;
    assert_eq!((run.status, run.statuses()), (RunStatus::Completed, vec![CallStatus::Proposed]));
    assert!(world.writes().is_empty());
    process(&world, ANA, id, false).await;
    assert_eq!(amounts(&world).await, [json!(10)]);
}

#[tokio::test]
async fn a_retry_sends_only_what_no_earlier_attempt_did() {
    let world = World::with(TYPES).await;
    let id = workload(&world, ANA).await;
    enters(&world, &[10, 20]);
    process(&world, ANA, id, false).await;
    assert_has(process(&world, ANA, id, false).await.told(CallStatus::Ok), &["not sent again"]);
    enters(&world, &[10, 30, 20, 40]);
    assert_has(
        process(&world, ANA, id, false).await.told(CallStatus::Ok),
        &["had sent 2 of the rows"],
    );
    assert_eq!(amounts(&world).await, [10, 20, 30, 40].map(|it| json!(it)));
}

#[tokio::test]
async fn whoever_answers_becomes_the_acting_user() {
    let world = World::with(TYPES).await;
    world
        .configure(
            "permission_sets: {reading: {permissions: {'*': null, journals: R, journalLines: R}}}",
        )
        .await;
    let line = "create_record: {tool: journalLines, values: {accountNumber: '6100', balancingAccountNumber: '1010', amount: 5}}";
    let steps =
        [line, "ask_user: {question: May I?}", "lookup_data: {tool: vendors, top: 1}", line];
    world.script(
        "Go",
        &format!(
            "[{}, {{say: Done.}}]",
            steps.map(|step| format!("{{calls: [{step}]}}")).join(", ")
        ),
    );
    let id = workload(&world, RITA).await;
    let run = process(&world, RITA, id, false).await;
    assert!(matches!(
        world.decide(ANA, &run, Decide::answer("Yes")).await,
        Err(ref it) if it.code() == Code::Denied
    ));

    let done = world.decide(MARIA, &run, Decide::answer("Yes")).await.unwrap();
    assert_eq!(
        done.statuses(),
        [CallStatus::Denied, CallStatus::Ok, CallStatus::Ok, CallStatus::Ok]
    );
    let last = world.trail().await.pop().unwrap();
    assert_eq!((&last["user"], &last["acting_user"]), (&json!(RITA), &json!(MARIA)));
    // She may not read vendors, so the steps from there on are not for her.
    let hers = world.runtime.work(RITA).run(run.id).await.unwrap();
    assert_eq!((hers.calls.len(), hers.answer), (2, None));
}

/// Ana makes a workload that takes `steps` and then looks something up, and `by` decides its one
/// request. Gives the user on whose rights that lookup was made.
async fn acting_after(yaml: &str, steps: &str, by: &str, decide: Decide) -> String {
    let world = World::with(TYPES).await;
    world.configure("users: {omar: {permission_sets: [everything]}}").await;
    world.configure(yaml).await;
    world.script(
        "Go",
        &format!("[{{calls: [{steps}]}}, {{calls: [lookup_data: {{tool: vendors}}]}}]"),
    );
    world.script("Ask", "- calls: [ask_user: {question: May I?}]");
    let run = process(&world, ANA, workload(&world, ANA).await, false).await;
    world.decide(by, &run, decide).await.unwrap();
    let entries = world.store.entries(run.id, 0).await.unwrap();
    let mut results = entries.into_iter().filter(|it| matches!(it.event, Event::Result(_)));
    results.nth(1).unwrap().context.acting_user
}

#[tokio::test]
async fn neither_a_rules_approver_nor_a_rejecter_becomes_the_acting_user() {
    let change = "modify_record: {tool: customers, key: C10000, values: {city: Bern}}";
    let ruled = tools("customers: {approval_rules: [{approvers: [maria, omar]}]}");
    let states = "agents: {assistant: {states: [{name: a}, {name: b, checkpoint: true, approvers: [omar]}]}}";
    for (yaml, step, by, choice, acting) in [
        ("", change, MARIA, Choice::Approve, MARIA),
        ("", change, MARIA, Choice::Reject, ANA),
        (&*ruled, change, "omar", Choice::Approve, ANA),
        (&*ruled, change, MARIA, Choice::Approve, ANA),
        (states, "set_state: {state: b}", "omar", Choice::Approve, ANA),
    ] {
        assert_eq!(
            acting_after(yaml, step, by, choice.into()).await,
            acting,
            "{by} {choice:?} {yaml}"
        );
    }
}

#[tokio::test]
async fn whoever_answers_a_sub_agent_acts_for_the_whole_workload() {
    let team = "
tool_configurations: {books: {tools: {helper: {type: agent}}}}
agents: {helper: {model: scripted, users: ['*']}}";
    let delegate = "delegate: {tool: helper, task: Ask}";
    assert_eq!(acting_after(team, delegate, MARIA, Decide::answer("Yes")).await, MARIA);
}

#[tokio::test]
async fn someone_taken_off_the_responders_no_longer_answers() {
    let world = World::with(TYPES).await;
    world.script("Go", "- calls: [ask_user: {question: May I?}]");
    let run = process(&world, ANA, workload(&world, ANA).await, false).await;
    world.configure("workload_types: {entries: {responders: []}}").await;
    let refusal = world.decide(MARIA, &run, Decide::answer("Yes")).await;
    assert!(matches!(refusal, Err(ref it) if it.code() == Code::Denied), "{refusal:?}");
}

#[tokio::test]
async fn taking_a_workload_over_shows_no_earlier_card_beyond_ones_rights() {
    let world = World::with(TYPES).await;
    world.configure("users: {maria: {permission_sets: []}}").await;
    let change = "modify_record: {tool: customers, key: C10000, values: {city: Bern}}";
    world.script("Go", &format!("- calls: [{change}, ask_user: {{question: May I?}}]"));
    let first = process(&world, ANA, workload(&world, ANA).await, false).await;
    let hers = world.decide(MARIA, &world.approve(&first).await, Decide::answer("Yes")).await;
    assert_eq!(pick(hers.unwrap().calls, &["verb"]), json!([["ask_user"]]));
    assert!(world.runtime.work(MARIA).inbox().approval(first.approval().id).await.is_err());
}

#[tokio::test]
async fn its_maker_is_never_the_second_person() {
    let world = World::with(TYPES).await;
    world.configure("users: {omar: {permission_sets: [everything]}}").await;
    world.configure("tool_configurations: {books: {tools: {journalLines: {approval_rules: [{not_requester: true}]}}}}").await;
    let line = "create_record: {tool: journalLines, values: {accountNumber: '6100', balancingAccountNumber: '1010', amount: 5}}";
    let ask = "ask_user: {question: May I?}";
    world.script("Go", &format!("[{{calls: [{ask}]}}, {{calls: [{line}]}}, {{say: Done.}}]"));
    let id = workload(&world, ANA).await;
    let run = process(&world, ANA, id, false).await;
    let run = world.decide(MARIA, &run, Decide::answer("Yes")).await.unwrap();

    assert_eq!(run.approval().approvers.except, [MARIA, ANA]);
    assert!(world.decide(ANA, &run, Choice::Approve.into()).await.is_err());
    assert!(world.writes().is_empty());
}

#[tokio::test]
async fn it_is_processed_once_at_a_time_and_can_be_stopped() {
    let world = World::with(TYPES).await;
    world.configure("tool_configurations: {books: {tools: {journalLines: {allow_create: on-confirmation}}}}").await;
    enters(&world, &[10]);
    let id = workload(&world, ANA).await;
    let run = process(&world, ANA, id, false).await;
    assert_eq!(run.approval().approvers.users, [ANA, MARIA]);
    assert!(
        matches!(world.runtime.process(MARIA, id, false, None).await, Err(ref it) if it.code() == Code::StillUnderWay)
    );

    assert_eq!(
        world.runtime.work(MARIA).stop_workload(id).await.unwrap().status,
        Some(RunStatus::Cancelled)
    );
    assert!(world.decide(ANA, &run, Choice::Approve.into()).await.is_err());
    assert!(world.writes().is_empty());
}

#[tokio::test]
async fn a_schedule_starts_one_workload_however_many_nodes_tend_it() {
    let world = World::with(TYPES).await;
    world.configure("workload_types: {entries: {schedule: '* * * * *', run_as: ana}}").await;
    enters(&world, &[10]);
    let other = world.another_node().await;
    world.store.clock().advance(jiff::SignedDuration::from_mins(1));
    for node in [&world.runtime, &other, &world.runtime] {
        node.start_scheduled().await.unwrap();
    }
    let statuses = async || {
        world
            .runtime
            .work(ANA)
            .workloads(None, &Default::default())
            .await
            .unwrap()
            .items
            .iter()
            .map(|it| it.status)
            .collect::<Vec<_>>()
    };
    until(async || statuses().await == [Some(RunStatus::Completed)]).await;
    assert_eq!(amounts(&world).await, [json!(10)]);
}

/// Rita, who reads only items, makes a workload. Maria answers its question, and then come `steps`.
async fn answered_by_maria(world: &World, steps: &str) -> (WorkloadId, RunView) {
    world.configure("permission_sets: {reading: {permissions: {'*': null, items: R}}}").await;
    world.script("Go", &format!("[{{calls: [ask_user: {{question: May I?}}]}}, {steps}]"));
    let id = workload(world, RITA).await;
    let run = process(world, RITA, id, false).await;
    (id, world.decide(MARIA, &run, Decide::answer("Yes")).await.unwrap())
}

#[tokio::test]
async fn a_card_is_not_shown_to_someone_who_may_not_read_its_record() {
    let world = World::with(TYPES).await;
    let change =
        "{calls: [modify_record: {tool: customers, key: C10000, values: {creditLimit: 1}}]}";
    let (_, run) = answered_by_maria(&world, change).await;
    assert_eq!(run.approvals.len(), 1);
    let hers = world.runtime.work(RITA).run(run.id).await.unwrap();
    assert_eq!((hers.calls.len(), hers.approvals.len()), (1, 0));
}

#[tokio::test]
async fn a_download_is_not_for_someone_who_may_not_read_its_rows() {
    let world = World::with(TYPES).await;
    world.configure("{agents: {next: {model: scripted, users: ['*']}}, workload_types: {entries: {cooperating_agents: [next]}}}").await;
    let steps = "{calls: [query_data: {sql: select number from vendors, download: csv}]}, {calls: [handoff: {agent: next}]}";
    let (_, run) = answered_by_maria(&world, steps).await;
    let (file, next) = (run.calls[1].files[0].id, run.handed_to.unwrap());
    assert_eq!(world.runtime.work(RITA).wait(next).await.unwrap().files, []);
    for through in [None, Some(run.id), Some(next)] {
        assert!(world.runtime.work(RITA).download(file, through).await.is_err());
    }
    world.runtime.work(MARIA).download(file, Some(run.id)).await.unwrap();
}

#[tokio::test]
async fn whoever_took_a_workload_over_can_settle_its_unknown_write() {
    let world = World::with(TYPES).await;
    world.sandbox.set_quirks(&[Quirk::LostReply]);
    let line = "{calls: [create_record: {tool: journalLines, values: {accountNumber: '6100', balancingAccountNumber: '1010', amount: 5}}]}";
    let (_, run) = answered_by_maria(&world, line).await;
    world.runtime.approvals(MARIA).settle(run.changes[0].id, true).await.unwrap();
    assert_eq!(
        world.runtime.work(MARIA).run(run.id).await.unwrap().statuses(),
        [CallStatus::Ok; 2]
    );
}

#[tokio::test]
async fn a_request_keeps_its_requester_when_someone_else_takes_over() {
    let world = World::with(TYPES).await;
    let (_, run) = answered_by_maria(&world, "{say: Done.}").await;
    let request = world.runtime.inbox().approval(run.calls[0].approval.unwrap()).await.unwrap();
    assert_eq!((&*request.requester, request.decided_by.as_deref()), (RITA, Some(MARIA)));
}

#[tokio::test]
async fn an_attempt_that_another_has_followed_cannot_be_handed_off() {
    let world = World::with(TYPES).await;
    world.configure("agents: {next: {model: scripted, users: ['*']}, assistant: {handoffs: [{label: Next, agent: next, prompt: Check}]}}").await;
    world.script("Go", "- say: Done.");
    let id = workload(&world, ANA).await;
    let first = process(&world, ANA, id, false).await;
    assert_eq!(first.handoffs.len(), 1);
    process(&world, ANA, id, false).await;
    let late = world.runtime.work(ANA).hand_off(first.id, "next").await;
    assert!(matches!(late, Err(ref it) if it.code() == Code::Conflict));
    assert_eq!(process(&world, ANA, id, false).await.status, RunStatus::Completed);
}

#[tokio::test]
async fn a_note_is_kept_for_the_user_it_was_made_for_and_not_for_its_signer() {
    let world = World::with(TYPES).await;
    world.script("Go", "[{calls: [remember: {text: Prefers euros}]}, {say: Done.}]");
    let file = world.runtime.upload(ANA, "a.txt", b"Euros".to_vec(), Default::default());
    let (kind, description, files) = ("entries".into(), "Go".into(), vec![file.await.unwrap().id]);
    let new = NewWorkload { kind, description, files, idempotency_key: None };
    let id = world.runtime.create_workload(ANA, new).await.unwrap().id;
    let run = process(&world, ANA, id, false).await;
    world.decide(MARIA, &run, Choice::Approve.into()).await.unwrap();
    for (user, notes) in [(ANA, 1), (MARIA, 0)] {
        assert_eq!(world.runtime.work(user).memories(None).await.unwrap().len(), notes, "{user}");
    }
}

#[tokio::test]
async fn a_trial_keeps_no_note() {
    let world = World::with(TYPES).await;
    world.script("Go", "- calls: [remember: {text: It was entered}]");
    let run = process(&world, ANA, workload(&world, ANA).await, true).await;
    assert_eq!(run.statuses(), [CallStatus::Proposed]);
    assert!(world.runtime.work(ANA).memories(None).await.unwrap().is_empty());
}
