//! No input brings down the reader of scenarios, or of a provider's stream.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};

use axum::Router;
use countersign_config::{Provider, ProviderKind};
use countersign_journal::{Message, Prefix};
use countersign_models::{Request, Scenario, Settings, connect_with};
use countersign_mutate::{fuzz, inputs};
use futures::FutureExt;
use tokio::net::TcpListener;

#[test]
fn a_scenario_is_read_or_refused() {
    let seed = "request: Book {amount} to {account}\nscript:\n  - calls:\n      - lookup_data: \
        {tool: items, top: 3, filter: \"n eq 'é'\", select: [a, 1.10]}\n  - say: It is {{result.1.name}}.\n";
    let plain = "request: Hello\nscript:\n  - calls: [lookup_data: {tool: items, top: 3.0}]\n";
    fuzz(3_000, &[seed, plain], |yaml| Scenario::parse("a.yaml", yaml).is_ok());
}

const STREAMS: [(ProviderKind, &[&str]); 4] = [
    (
        ProviderKind::OpenaiCompatible,
        &[
            r#"{"choices":[{"index":0,"delta":{"content":"<think>é</think>Hi"}}]}"#,
            r#"{"choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{}"}}]}}]}"#,
            r#"{"choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":5,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":1}}}"#,
            "[DONE]",
        ],
    ),
    (
        ProviderKind::Openai,
        &[
            r#"{"type":"response.output_text.delta","output_index":0,"delta":"Hi"}"#,
            r#"{"type":"response.output_item.done","output_index":1,"item":{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}}"#,
            r#"{"type":"response.completed","response":{"status":"completed","output":[{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}],"usage":{"input_tokens":5,"output_tokens":2}}}"#,
        ],
    ),
    (
        ProviderKind::Anthropic,
        &[
            r#"{"type":"message_start","message":{"usage":{"input_tokens":5,"cache_read_input_tokens":1,"cache_creation_input_tokens":1}}}"#,
            r#"{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}"#,
            r#"{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{}"}}"#,
            r#"{"type":"content_block_stop","index":0}"#,
            r#"{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":2}}"#,
            r#"{"type":"message_stop"}"#,
        ],
    ),
    (
        ProviderKind::Gemini,
        &[
            r#"{"candidates":[{"content":{"parts":[{"text":"Hi"},{"functionCall":{"name":"f","args":{"a":1.10}},"thoughtSignature":"s"}]}}]}"#,
            r#"{"candidates":[{"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":5,"candidatesTokenCount":2,"thoughtsTokenCount":1}}"#,
        ],
    ),
];

#[tokio::test]
async fn a_providers_stream_gives_a_turn_or_an_error() {
    let body = Arc::<Mutex<Vec<u8>>>::default();
    let served = body.clone();
    let answer = move |_: String| {
        let headers = [("content-type", "text/event-stream"), ("retry-after-ms", "0")];
        std::future::ready((headers, served.lock().unwrap().clone()))
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = Some(format!("http://{}", listener.local_addr().unwrap()));
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
    let prefix = Prefix { system: String::new(), verbs: Vec::new() };
    let history = [Message::User { text: "Hello", context: "" }];

    for (kind, events) in STREAMS {
        let provider = Provider { endpoint: endpoint.clone(), ..Provider::new(kind) };
        let model = connect_with("main", &provider, Some("key".into())).unwrap();
        let seed = [events.iter().map(|data| format!("data: {data}\n\n")).collect::<String>()];
        let mut turns = 0;
        for input in inputs(400, &seed) {
            body.lock().unwrap().clone_from(&input);
            let settings = Settings::default();
            let mut on_text = |_: &str| {};
            let request = Request { model: "m", prefix: &prefix, history: &history, settings };
            let reply = AssertUnwindSafe(model.reply(request, &mut on_text)).catch_unwind();
            let reply =
                reply.await.unwrap_or_else(|_| panic!("on {:?}", String::from_utf8_lossy(&input)));
            turns += usize::from(reply.is_ok());
        }
        assert!(turns > 0, "{kind:?} accepted nothing");
    }
}
