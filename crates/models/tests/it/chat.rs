//! How the many servers that speak Chat Completions differ.

use countersign_config::ProviderKind;
use countersign_models::{ModelError, ToolChoice};
use serde_json::{Value, json};

use crate::conversation::{Conversation, calls};
use crate::formats::{Format, Reply};
use crate::server::{Answer, Server};

fn piece(index: Option<u32>, id: &str, name: &str, arguments: impl Into<Value>) -> Value {
    json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments.into()}})
}

#[tokio::test]
async fn calls_are_joined_however_they_are_numbered() {
    let (open, one, two) = (r#"{"n":"#, r#"{"n":1}"#, r#"{"n":2}"#);
    let (zero, first, second) = (Some(0), Some(1), Some(2));
    #[rustfmt::skip]
    let cases = [
        ("from 1, interleaved", vec![(first, "a", "f", open), (second, "b", "f", open), (first, "", "", "1}"), (second, "", "", "2}")]),
        ("no index", vec![(None, "a", "f", open), (None, "", "", "1}"), (None, "b", "f", two)]),
        ("ids alone, interleaved", vec![(None, "a", "f", open), (None, "b", "f", two), (None, "a", "", "1}")]),
        ("one index", vec![(zero, "a", "f", one), (zero, "b", "f", open), (zero, "", "", "2}")]),
        ("one id", vec![(zero, "a", "f", one), (first, "a", "f", two)]),
        ("one index, no id", vec![(zero, "", "f", one), (zero, "", "f", two)]),
        ("neither", vec![(None, "", "f", one), (None, "", "f", ""), (None, "", "", two)]),
        ("name repeated", vec![(zero, "a", "f", open), (zero, "a", "f", "1}"), (zero, "a", "f", ""), (first, "b", "f", two)]),
        ("an id a piece", vec![(zero, "a", "f", open), (zero, "b", "", "1}"), (first, "c", "f", two)]),
    ];
    for (case, pieces) in cases {
        let pieces = pieces.into_iter().map(|(index, id, name, text)| piece(index, id, name, text));
        let turn = Format::Chat.ask([stream(pieces)]).await.0.unwrap();
        assert_eq!(calls(&turn), [("f", one), ("f", two)], "{case}");
    }
}

#[tokio::test]
async fn arguments_may_be_an_object_or_absent_or_broken() {
    let arguments = [json!({"n": 1}), json!(null), json!(""), json!("{\"n")];
    let pieces =
        arguments.into_iter().zip(0..).map(|(text, index)| piece(Some(index), "", "f", text));
    let turn = Format::Chat.ask([stream(pieces)]).await.0.unwrap();
    assert_eq!(calls(&turn), [("f", r#"{"n":1}"#), ("f", "{}"), ("f", "{}"), ("f", "{\"n")]);
}

fn stream(pieces: impl Iterator<Item = Value>) -> Answer {
    let choices = pieces.map(|piece| json!({"delta": {"tool_calls": [piece]}}));
    let choices = choices.chain([json!({"finish_reason": "stop"})]);
    let frames = choices.map(|choice| Format::Chat.frame(&json!({"choices": [choice]})));
    Answer::stream(frames.chain(["data: [DONE]\n\n".into()]))
}

#[tokio::test]
async fn a_filter_that_follows_the_finish_overrules_it() {
    let mut frames = Format::Chat.frames(Reply::default());
    let blocked = json!({"choices": [{"index": 0, "finish_reason": "content_filter"}]});
    frames.insert(frames.len() - 1, Format::Chat.frame(&blocked));
    let (turn, _) = Format::Chat.ask([Answer::stream(frames)]).await;
    assert!(matches!(turn, Err(ModelError::Filtered { .. })), "{turn:?}");
}

#[tokio::test]
async fn ollama_is_offered_only_the_tools_that_it_may_choose() {
    let server = Server::start([Format::Chat.answer()]).await;
    let mut conversation = Conversation::new("Hello");
    let mut other = conversation.prefix.verbs[0].clone();
    other.name = "other".into();
    conversation.prefix.verbs.push(other);
    conversation.settings.max_output_tokens = Some(50);
    for (choice, offered) in [
        (ToolChoice::Required, vec!["get_customer", "other"]),
        (ToolChoice::Named("other".into()), vec!["other"]),
        (ToolChoice::None, vec![]),
    ] {
        conversation.settings.tool_choice = choice;
        conversation.ask(&*server.model(ProviderKind::Ollama)).await.unwrap();
        let body = server.last().json();
        let tools = body["tools"].as_array().into_iter().flatten();
        assert_eq!(tools.map(|tool| &tool["function"]["name"]).collect::<Vec<_>>(), offered);
        assert_eq!((body.get("tool_choice"), &body["max_tokens"]), (None, &json!(50)));
    }
}

#[tokio::test]
async fn a_description_is_cut_to_what_azure_takes() {
    let server = Server::start([Format::Chat.answer()]).await;
    let mut conversation = Conversation::new("Hello");
    conversation.prefix.verbs[0].description = "é".repeat(1100);
    conversation.ask(&*server.model(ProviderKind::AzureOpenai)).await.unwrap();
    assert_eq!(server.last().json()["tools"][0]["function"]["description"], "é".repeat(1024));
}
