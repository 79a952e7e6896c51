//! The scripted model, and its scenario files.

use countersign_journal::Turn;
use countersign_models::{Scenario, Scripted};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::conversation::{Conversation, calls};

const OVER_LIMIT: &str = r#"
request: Which customers are over $5.00?
also: [Who owes too much]
script:
  - say: Looking.
    calls:
      - lookup_data: {tool: customers, filter: balanceDue gt 5}
  - say: "These:\n{{result}}"
expect: {calls: [lookup_data]}
"#;

fn model(yaml: &str) -> Scripted {
    Scripted::new(vec![Scenario::parse("test.yaml", yaml).unwrap()])
}

/// The turn that follows these rounds of results.
async fn play(script: &str, rounds: &[&[Result<&str, &str>]]) -> Turn {
    let model = model(&format!("request: Go\nscript:\n{script}"));
    let mut conversation = Conversation::new("Go");
    for results in rounds {
        let turn = conversation.ask(&model).await.unwrap();
        conversation.add(&turn, results);
    }
    conversation.ask(&model).await.unwrap()
}

#[tokio::test]
async fn a_script_frames_the_live_result_and_plays_again_when_asked_again() {
    let model = model(OVER_LIMIT);
    let mut conversation = Conversation::new("  which CUSTOMERS, are over 5.00");
    for _ in 0..2 {
        let turn = conversation.ask(&model).await.unwrap();
        assert_eq!((turn.model.as_str(), turn.text.as_str()), ("scripted", "Looking."));
        let arguments = r#"{"tool":"customers","filter":"balanceDue gt 5"}"#;
        assert_eq!(calls(&turn), [("lookup_data", arguments)]);
        conversation.add(&turn, &[Ok("name\nOak {{result}}")]);
        let (pieces, turn) = conversation.stream(&model).await;
        assert_eq!(pieces, ["These:\nname\nOak ", "{{result}}"]);
        conversation.add(&turn.unwrap(), &[]);
        conversation.user("Who owes too much?");
    }
}

#[tokio::test]
async fn a_prefix_matches_whole_words_and_the_longest_wins() {
    let scenario = |(request, prefix)| {
        let yaml = format!("{{request: {request}, prefix: {prefix}, script: [say: {request}]}}");
        Scenario::parse("test.yaml", &yaml).unwrap()
    };
    let scenarios = [("Book", true), ("Book invoice 10", true), ("Book it", false)];
    let model = Scripted::new(scenarios.map(scenario).into());
    for (message, played) in [
        ("book invoice 10.\n\nFiles: a.pdf", "Book invoice 10"),
        ("Book invoice 100", "Book"),
        ("Book it!", "Book it"),
        ("Book it now", "Book"),
        ("Books", "No language model"),
    ] {
        let said = Conversation::new(message).ask(&model).await.unwrap().text;
        assert_eq!(said.split(" is connected").next(), Some(played), "{message}");
    }
}

#[tokio::test]
async fn a_script_goes_on_where_it_was_after_a_summary() {
    let model =
        model("request: Go\nscript: [calls: [a: ], calls: [b: ], calls: [c: ], say: '{{result}}']");
    let mut conversation = Conversation::new("Go");
    conversation.picture("receipt.png", "image/png");
    for verb in ["a", "b", "c"] {
        let turn = conversation.ask(&model).await.unwrap();
        assert_eq!(calls(&turn), [(verb, "{}")]);
        conversation.add(&turn, &[Ok(verb)]);
        if verb == "b" {
            conversation.summarise(2);
        }
    }
    assert_eq!(conversation.ask(&model).await.unwrap().text, "c");
}

#[tokio::test]
async fn any_other_request_is_told_how_to_connect_a_model() {
    let turn = Conversation::new("Which customers are over $500?").ask(&model(OVER_LIMIT)).await;
    let turn = turn.unwrap();
    assert_eq!(calls(&turn), []);
    assert_eq!(
        turn.text,
        "No language model is connected, so this request cannot be answered. To connect one, run \
         `countersign demo --model KIND:NAME`, or set OPENAI_API_KEY, ANTHROPIC_API_KEY or \
         GEMINI_API_KEY.\n\nWithout one, a script can play these example requests:\n\n\
         - Which customers are over $5.00?"
    );
}

#[tokio::test]
async fn arguments_keep_their_digits_or_are_sent_raw() {
    let script = r#"
  - calls:
      - a: {é: €, x: &x 500.10, y: [*x, 12345678901234567890123.456789, -0.50, 99999999999999999999]}
      - b:
          account: 0100 # a code
          amount: 1.10 # money
          rest: ["6100", No, true, null, 2027-01-02, {}]
      - c: '{"tool": {{'
      - d:
"#;
    let expected = [
        (
            "a",
            r#"{"é":"€","x":500.10,"y":[500.10,12345678901234567890123.456789,-0.50,99999999999999999999]}"#,
        ),
        ("b", r#"{"account":"0100","amount":1.10,"rest":["6100","No",true,null,"2027-01-02",{}]}"#),
        ("c", r#"{"tool": {{"#),
        ("d", "{}"),
    ];
    assert_eq!(calls(&play(script, &[]).await), expected);
}

#[tokio::test]
async fn a_cell_comes_from_the_latest_table_with_that_column() {
    let script = r#"
  - calls: [a: {}, b: {}]
  - say: "{{cell.number}} {{ cell.total }} / {{result.2}}"
    calls: [c: {key: "{{cell.name}}"}]
"#;
    let first = "Found one.\nnumber\tname\ttotal\nC1\tOak \"A\"\t15.50\nC2\tElm\t1\nThat is all.";
    let turn = play(script, &[&[Ok(first), Ok("number\tnote\nQ7\tname")]]).await;
    assert_eq!(turn.text, "Q7 15.50 / number\tnote\nQ7\tname");
    assert_eq!(calls(&turn), [("c", r#"{"key":"Oak \"A\""}"#)]);
}

#[tokio::test]
async fn a_cell_is_read_from_a_page_with_room_under_its_headings() {
    let script = "  [calls: [a: {}], say: '{{cell.Due date}}']";
    let page = "Invoice   Due date      Total\n\nPP-1      2027-02-01    15.50";
    assert_eq!(play(script, &[&[Ok(page)]]).await.text, "2027-02-01");
}

#[tokio::test]
async fn a_cell_without_a_row_stops_the_script() {
    let script = "[calls: [a: {}], calls: [b: {}], calls: [c: {key: '{{cell.number}}'}]]";
    let rounds: [&[_]; 2] = [&[Ok("number\tname\nC1\tOak")], &[Ok("number\tname\nNo rows.")]];
    let turn = play(&format!("  {script}"), &rounds).await;
    assert_eq!(calls(&turn), []);
    assert_eq!(
        turn.text,
        "The script stops here, because no result gives a value for {{cell.number}}.\n\n\
         number\tname\nNo rows."
    );
}

#[tokio::test]
async fn a_failure_is_never_told_as_a_success() {
    let cases = [
        ("{say: Done.}", "Denied.", 0),
        ("{say: Done., calls: [c: {}], otherwise: 'Sorry: {{result.2}}'}", "Sorry: Denied.", 0),
        ("{say: Done., calls: [c: {}]}", "", 1),
    ];
    for (step, text, calls) in cases {
        let script = format!("  - calls: [a: {{}}, b: {{}}]\n  - {step}");
        let turn = play(&script, &[&[Ok("Fine."), Err("Denied.")]]).await;
        assert_eq!((turn.text.as_str(), turn.calls.len()), (text, calls));
    }
}

#[tokio::test]
async fn a_script_that_ends_on_calls_answers_with_their_results() {
    let turn = play("  - calls: [a: {}, b: {}]", &[&[Ok("Fine."), Err("Denied.")]]).await;
    assert_eq!((turn.text.as_str(), calls(&turn)), ("Fine.\n\nDenied.", vec![]));
}

#[test]
fn a_wrong_scenario_names_file_line_and_cause() {
    let scripts = [
        "  - sya: Hello",
        "  - say: Hello\nexpcet: {}",
        "  []",
        "  - otherwise: Sorry",
        "  - say: Hello\n  - say: Again",
        "  - say: '{{result}}'",
        "  - calls: [a: {}]\n  - say: '{{result.2}}'",
        "  - calls:\n    - a:\n        key: '{{cel.id}}'",
        "  - say: '{{result'",
        "  - calls: [{a: {}, b: {}}]",
        "  - calls: [a: [1]]",
    ];
    let errors = scripts.map(|script| {
        let yaml = format!("request: Go\nscript:\n{script}");
        Scenario::parse("go.yaml", &yaml).unwrap_err().to_string()
    });
    insta::assert_snapshot!(errors.join("\n"));
}

#[test]
fn a_folder_loads_in_the_order_of_its_names() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["b.yml", "a.yaml", "notes.md"] {
        let yaml = format!("\u{feff}request: {name}\nscript: [say: Hello]");
        std::fs::write(folder.path().join(name), yaml).unwrap();
    }
    let scenarios = Scenario::load_folder(folder.path()).unwrap();
    assert_eq!(scenarios.iter().map(|s| &s.request).collect::<Vec<_>>(), ["a.yaml", "b.yml"]);
    let missing = folder.path().join("missing");
    let error = Scenario::load_folder(&missing).unwrap_err().to_string();
    assert!(error.starts_with(&format!("Cannot read the scenarios in {}", missing.display())));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

    #[test]
    fn any_number_reaches_the_call_as_written(
        name in "[a-zé€]{1,5}",
        digits in r"-?[1-9][0-9]{0,45}(\.[0-9]{1,20})?",
    ) {
        let script = format!("  - calls: [a: {{{name}: {digits}}}]");
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let turn = runtime.block_on(play(&script, &[]));
        prop_assert_eq!(&turn.calls[0].arguments, &format!(r#"{{"{name}":{digits}}}"#));
    }
}
