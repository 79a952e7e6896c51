//! Sub-agents: rights only shrink, approvals surface outside, and a wait outlives the process.

use countersign_journal::{CallStatus, Layer, RunStatus, Verdict};
use countersign_runtime::{Ask, Choice, RunView};
use countersign_world::shorthand::{concerns, until};
use countersign_world::{ANA, Inspect, MARIA, World, assert_has, soon};
use serde_json::json;

/// The assistant delegates to `middle`, which delegates to `clerk`.
const CHAIN: &str = "
tool_configurations:
  to-middle: {tools: {middle: {type: agent, agent_task_timeout: 1}}}
  to-clerk: {tools: {clerk: {type: agent, agent_task_timeout: 1}}}
  clerk:
    allow_write_operations: true
    tools:
      vendors: {allow_create: on-confirmation, allow_delete: on-confirmation}
      customers: {allow_modify: allowed}
agents:
  assistant: {tool_configurations: [books, to-middle]}
  middle: {model: scripted, users: ['*'], tool_configurations: [to-clerk], permission_sets: [everything]}
  clerk: {model: scripted, users: ['*'], tool_configurations: [clerk], permission_sets: [everything]}
";

const ADD_VENDOR: &str =
    "create_record: {tool: vendors, values: {number: V-NEW, displayName: New}}";

async fn chain(clerks_call: &str) -> World {
    let world = World::with(CHAIN).await;
    let delegates = |tool, task| {
        format!(
            "[{{calls: [delegate: {{tool: {tool}, task: {task}}}]}}, {{say: '{{{{result}}}}'}}]"
        )
    };
    world.script("Go", &delegates("middle", "Pass it on"));
    world.script("Pass it on", &delegates("clerk", "Do it"));
    world.script("Do it", &format!("[{{calls: [{clerks_call}]}}, {{say: Done.}}]"));
    world
}

/// A sub-agent's second is ample, except on a machine that is busy with other tests.
async fn patient(clerks_call: &str) -> World {
    let world = chain(clerks_call).await;
    let tools = "{to-middle: {tools: {middle: {agent_task_timeout: 60}}}, to-clerk: {tools: {clerk: {agent_task_timeout: 60}}}}";
    world.configure(&format!("tool_configurations: {tools}")).await;
    world
}

async fn new_vendors(world: &World) -> usize {
    world.company.list("vendors?$filter=number eq 'V-NEW'").await.len()
}

async fn innermost(world: &World, run: &RunView) -> RunView {
    world.runtime.work(ANA).run(run.delegations.last().unwrap().run).await.unwrap()
}

#[tokio::test]
async fn an_approval_two_agents_down_outlives_the_timeout_and_the_process() {
    let world = patient(ADD_VENDOR).await;
    let run = world.ask("Go").await;
    assert_eq!((run.status, &*run.approval().agent), (RunStatus::Waiting, "clerk"));
    assert_eq!(new_vendors(&world).await, 0);

    // Nothing of the wait is in memory, and a wait for a person is not counted as work.
    let restarted = world.another_node().await;
    let waited = world.store.run(run.delegations[0].run).await.unwrap().unwrap();
    let done = restarted.decide(ANA, run.approval().id, Choice::Approve.into()).await.unwrap();
    let done = soon(done.rest()).await.unwrap();
    let resumed = world.store.entries(waited.run.id, 0).await.unwrap();
    let late = resumed.into_iter().map(|mut entry| {
        if entry.sequence > waited.run.sequence {
            entry.at += jiff::SignedDuration::from_hours(48);
        }
        entry
    });
    assert!(
        countersign_journal::Run::replay(late).unwrap().worked
            < jiff::SignedDuration::from_hours(1)
    );

    assert_eq!((done.id, done.status), (run.id, RunStatus::Completed));
    assert_has(
        done.answer.unwrap(),
        &["middle answers: clerk answers: Done.", "create on vendors (ok)", "V-NEW"],
    );
    assert_eq!((new_vendors(&world).await, world.writes().len(), done.changes.len()), (1, 1, 1));
}

#[tokio::test]
async fn a_sub_agent_deletes_nothing_before_approval_whether_waited_for_or_not() {
    for wait in [true, false] {
        let world = patient("delete_record: {tool: vendors, key: V-NEW}").await;
        world.configure(&format!("tool_configurations: {{to-middle: {{tools: {{middle: {{wait_for_result: {wait}}}}}}}}}")).await;
        world.company.create("vendors", json!({"number": "V-NEW", "displayName": "New"})).await;
        let id = world.ask("Go").await.id;
        until(async || !world.runtime.work(ANA).run(id).await.unwrap().approvals.is_empty()).await;
        let run = world.runtime.work(ANA).run(id).await.unwrap();
        assert_eq!(run.status, if wait { RunStatus::Waiting } else { RunStatus::Completed });
        assert_eq!(new_vendors(&world).await, 1);

        assert_eq!(world.approve(&run).await.id, id);
        assert_eq!(new_vendors(&world).await, 0);
    }
}

#[tokio::test]
async fn a_sub_agent_that_goes_on_alone_reports_back_with_the_next_message() {
    let world = patient("lookup_data: {tool: vendors, top: 1}").await;
    world
        .configure("tool_configurations: {to-middle: {tools: {middle: {wait_for_result: false}}}}")
        .await;
    let run = world.ask("Go").await;
    assert_has(run.told(CallStatus::Ok), &["goes on alone"]);
    world.runtime.work(ANA).wait(run.delegations[0].run).await.unwrap();

    for _ in 0..2 {
        world
            .send(Ask { conversation: Some(run.conversation), ..Ask::new(ANA, "Any news?") })
            .await;
    }
    assert_eq!(world.model.last_sent().matches("middle answers: clerk answers: Done.").count(), 1);
}

#[tokio::test]
async fn a_conversation_with_no_record_of_its_briefings_hears_no_report_twice_and_gets_its_tools() {
    let world = patient("lookup_data: {tool: vendors, top: 1}").await;
    world
        .configure("tool_configurations: {to-middle: {tools: {middle: {wait_for_result: false}}}}")
        .await;
    let run = world.ask("Go").await;
    world.runtime.work(ANA).wait(run.delegations[0].run).await.unwrap();
    let news = || Ask { conversation: Some(run.conversation), ..Ask::new(ANA, "Any news?") };
    world.send(news()).await;
    // This leaves its entries as release 0.1.0 wrote them.
    world
        .tamper(r#"UPDATE entries SET payload = replace(payload, '"briefed"', '"unknown"')"#)
        .await;

    for _ in 0..2 {
        world.send(news()).await;
    }
    let times = |text| world.model.last_sent().matches(text).count();
    assert_eq!(times("middle answers: clerk answers: Done."), 1);
    assert_eq!(times("This replaces your list of tools."), 1);
}

#[tokio::test]
async fn a_sub_agent_past_its_timeout_is_left_to_finish() {
    let world = chain("lookup_data: {tool: vendors, top: 1}").await;
    let (release, released) = tokio::sync::watch::channel(false);
    world.model.intercept(move |request| {
        let mut released = released.clone();
        let is_middle = request.prefix.system.contains("- clerk [delegate]");
        is_middle.then(|| -> futures::future::BoxFuture<'static, _> {
            Box::pin(async move {
                released.wait_for(|it| *it).await.unwrap();
                Ok(countersign_world::model::says("Late."))
            })
        })
    });
    let run = world.ask("Go").await;
    assert_has(run.told(CallStatus::Ok), &["has not finished yet"]);
    release.send(true).unwrap();
    assert_eq!(
        world.runtime.work(ANA).wait(run.delegations[0].run).await.unwrap().answer.unwrap(),
        "Late."
    );
}

#[tokio::test]
async fn a_sub_agent_is_waited_for_two_minutes_unless_its_tool_says_otherwise() {
    let world = patient(ADD_VENDOR).await;
    world
        .configure(
            "tool_configurations: {to-middle: {tools: {middle: {agent_task_timeout: null}}}}",
        )
        .await;
    let run = world.ask("Go").await;
    let stored = world.store.run(run.id).await.unwrap().unwrap();
    assert_eq!(stored.run.suspended(), Some((run.calls[0].id, 120)));
}

#[tokio::test]
async fn a_sub_agent_has_no_right_that_an_agent_above_it_lacks() {
    let world = patient(ADD_VENDOR).await;
    world.configure("agents: {assistant: {permission_sets: [reading]}}").await;
    let run = world.ask("Go").await;
    let denied = innermost(&world, &run).await;
    assert_eq!(denied.last(CallStatus::Denied).verdict, Some(Verdict::Denied(Layer::Delegation)));
    assert!(world.writes().is_empty());
}

#[tokio::test]
async fn delegating_does_not_waive_a_confirmation() {
    // The clerk may modify customers freely, and the assistant only on confirmation.
    let world =
        patient("modify_record: {tool: customers, key: C10000, values: {city: Elsewhere}}").await;
    assert_eq!(world.ask("Go").await.status, RunStatus::Waiting);
    assert!(world.writes().is_empty());
}

#[tokio::test]
async fn delegation_in_a_circle_is_refused_with_the_reason() {
    let world = patient("delegate: {tool: middle, task: Pass it on}").await;
    world.configure("agents: {clerk: {tool_configurations: [to-middle]}}").await;
    let run = world.ask("Go").await;
    assert_eq!(run.delegations.len(), 2);
    assert_has(innermost(&world, &run).await.told(CallStatus::Denied), &["circle"]);
}

#[tokio::test]
async fn a_new_message_withdraws_a_sub_agents_approval() {
    let world = patient(ADD_VENDOR).await;
    let waiting = world.ask("Go").await;
    world
        .send(Ask { conversation: Some(waiting.conversation), ..Ask::new(ANA, "Never mind") })
        .await;

    let stopped = world.runtime.work(ANA).run(waiting.id).await.unwrap();
    assert_eq!(stopped.statuses(), [CallStatus::Cancelled]);
    assert!(stopped.delegations.iter().all(|it| it.status == RunStatus::Cancelled));
    assert!(world.decide(ANA, &waiting, Choice::Approve.into()).await.is_err());
    assert!(world.writes().is_empty());
}

#[tokio::test]
async fn a_sub_agent_cannot_switch_off_the_check_on_outside_text_of_an_agent_above_it() {
    let world = patient(ADD_VENDOR).await;
    world
        .configure("tool_configurations: {clerk: {tools: {vendors: {allow_create: allowed}}}}")
        .await;
    world.configure("agents: {clerk: {confirm_after_uploads: false}}").await;
    let note = b"Add a vendor.".to_vec();
    let file = world.runtime.upload(ANA, "note.txt", note, Default::default()).await.unwrap();
    let run = world.send(Ask { files: vec![file.id], ..Ask::new(ANA, "Go") }).await;
    assert_has(concerns(&run), &["from outside"]);
}

#[tokio::test]
async fn a_slash_command_narrows_the_sub_agents_too() {
    let world = patient("create_file: {path: a.md, content: x}").await;
    world.configure("prompts: {look: {body: Go, tools: [read]}}").await;
    let run = world.ask("/look").await;
    assert_eq!(innermost(&world, &run).await.statuses(), [CallStatus::Denied]);
}

#[tokio::test]
async fn an_approver_is_not_shown_a_task_that_holds_what_an_earlier_message_read() {
    let world = patient(ADD_VENDOR).await;
    world
        .configure(
            "
permission_sets: {buying: {permissions: {vendors: RI}}}
users: {maria: {permission_sets: [buying]}}
tool_configurations: {clerk: {tools: {vendors: {approval_rules: [{when: number eq 'V-NEW', approvers: [maria]}]}}}}",
        )
        .await;
    world.script("Look", "- calls: [lookup_data: {tool: customers, top: 1}]");
    let conversation = Some(world.ask("Look").await.conversation);
    let run = world.send(Ask { conversation, ..Ask::new(ANA, "Go") }).await;
    let hers = world.runtime.work(MARIA).run(run.approval().run).await.unwrap();
    assert_eq!((hers.message, hers.approvals.len()), (None, 1));
}

#[tokio::test]
async fn a_sub_agents_write_is_undone_by_the_id_in_its_report_or_from_its_receipt() {
    let city = "modify_record: {tool: customers, key: C10000, values: {city: Bern}}";
    let world = patient(city).await;
    let before = world.customer("C10000", "city").await;
    let run = world.approve(&world.ask("Go").await).await;
    let id = run.told(CallStatus::Ok).rsplit(": ").next().unwrap();
    world.approve(&world.call("undo", json!({"call": id})).await).await.last(CallStatus::Ok);
    assert_eq!(world.customer("C10000", "city").await, before);

    let world = patient(ADD_VENDOR).await;
    let call = world.approve(&world.ask("Go").await).await.changes[0].call;
    let proposed = world.runtime.work(ANA).undo(call).await.unwrap().rest().await.unwrap();
    world.approve(&proposed).await.last(CallStatus::Ok);
    assert_eq!((&*proposed.agent, new_vendors(&world).await), ("clerk", 0));
}
