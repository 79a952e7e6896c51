//! An answer's figures are traced to their sources, mended once, or marked.

use countersign_journal::{CallStatus, EndCause, RunStatus, Source, Turn};
use countersign_models::ModelError;
use countersign_runtime::Ask;
use countersign_world::model::{calls, says};
use countersign_world::{ANA, World, assert_has};
use serde_json::{Value, json};

/// The model takes these turns, one for each request, and after them its provider fails.
fn plays(world: &World, turns: impl IntoIterator<Item = Turn>) {
    let turns = std::sync::Mutex::new(Vec::from_iter(turns).into_iter());
    world.model.replies(move |_| {
        let spent = || ModelError::Quota { provider: "puppet".into(), detail: String::new() };
        turns.lock().unwrap().next().ok_or_else(spent)
    });
}

fn query(sql: &str) -> Turn {
    calls([("query_data", json!({"sql": sql}))])
}

fn balance_of_one() -> Turn {
    query("select number, balanceDue from customers where number = 'C10020'")
}

async fn owed(world: &World) -> String {
    world.customer("C10020", "balanceDue").await.to_string().replace('"', "")
}

fn letter(path: &str, content: &str) -> Turn {
    calls([("create_file", json!({"path": path, "content": content}))])
}

#[tokio::test]
async fn a_right_answer_costs_no_model_call_and_each_figure_names_its_source() {
    let world = World::new().await;
    let owed = owed(&world).await;
    let answer = format!("Für C10020: **${owed}**, above your 1,234.50.");
    plays(&world, [balance_of_one(), says(&answer)]);
    let run = world.ask("Who owes more than 1234.5?").await;
    assert_eq!((world.model.sent().len(), &run.unsupported[..]), (2, &[][..]));
    let result = Some(Source::Result { run: run.id, call: run.calls[0].id });
    let found = run.claims.iter().map(|it| (&answer[it.at..][..it.text.len()], it.source));
    assert_eq!(
        Vec::from_iter(found),
        [("C10020", result), (&*owed, result), ("1,234.50", Some(Source::Message { run: run.id }))]
    );
}

#[tokio::test]
async fn a_wrong_figure_goes_back_once_and_is_marked_if_it_stays() {
    let world = World::new().await;
    let right = format!("It is {}.", owed(&world).await);
    plays(&world, [says("It is 77,123.45."), balance_of_one(), says(&right)]);
    let run = world.ask("What is owed?").await;
    assert_has(&world.model.take_sent()[1], &["in no result, file or message", "77,123.45"]);
    assert_eq!((run.answer, run.unsupported), (Some(right), Vec::new()));

    let wrong = "The margin of C99999 is 41.7%, and I mailed margins.xlsx.";
    plays(&world, [says(wrong), says(wrong), says("never asked")]);
    let run = world.ask("What is the margin?").await;
    assert_eq!((run.answer.as_deref(), world.model.sent().len()), (Some(wrong), 2));
    assert_eq!(run.unsupported, ["C99999", "41.7", "margins.xlsx"]);
    assert_has(run.unchanged_notice().unwrap(), &["changed nothing", "Nothing was looked up"]);
}

#[tokio::test]
async fn an_amount_is_marked_in_a_currency_that_its_source_does_not_give_it() {
    let world = World::new().await;
    let owed = owed(&world).await;
    for (request, answer, marked) in [
        ("Split the $1,845 bill in EUR", "I split €1,845.", vec!["1,845"]),
        ("Split the €1,845 bill", "I split 1,845 euros.", vec![]),
        ("What is owed?", "It is €OWED.", vec![&*owed]),
        ("What is owed?", "It is OWED USD.", vec![]),
    ] {
        let answer = || says(&answer.replace("OWED", &owed));
        plays(&world, [balance_of_one(), answer(), answer()]);
        assert_eq!(world.ask(request).await.unsupported, marked, "{request}");
    }
}

#[tokio::test]
async fn the_wording_of_the_prompt_backs_no_amount() {
    let world = World::new().await;
    let answer = || says("In Dynamics 365, it owes $365 and has paid 0.00.");
    plays(&world, [answer(), answer()]);
    assert_eq!(world.ask("What is owed?").await.unsupported, ["365", "0.00"]);
}

#[tokio::test]
async fn an_answer_is_kept_with_its_marks_if_the_provider_then_fails() {
    let world = World::new().await;
    plays(&world, [says("It is 77,123.45.")]);
    let run = world.ask("What is owed?").await;
    assert_eq!(
        (run.status, run.answer.as_deref()),
        (RunStatus::Completed, Some("It is 77,123.45."))
    );
    assert_eq!(run.unsupported, ["77,123.45"]);
}

#[tokio::test]
async fn a_models_own_words_back_nothing_however_they_come_back_to_it() {
    let world = World::new().await;
    let wrong = || says("C99999 owes 77,123.45.");
    let missing =
        calls([("lookup_data", json!({"tool": "customers", "filter": "nothing eq 'C99999'"}))]);
    plays(&world, [query("select 77123.45 as owed"), missing, wrong(), wrong()]);
    let first = world.ask("What is owed?").await;
    assert_eq!(first.calls[0].status, CallStatus::Ok);
    assert_eq!(first.unsupported, ["C99999", "77,123.45"]);

    plays(&world, [wrong(), wrong()]);
    let again = Ask { conversation: Some(first.conversation), ..Ask::new(ANA, "Are you sure?") };
    assert_eq!(world.send(again).await.unsupported, first.unsupported);
}

#[tokio::test]
async fn an_earlier_result_backs_an_answer_only_in_its_own_conversation() {
    let world = World::new().await;
    let answer = format!("It is ${}.", owed(&world).await);
    plays(&world, [balance_of_one(), says("Done."), says(&answer), says(&answer), says(&answer)]);
    let first = world.ask("Look it up").await;
    let again = Ask { conversation: Some(first.conversation), ..Ask::new(ANA, "So?") };
    let source = world.send(again).await.claims[0].source;
    assert_eq!(source, Some(Source::Result { run: first.id, call: first.calls[0].id }));
    assert_eq!(world.ask("So?").await.unsupported.len(), 1);
}

#[tokio::test]
async fn a_change_that_the_model_only_claims_is_contradicted() {
    let world = World::new().await;
    let change = |values: Value| {
        calls([("modify_record", json!({"tool": "customers", "key": "C10020", "values": values}))])
    };
    plays(&world, [change(json!({"limit": 15000})), says("The limit is now 15,000.")]);
    let run = world.ask("Raise the limit to 15,000").await;
    assert_eq!(run.calls[0].status, CallStatus::Invalid);
    assert_has(run.unchanged_notice().unwrap(), &["asked for a change, but none was made"]);

    plays(&world, [change(json!({"creditLimit": 15500})), says("The limit is now 15,500.")]);
    let run = world.approve(&world.ask("Raise the limit a little").await).await;
    assert_eq!((run.unchanged_notice(), run.changes.len(), run.unsupported.len()), (None, 1, 0));
}

#[tokio::test]
async fn a_letter_with_a_wrong_figure_goes_back_once_and_is_then_marked() {
    let world = World::with("agents: {assistant: {tools: [create_file, query_data]}}").await;
    let right = format!("Please pay {}.", owed(&world).await);
    let wrong = || letter("second.md", "Please pay 21,457.00.");
    plays(
        &world,
        [
            balance_of_one(),
            wrong(),
            letter("reminder.md", &right),
            wrong(),
            says("See reminder.md."),
        ],
    );
    let run = world.ask("Write a reminder").await;
    let letters = run.calls[1..].iter().map(|it| (it.status, it.files.len(), it.unsupported.len()));
    assert_eq!(
        Vec::from_iter(letters),
        [(CallStatus::Invalid, 0, 0), (CallStatus::Ok, 1, 0), (CallStatus::Ok, 1, 1)]
    );
    assert_has(run.calls[3].unsupported_notice().unwrap(), &["21,457.00"]);
    assert_eq!(run.unsupported, [""; 0]);
}

const WRITTEN_OUT: &str = r#"<tool_call>{"name": "create_record", "arguments": {"tool": "salesQuotes", "values": {"customerNumber": "C10000"}}}</tool_call>"#;

#[tokio::test]
async fn a_call_written_as_text_goes_back_once_and_leaves_the_figures_their_own_chance() {
    let world = World::new().await;
    let right = format!("It is {}.", owed(&world).await);
    plays(&world, [says(WRITTEN_OUT), balance_of_one(), says("It is 77,123.45."), says(&right)]);
    let run = world.ask("What is owed?").await;
    assert_has(&world.model.sent()[1], &["Make it as a real tool call"]);
    assert_eq!((run.answer, run.calls.len()), (Some(right), 1));
}

#[tokio::test]
async fn a_call_written_as_text_is_never_run_and_never_the_answer() {
    let world = World::with_tools("salesQuotes: {allow_create: allowed}").await;
    for (times, cause) in [(2, EndCause::CallAsText), (1, EndCause::ProviderFailed)] {
        plays(&world, vec![says(WRITTEN_OUT); times]);
        let run = world.ask("Make a quote").await;
        assert_eq!(
            (run.status, run.error_code, run.answer),
            (RunStatus::Failed, Some(cause), None)
        );
    }
    assert_eq!(world.writes().len(), 0);
}
