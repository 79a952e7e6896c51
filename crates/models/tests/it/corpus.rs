//! Recordings of real providers, served over HTTP.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use countersign_journal::Turn;
use countersign_models::ModelError;
use serde_json::{Value, json};

use crate::conversation::{Conversation, calls};
use crate::formats::Format;
use crate::server::{Answer, Server};

/// By file name.
fn recordings(folder: &str) -> BTreeMap<String, String> {
    let corpus = PathBuf::from(std::env::var_os("COUNTERSIGN_CORPUS").expect("COUNTERSIGN_CORPUS"));
    let read = |path: &Path| {
        (path.file_name().unwrap().to_str().unwrap().into(), fs::read_to_string(path).unwrap())
    };
    fs::read_dir(corpus.join(folder)).unwrap().map(|entry| read(&entry.unwrap().path())).collect()
}

fn answer(name: &str, status: &Value, body: &str) -> Answer {
    let status = status.as_u64().map_or(200, |status| status.try_into().unwrap());
    if name.ends_with(".sse") { Answer::stream([body]) } else { Answer::json(status, body) }
}

fn format(expected: &Value) -> Format {
    match expected["format"].as_str().unwrap() {
        "openai-chat" => Format::Chat,
        "openai-responses" => Format::Responses,
        "anthropic-messages" => Format::Anthropic,
        "gemini" => Format::Gemini,
        other => panic!("{other}"),
    }
}

fn providers() -> Vec<(String, Answer, Value)> {
    let mut recordings = recordings("providers");
    recordings.remove("SOURCES.md");
    let expected: Value = recordings.remove("expected.json").unwrap().parse().unwrap();
    assert_eq!(recordings.len(), expected.as_object().unwrap().len());
    let case = |(name, body): (String, String)| {
        let expected = expected[&name].clone();
        let answer = answer(&name, &expected["http_status"], &body);
        (name, answer, expected)
    };
    recordings.into_iter().map(case).collect()
}

#[tokio::test]
#[ignore = "needs the corpus"]
async fn every_recording_of_a_provider_gives_its_expected_result() {
    for (name, answer, expected) in providers() {
        let (turn, requests) = format(&expected).ask([answer]).await;
        let usage = match (expected["outcome"].as_str().unwrap(), turn) {
            ("text" | "tool_calls", Ok(turn)) => {
                let calls = turn.calls.iter().map(|call| {
                    let id = Some(&call.provider_id).filter(|id| !id.is_empty());
                    let arguments: Value = call.arguments.parse().unwrap();
                    json!({"id": id, "name": call.verb, "arguments": arguments})
                });
                assert_eq!(calls.collect::<Value>(), expected["tool_calls"], "{name}");
                assert_eq!(turn.text, expected["text"], "{name}");
                turn.usage
            }
            ("truncated", Err(ModelError::Truncated { usage, .. })) => usage,
            ("error", Err(error)) => {
                let message = expected["error"]["message"].as_str().unwrap();
                assert!(error.to_string().contains(message), "{name}: {error}");
                match (&*expected["error"]["code"].to_string(), error, requests) {
                    (r#""insufficient_quota""#, ModelError::Quota { .. }, 1)
                    | (r#""invalid_request_error""#, ModelError::Rejected { .. }, 1)
                    | ("429", ModelError::RateLimit { .. }, 3) => continue,
                    other => panic!("{name}: {other:?}"),
                }
            }
            other => panic!("{name}: {other:?}"),
        };
        let counts = ["input", "output"].map(|key| expected["usage"][key].as_u64().unwrap_or(0));
        assert_eq!([usage.input, usage.output], counts, "{name}");
    }
}

#[tokio::test]
#[ignore = "needs the corpus"]
async fn recorded_reasoning_is_sent_back() {
    let recordings = recordings("providers");
    let keys = [
        ("anthropic-thinking-call.json", "signature"),
        ("anthropic-thinking.sse", "signature"),
        ("compat-deepseek-reasoning.json", "reasoning_content"),
        ("compat-gemini-empty-id.json", "thought_signature"),
        ("gemini-call-signature.sse", "thoughtSignature"),
        ("gemini-parallel.json", "thoughtSignature"),
        ("openai-responses-reasoning-call.sse", "encrypted_content"),
    ];
    let providers = providers();
    for (name, key) in keys {
        let (_, answer, expected) = providers.iter().find(|case| case.0 == name).unwrap();
        let server = Server::start([answer.clone()]).await;
        let model = server.model(format(expected).kind());
        let mut conversation = Conversation::new("Hello");
        let turn = conversation.ask(&*model).await.unwrap();
        conversation.add(&turn, &vec![Ok("Done."); turn.calls.len()]);
        conversation.ask(&*model).await.unwrap();
        let body = server.last().body;
        let (_, rest) = body.split_once(&format!(r#""{key}":"#)).expect(name);
        let value = rest.split('"').nth(1).unwrap();
        let finished = recordings[name].lines().filter(|line| !line.contains("output_item.added"));
        let quoted = format!(r#""{value}""#);
        assert!(value.len() > 50 && finished.collect::<String>().contains(&quoted), "{name}");
    }
}

#[tokio::test]
#[ignore = "needs the corpus"]
async fn every_recording_of_llama_server_gives_its_expected_result() {
    let summary = |turn: Result<Turn, ModelError>| match turn {
        Ok(turn) => format!("{:?} {:?} {}", turn.text, calls(&turn), turn.usage.tokens()),
        Err(ModelError::Truncated { usage, .. }) => format!("truncated {}", usage.tokens()),
        Err(ModelError::ContextOverflow { .. }) => "overflow".to_owned(),
        Err(ModelError::Unavailable { .. }) => "unavailable".to_owned(),
        Err(other) => other.to_string(),
    };
    let called = |numbers: &[&str], tokens: u32| {
        let call = |number| ("get_customer", format!(r#"{{"no": "{number}"}}"#));
        format!(r#""" {:?} {tokens}"#, numbers.iter().map(call).collect::<Vec<_>>())
    };
    let recordings = recordings("llama-server");
    assert!(!recordings.is_empty());
    for (name, body) in &recordings {
        // A stream comes to the same as the plain reply, but for 08, where the model varied.
        let plain = name.replace(".stream.", ".plain.").replace(".sse", ".json");
        let plain: Value = recordings[&plain].parse().unwrap();
        let expected = match &name[..2] {
            "01" => called(&["C10000"], 352),
            "02" => called(&["C20000", "C40000"], 578),
            "04" => "truncated 338".to_owned(),
            "05" => "truncated 253".to_owned(),
            "06" => "overflow".to_owned(),
            "07" => "unavailable".to_owned(),
            "08" if name.ends_with(".sse") => {
                r#""The balance of customer C10000 is $100,000." [] 70"#.to_owned()
            }
            "11" => called(&["C10000"], 531),
            _ => {
                let text = plain["choices"][0]["message"]["content"].as_str().unwrap();
                format!("{text:?} [] {}", plain["usage"]["total_tokens"])
            }
        };
        let (turn, _) = Format::Chat.ask([answer(name, &plain["error"]["code"], body)]).await;
        assert_eq!(summary(turn), expected, "{name}");
    }
}
