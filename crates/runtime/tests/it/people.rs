//! Users come and go, and requests follow the rules and groups of today.

use countersign_config::Role;
use countersign_journal::{CallStatus, RunStatus};
use countersign_runtime::{Ask, Choice, Code, Decide, Decider, Error, NewWorkload, RunView, Scope};
use countersign_world::database::Engine;
use countersign_world::{
    ANA, Inspect, MARIA, RITA, World, assert_has, on_both_engines, soon, tools,
};
use secrecy::ExposeSecret;
use serde_json::json;

pub const OMAR: &str = "omar";
pub const NORA: &str = "nora";

/// Omar and Nora have every right, and a customer's change needs a second person of `approvers`.
pub async fn office(engine: Engine, approvers: &str) -> World {
    let users = "users:
      omar: {name: Omar Reed, permission_sets: [everything]}
      nora: {permission_sets: [everything]}";
    let world = World::on(engine, users).await;
    rule(&world, approvers).await;
    world
}

async fn rule(world: &World, approvers: &str) {
    let rule = format!("{{approvers: [{approvers}], not_requester: true}}");
    world.configure(&tools(&format!("customers: {{approval_rules: [{rule}]}}"))).await;
}

pub async fn request(world: &World, user: &str, customer: &str) -> RunView {
    let change = json!({"tool": "customers", "key": customer, "values": {"creditLimit": 5}});
    world.call_as(user, "modify_record", change).await
}

pub async fn approve(world: &World, user: &str, run: &RunView) -> Result<RunView, Error> {
    world.decide(user, run, Choice::Approve.into()).await
}

/// Those who may decide it now, as `omar` or `omar for maria`.
pub async fn deciders(world: &World, run: &RunView) -> Vec<String> {
    let approval = world.runtime.inbox().approval(run.approval().id).await.unwrap();
    let each = approval.deciders.into_iter().map(|it| match it.on_behalf_of {
        Some(other) => format!("{} for {other}", it.user),
        None => it.user,
    });
    each.collect()
}

async fn waiting_for(world: &World, user: &str, decider: Decider) -> usize {
    let inbox = world.runtime.work(user).inbox();
    inbox.approvals_page(Some(decider), &Default::default()).await.unwrap().items.len()
}

on_both_engines!(a_new_user_of_an_old_name_has_none_of_its_past);
async fn a_new_user_of_an_old_name_has_none_of_its_past(engine: Engine) {
    let world = office(engine, MARIA).await;
    let other_node = world.another_node().await;
    world.script("Who", "- calls: [lookup_data: {tool: customers, top: 1}]\n- say: There.");
    let chat = world.send(Ask::new(OMAR, "Who")).await;
    let waiting = request(&world, OMAR, "C10000").await;
    let token = world.runtime.account(OMAR).issue_token("old", &[Scope::Run]).await.unwrap();
    other_node.work(OMAR).run(chat.id).await.unwrap();

    world.configure("users: {omar: null}").await;
    world.configure("users: {omar: {permission_sets: [everything]}}").await;
    for node in [&world.runtime, &other_node] {
        let work = node.work(OMAR);
        assert_eq!(work.run(chat.id).await.unwrap_err().code(), Code::NotFound);
        assert!(work.conversations("", &Default::default()).await.unwrap().items.is_empty());
        let sign_in = node.portal().sign_in();
        assert!(sign_in.token_holder(token.expose_secret()).await.unwrap().is_none());
    }
    let go_on = Ask { conversation: Some(chat.conversation), ..Ask::new(OMAR, "Who") };
    assert!(world.runtime.ask(go_on).await.is_err_and(|it| it.code() == Code::NotFound));

    // The newcomer's rights must not carry the leaver's request.
    let refusal = approve(&world, MARIA, &waiting).await.unwrap_err().to_string();
    assert_has(refusal, &["omar (before version 4) asked for it", "no longer an active user"]);
    assert!(world.runtime.audit().verify(None).await.unwrap().is_intact());
}

#[tokio::test]
async fn one_switch_locks_a_leaver_out_and_keeps_their_history() {
    let world = office(Engine::Sqlite, OMAR).await;
    let own = world.call_as(OMAR, "lookup_data", json!({"tool": "customers", "top": 1})).await;
    let token = world.runtime.account(OMAR).issue_token("own", &[Scope::Run]).await.unwrap();
    let run = request(&world, MARIA, "C10000").await;

    world.configure("users: {omar: {active: false}}").await;
    let sign_in = world.runtime.portal().sign_in();
    assert!(sign_in.token_holder(token.expose_secret()).await.unwrap().is_none());
    assert!(world.runtime.ask(Ask::new(OMAR, "Hello")).await.is_err());
    assert!(world.runtime.setup(ANA).issue_link(OMAR).await.is_err());
    for user in [OMAR, MARIA, NORA] {
        assert!(approve(&world, user, &run).await.is_err(), "{user}");
    }
    assert_eq!(waiting_for(&world, ANA, Decider::Nobody).await, 1);
    let stuck = world.runtime.work(ANA).inbox().approval(run.approval().id).await.unwrap();
    assert_eq!(stuck.obstacle.unwrap(), "Omar Reed is not an active user.");

    world.configure("users: {omar: {substitute: nora}}").await;
    assert_eq!(deciders(&world, &run).await, ["nora for omar"]);
    world.configure("users: {omar: {active: true}}").await;
    assert_eq!(deciders(&world, &run).await, [OMAR]);
    world.runtime.work(OMAR).run(own.id).await.unwrap();
}

on_both_engines!(a_waiting_request_follows_its_rule);
async fn a_waiting_request_follows_its_rule(engine: Engine) {
    let world = office(engine, MARIA).await;
    let run = request(&world, ANA, "C10000").await;
    assert_eq!(waiting_for(&world, OMAR, Decider::Owner).await, 0);
    rule(&world, OMAR).await;
    assert_eq!(waiting_for(&world, OMAR, Decider::Owner).await, 1);
    assert_eq!(waiting_for(&world, MARIA, Decider::Owner).await, 0);
    let refusal = approve(&world, MARIA, &run).await.unwrap_err();
    assert_has(refusal.to_string(), &["Only omar may approve"]);
    approve(&world, OMAR, &run).await.unwrap().last(CallStatus::Ok);
    assert_eq!(world.customer("C10000", "creditLimit").await, 5);
}

#[tokio::test]
async fn a_rule_that_is_added_later_needs_its_own_signature() {
    let world = office(Engine::Sqlite, MARIA).await;
    let run = request(&world, ANA, "C10000").await;
    let rules = "[{approvers: [maria]}, {when: creditLimit lt 10, approvers: [omar]}]";
    world.configure(&tools(&format!("customers: {{approval_rules: {rules}}}"))).await;
    let run = approve(&world, MARIA, &run).await.unwrap();
    assert_eq!((deciders(&world, &run).await, world.writes().len()), (vec![OMAR.to_owned()], 0));
    approve(&world, OMAR, &run).await.unwrap().last(CallStatus::Ok);
}

#[tokio::test]
async fn a_group_carries_rights_and_roles_and_can_approve() {
    let world = office(Engine::Sqlite, MARIA).await;
    let group = "
        groups: {controlling: {permission_sets: [everything], roles: [auditor]}}
        users: {nora: {permission_sets: [], groups: [controlling]}}";
    world.configure(group).await;
    rule(&world, "controlling").await;
    assert_eq!(world.runtime.account(NORA).profile().await.unwrap().roles, [Role::Auditor]);
    let run = request(&world, ANA, "C10000").await;
    assert_eq!(deciders(&world, &run).await, [NORA]);

    world.configure("users: {nora: {groups: []}, omar: {groups: [controlling]}}").await;
    request(&world, NORA, "C10010").await.last(CallStatus::Denied);
    assert_eq!(approve(&world, NORA, &run).await.unwrap_err().code(), Code::Denied);
    approve(&world, OMAR, &run).await.unwrap().last(CallStatus::Ok);
}

#[tokio::test]
async fn a_named_approver_who_only_reads_may_approve_and_not_edit() {
    let world = office(Engine::Sqlite, RITA).await;
    let run = request(&world, ANA, "C10000").await;
    let edit = countersign_world::shorthand::edit("creditLimit", "9");
    assert_eq!(world.decide(RITA, &run, edit).await.unwrap_err().code(), Code::Denied);
    approve(&world, RITA, &run).await.unwrap().last(CallStatus::Ok);
}

#[tokio::test]
async fn the_only_approver_may_answer_a_workload_and_then_approve_its_change() {
    let world = office(Engine::Sqlite, MARIA).await;
    world.configure("workload_types: {bills: {agent: assistant, responders: [maria]}}").await;
    let change = "modify_record: {tool: customers, key: C10000, values: {creditLimit: 5}}";
    world.script("Go", &format!("- calls: [ask_user: {{question: Which?}}]\n- calls: [{change}]"));
    let new = NewWorkload { kind: "bills".into(), description: "Go".into(), ..Default::default() };
    let id = world.runtime.create_workload(OMAR, new).await.unwrap().id;
    let run = soon(world.runtime.process(OMAR, id, false, None).await.unwrap().rest()).await;
    let run = world.decide(MARIA, &run.unwrap(), Decide::answer("That one")).await.unwrap();
    assert_eq!(deciders(&world, &run).await, [MARIA]);
    approve(&world, MARIA, &run).await.unwrap();
    assert_eq!(world.customer("C10000", "creditLimit").await, 5);
}

#[tokio::test]
async fn the_only_approvers_own_request_goes_to_their_approver_or_to_the_administrators() {
    let world = office(Engine::Sqlite, MARIA).await;
    let run = request(&world, MARIA, "C10000").await;
    assert_has(run.approval().obstacle.as_ref().unwrap(), &["a second person must approve"]);
    assert_eq!(waiting_for(&world, ANA, Decider::Nobody).await, 1);

    world.configure("users: {maria: {substitute: nora}}").await;
    assert_eq!(deciders(&world, &run).await, [""; 0]);
    world.configure("users: {maria: {approver: omar}}").await;
    assert_eq!(deciders(&world, &run).await, ["omar for maria"]);
    approve(&world, OMAR, &run).await.unwrap().last(CallStatus::Ok);
}

#[tokio::test]
async fn a_message_does_not_withdraw_what_waits_for_someone_else() {
    let world = office(Engine::Sqlite, MARIA).await;
    let change = "modify_record: {tool: customers, key: C10000, values: {creditLimit: 5}}";
    world.script("Lower it", &format!("- calls: [{change}]\n- say: Done."));
    let run = world.ask("Lower it").await;
    let thanks = Ask { conversation: Some(run.conversation), ..Ask::new(ANA, "I will wait") };
    assert!(matches!(world.runtime.ask(thanks).await, Err(Error::WaitsForOthers)));
    assert_eq!(approve(&world, MARIA, &run).await.unwrap().status, RunStatus::Completed);
}

#[tokio::test]
async fn a_changed_or_deleted_rule_sends_no_request_to_another_rules_approver() {
    let world = office(Engine::Sqlite, MARIA).await;
    let rules = async |own: &str| {
        let large = "{when: creditLimit gt 100000, approvers: [nora]}";
        world.configure(&tools(&format!("customers: {{approval_rules: [{large}, {own}]}}"))).await;
    };
    rules("{when: creditLimit gt 1, approvers: [maria]}").await;
    let run = request(&world, ANA, "C10000").await;
    rules("{when: creditLimit gt 2, approvers: [maria]}").await;
    assert_eq!(deciders(&world, &run).await, [MARIA]);
    rules("{when: creditLimit gt 3, approvers: [omar]}").await;
    assert_eq!(deciders(&world, &run).await, [ANA]);
    let run = approve(&world, ANA, &run).await.unwrap();
    assert_eq!((deciders(&world, &run).await, world.writes().len()), (vec![OMAR.to_owned()], 0));
}

#[tokio::test]
async fn a_second_person_who_lacks_the_right_to_its_lines_leaves_it_with_the_administrators() {
    let world = World::with_tools("salesQuotes: {approval_rules: [{not_requester: true}]}").await;
    let narrow = "
        permission_sets: {headers: {permissions: {salesQuotes: RI}}}
        users: {maria: {permission_sets: [headers]}}";
    world.configure(narrow).await;
    world.call("create_record", countersign_world::shorthand::quote("Q", &[("1000", 1)])).await;
    assert_eq!(waiting_for(&world, ANA, Decider::Nobody).await, 1);
}
