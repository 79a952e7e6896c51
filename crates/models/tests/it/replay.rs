//! What is sent. The snapshots hold each format's request as its bytes, a line per entry.

use countersign_config::{Provider, Vision};
use countersign_journal::{Call, CallId, Turn};
use countersign_models::{Settings, ToolChoice, connect};
use serde_json::json;

use crate::conversation::Conversation;
use crate::formats::{ARGUMENTS, FORMATS, Format, Reply};
use crate::server::{Answer, Server};

async fn sent(format: Format, conversation: &Conversation) -> String {
    let server = Server::start([format.answer()]).await;
    conversation.ask(&*server.model(format.kind())).await.unwrap();
    server.last().body
}

fn snapshot(name: &str, format: Format, body: &str) {
    let starts = [r#"{"role""#, r#"{"type":"message""#, r#"{"type":"function_call"#];
    let lines = starts
        .iter()
        .fold(body.to_owned(), |body, start| body.replace(start, &format!("\n{start}")));
    insta::assert_snapshot!(format!("{name}_{format:?}").to_lowercase(), lines);
}

/// A conversation whose one turn holds reasoning or signatures.
async fn reasoned(format: Format) -> Conversation {
    let frames = format.frames(Reply { reasons: true, ..Reply::default() });
    let turn = format.ask([Answer::stream(frames)]).await.0.unwrap();
    let mut conversation = Conversation::new("Hello");
    conversation.add(&turn, &[Ok("Oak"), Err("Denied.")]);
    conversation
}

#[tokio::test]
async fn reasoning_goes_back_intact_with_the_settings() {
    for format in FORMATS {
        let mut conversation = reasoned(format).await;
        conversation.settings = Settings {
            temperature: "0.20".parse().ok(),
            tool_choice: ToolChoice::Named("get_customer".into()),
            max_output_tokens: Some(500),
        };
        snapshot("reasoning", format, &sent(format, &conversation).await);
    }
}

#[tokio::test]
async fn pictures_and_scans_go_with_their_message() {
    let mut conversation = Conversation::new("Book these.");
    conversation.picture("receipt.png", "image/png");
    conversation.picture("scan.pdf", "application/pdf");
    for format in FORMATS {
        let server = Server::start([format.answer()]).await;
        let (vision, reasoning_effort) = (Some(Vision::All), Some("none".into()));
        let provider = Provider { vision, reasoning_effort, ..server.provider(format.kind()) };
        conversation.ask(&*connect("main", &provider).unwrap()).await.unwrap();
        snapshot("pictures", format, &server.last().body);
    }
}

#[tokio::test]
async fn another_model_gets_the_text_and_calls_without_the_reasoning() {
    for from in FORMATS {
        for to in FORMATS {
            let mut conversation = reasoned(from).await;
            if from == to {
                conversation.model = "another-model";
            }
            let body = sent(to, &conversation).await;
            let count = |text| body.matches(text).count();
            let counts = ["Grüß dich", "12345678901234567890.10", "c2lnbmVk", "Let me"].map(count);
            assert_eq!(counts, [1, 2, 0, 0], "{from:?} to {to:?}: {body}");
        }
    }
}

#[tokio::test]
async fn an_untidy_history_is_mended_and_each_request_starts_with_the_last() {
    let mut minted = 0_u128;
    let mut turn = |text: &str, calls: &[(&str, &str, &str)]| {
        let calls = calls.iter().map(|&(id, verb, arguments)| {
            minted += 1;
            let own: CallId = format!("{minted:032x}").parse().unwrap();
            Call { id: own, provider_id: id.into(), verb: verb.into(), arguments: arguments.into() }
        });
        Turn { text: text.into(), calls: calls.collect(), ..Turn::default() }
    };
    let (verb, long) = ("get_customer", "x".repeat(41));
    let ids = turn(
        "",
        &[("a", verb, ARGUMENTS), ("a", verb, "{}"), ("", verb, "{}"), (&long, verb, "{}")],
    );
    let broken = turn(
        "\n",
        &[
            ("a", verb, r#"{"no": "C"#),
            ("b:0", "get customer", "[]"),
            ("c", "", r#"{"a":"\ud800"}"#),
        ],
    );
    let empty = turn("", &[]);
    let steps: [&dyn Fn(&mut Conversation); 6] = [
        &|c| c.user("Are you there?"),
        &|c| c.add(&ids, &[Ok("1"), Ok("2"), Ok("3"), Ok("")]),
        &|c| c.add(&broken, &[Err("4"), Err("5"), Err("6")]),
        &|c| c.user("Stop."),
        &|c| c.add(&empty, &[]),
        &|c| c.user(" "),
    ];
    for format in FORMATS {
        let mut conversation = Conversation::new("Hello");
        let mut last = sent(format, &conversation).await;
        for step in steps {
            step(&mut conversation);
            let body = sent(format, &conversation).await;
            assert!(body.starts_with(last.strip_suffix("]}").unwrap()), "{last}\n{body}");
            last = body;
        }
        snapshot("mended", format, &last);
    }
}

#[tokio::test]
async fn a_choice_is_spelt_as_each_format_wants_and_only_beside_tools() {
    let spellings = [
        ("/tool_choice", json!(["none", "required"])),
        ("/tool_choice", json!(["none", "required"])),
        ("/tool_choice/type", json!(["none", "any"])),
        ("/toolConfig/functionCallingConfig/mode", json!(["NONE", "ANY"])),
    ];
    for (format, (pointer, spellings)) in FORMATS.into_iter().zip(spellings) {
        let mut conversation = Conversation::new("Hello");
        for (index, choice) in [ToolChoice::None, ToolChoice::Required].into_iter().enumerate() {
            conversation.settings.tool_choice = choice;
            let body: serde_json::Value = sent(format, &conversation).await.parse().unwrap();
            assert_eq!(body.pointer(pointer), spellings.get(index), "{format:?}");
        }
        conversation.prefix.verbs.clear();
        conversation.prefix.system.clear();
        let body = sent(format, &conversation).await;
        assert!(!["tool", "system", "instructions"].iter().any(|key| body.contains(key)), "{body}");
    }
}
