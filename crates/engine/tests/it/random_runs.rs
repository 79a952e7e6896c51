//! Whatever a model calls and whatever people do meanwhile, the run loop keeps its promises.
//! A seed fixes the choices, but not where in a run an interrupt lands.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use countersign_journal::{CallStatus, Message};
use countersign_runtime::{Ask, CallView, Choice, Code};
use countersign_sandbox::Quirk;
use countersign_world::model::{calls, round, says};
use countersign_world::{ANA, MARIA, RITA, World, soon};
use fastrand::Rng;
use serde_json::{Value, json};

const TOOLS: &str = "
    customers: {allow_create: allowed}
    vendors: {allow_create: on-confirmation}
    items: {}";
const WRITTEN: [&str; 3] = ["customers", "vendors", "items"];

/// Each create has a name of its own, by which it is counted in Business Central.
fn random_call(random: &mut Rng) -> (&'static str, Value) {
    let tool = WRITTEN[random.usize(..3)];
    let values = json!({"displayName": format!("random {}", random.u64(..))});
    match random.u8(..8) {
        0 => ("lookup_data", json!({"tool": tool, "top": 1})),
        1 => ("create_record", json!({"tool": tool, "value": values})),
        2 => ("no_such_verb", json!([])),
        _ => ("create_record", json!({"tool": tool, "values": values})),
    }
}

fn behave_randomly(world: &World, random: Rng) {
    let random = Mutex::new(random);
    world.model.replies(move |request| {
        let asked = request.history.iter().flat_map(|message| match message {
            Message::Assistant(turn) => &turn.calls[..],
            _ => &[],
        });
        let answered = request.history.iter().filter_map(|message| match message {
            Message::Result { call, .. } => Some(*call),
            _ => None,
        });
        assert!(asked.eq(answered), "each call is followed by one result");
        let mut random = random.lock().unwrap();
        Ok(match round(request) {
            0 | 1 => calls((0..random.u8(1..4)).map(|_| random_call(&mut random))),
            _ => says("Done."),
        })
    });
}

/// Gives every call that `user`'s conversation made, and the ids of those that were approved.
async fn converse(world: &World, user: &str, random: &mut Rng) -> (Vec<CallView>, HashSet<String>) {
    let nodes = [world.runtime.clone(), world.another_node().await];
    let mut handle = nodes[0].ask(Ask::new(user, "Begin")).await.unwrap();
    let (conversation, mut approved) = (handle.now().await.unwrap().conversation, HashSet::new());
    for _ in 0..14 {
        let (id, node) = (handle.id, &nodes[usize::from(random.u8(..5) == 0)]);
        let run = match random.u8(..4) {
            0 => handle.now().await.unwrap(),
            _ => handle.rest().await.unwrap(),
        };
        handle = match run.approvals.first().filter(|_| random.u8(..6) > 0) {
            None => {
                let ask = Ask { conversation: Some(conversation), ..Ask::new(user, "Go on") };
                node.ask(ask).await.unwrap()
            }
            Some(card) => {
                let by = [user, user, user, MARIA][random.usize(..4)];
                let choice = [Choice::Approve, Choice::Approve, Choice::Reject][random.usize(..3)];
                let decided = node.decide(by, card.id, choice.into()).await;
                assert_eq!(
                    matches!(decided, Err(ref it) if it.code() == Code::Denied),
                    by == MARIA
                );
                if by == user && choice == Choice::Approve {
                    approved.insert(card.call.to_string());
                }
                decided.unwrap_or_else(|_| node.work(user).handle(id))
            }
        };
    }
    nodes[0].work(user).cancel(handle.id).await.unwrap();
    let runs = nodes[0].work(user).conversation(conversation).await.unwrap();
    (runs.into_iter().flat_map(|run| run.calls).collect(), approved)
}

#[tokio::test]
async fn every_call_has_one_true_result_and_nothing_is_written_unpermitted_or_twice() {
    let mut seen = HashSet::new();
    for seed in 0..8 {
        println!("seed {seed}");
        let (world, mut random) = (World::with_tools(TOOLS).await, Rng::with_seed(seed));
        behave_randomly(&world, random.fork());
        world.sandbox.set_quirks(if seed % 2 == 1 { &[Quirk::LostReply] } else { &[] });
        let user = if seed == 0 { RITA } else { ANA };
        let (calls, approved) = soon(converse(&world, user, &mut random)).await;

        let mut stored = HashMap::<Value, usize>::new();
        for set in WRITTEN {
            let path = format!("{set}?$filter=startswith(displayName,'random')");
            for mut record in world.company.list(&path).await {
                *stored.entry(record["displayName"].take()).or_default() += 1;
            }
        }
        assert_eq!(world.writes().len(), stored.len(), "one request for each record");
        for call in calls {
            assert!(call.text.is_some() && call.status != CallStatus::Pending, "{call:?}");
            seen.insert(call.status.name());
            let arguments: Value = serde_json::from_str(call.arguments.get()).unwrap();
            let Some(name) = arguments.pointer("/values/displayName") else { continue };
            let written = stored.remove(name).unwrap_or(0);
            let reported = matches!(call.status, CallStatus::Ok | CallStatus::Unknown);
            assert_eq!(written, usize::from(reported), "{call:?}");
            let permitted = user == ANA && arguments["tool"] != "items";
            let confirmed =
                arguments["tool"] != "vendors" || approved.contains(&call.id.to_string());
            assert!(written == 0 || permitted && confirmed, "{call:?}");
        }
        assert_eq!(stored, HashMap::new(), "no call accounts for these");
        assert!(world.runtime.audit().verify(None).await.unwrap().is_intact());
    }
    let reached = ["ok", "denied", "invalid", "rejected", "cancelled", "unknown"];
    assert_eq!(seen, reached.into());
}
