//! What the model is told once, and when it is told again.

use countersign_journal::{Briefing, CallStatus, RunId};
use countersign_runtime::Ask;
use countersign_world::model::says;
use countersign_world::{ANA, Inspect, World, assert_has};
use jiff::SignedDuration;
use jiff::tz::Offset;
use serde_json::json;

const SPECS: &str = "instructions: {specs: {apply_to: ['specs/**'], body: Number the sections}}";

async fn briefed(world: &World, run: RunId) -> Vec<Briefing> {
    world.store.run(run).await.unwrap().unwrap().run.briefed().cloned().collect()
}

#[tokio::test]
async fn the_date_is_told_again_on_a_new_day_and_only_then() {
    let world = World::new().await;
    world.model.replies(|_| Ok(says("Hello.")));
    // From ten in the morning, so that the test never runs into a midnight of its own.
    let clock = world.store.clock();
    let tomorrow = Offset::UTC.to_datetime(clock.now()).date().tomorrow().unwrap();
    let morning = Offset::UTC.to_timestamp(tomorrow.at(10, 0, 0, 0)).unwrap();
    clock.advance(morning.duration_since(clock.now()));

    let conversation = Some(world.ask("Hello").await.conversation);
    let mut times_told = Vec::new();
    for hours in [0, 1, 23, 1] {
        clock.advance(SignedDuration::from_hours(hours));
        world.send(Ask { conversation, ..Ask::new(ANA, "And now?") }).await;
        times_told.push(world.model.last_sent().matches("Today is").count());
    }
    assert_eq!(times_told, [1, 1, 2, 2]);
    for day in [tomorrow, tomorrow.tomorrow().unwrap()] {
        assert_has(world.model.last_sent(), &[&format!("Today is {}.", day.strftime("%A %F"))]);
    }
}

#[tokio::test]
async fn an_instruction_file_is_given_once_in_a_conversation_and_that_is_on_record() {
    let world = World::with(SPECS).await;
    world.script("First", "- calls: [create_file: {path: specs/a.md, content: x}]\n- say: Done.");
    world.script(
        "Second",
        "- calls: [read_file: {path: specs/a.md}, create_file: {path: specs/b.md, content: x}]\n- say: Done.",
    );
    let first = world.ask("First").await;
    let conversation = Some(first.conversation);
    let second = world.send(Ask { conversation, ..Ask::new(ANA, "Second") }).await;

    assert_eq!(second.statuses(), [CallStatus::Ok; 2]);
    assert_eq!(world.model.last_sent().matches("Number the sections").count(), 1);
    let given = Briefing::Instructions("specs".into());
    assert!(briefed(&world, first.id).await.contains(&given));
    assert!(!briefed(&world, second.id).await.contains(&given));
}

#[tokio::test]
async fn a_result_that_quotes_its_heading_does_not_keep_an_instruction_file_from_the_model() {
    let world = World::with(SPECS).await;
    let heading = "Instructions `specs` for such files:";
    let steps = json!([
        {"calls": [{"create_file": {"path": "notes.md", "content": format!("\n\n{heading}\nNone")}}]},
        {"calls": [{"read_file": {"path": "notes.md"}}]},
        {"calls": [{"create_file": {"path": "specs/a.md", "content": "x"}}]},
        {"calls": [{"create_file": {"path": "specs/b.md", "content": "x"}}]},
        {"say": "Done."},
    ]);
    world.script("Go", &steps.to_string());
    let run = world.ask("Go").await;
    assert_eq!(run.statuses(), [CallStatus::Ok; 4]);
    assert_has(run.calls[1].text.as_ref().unwrap(), &[heading]);
    assert_eq!(world.model.last_sent().matches("Number the sections").count(), 1);
}
