//! A smoke test against a real `llama-server`; docs/models.md says how to start one.

use countersign_config::{Provider, ProviderKind};
use countersign_journal::{Call, CallId, Turn};
use countersign_models::{ModelError, Settings, ToolChoice, connect};

use crate::conversation::{Conversation, calls};

#[tokio::test]
#[ignore = "needs a llama-server"]
async fn llama_server_takes_our_requests_in_the_three_formats_that_it_speaks() {
    let url = std::env::var("COUNTERSIGN_LLAMA_SERVER").expect("COUNTERSIGN_LLAMA_SERVER");
    let endpoint = format!("{}/v1", url.trim_end_matches('/').trim_end_matches("/v1"));
    for kind in [ProviderKind::OpenaiCompatible, ProviderKind::Openai, ProviderKind::Anthropic] {
        let provider = Provider { endpoint: Some(endpoint.clone()), ..Provider::new(kind) };
        let model = connect("llama", &provider).unwrap();
        let settings = |tool_choice, tokens| Settings {
            temperature: Some(0.into()),
            tool_choice,
            max_output_tokens: Some(tokens),
        };

        // A tiny model makes a call only once it has seen one.
        let mut conversation = Conversation::new("Look up customer C20000.");
        conversation.add(&call(r#"{"number": "C20000"}"#), &[Ok("Oak Ltd")]);
        conversation.user("Look up customer C10000.");
        conversation.settings = settings(ToolChoice::Required, 200);
        let turn = conversation.ask(&*model).await.unwrap();
        assert_eq!(calls(&turn)[0], ("get_customer", r#"{"number": "C10000"}"#), "{kind:?}");
        assert!(turn.usage.input > 0 && turn.usage.output > 0, "{kind:?}");
        conversation.add(&turn, &vec![Ok("Elm Ltd"); turn.calls.len()]);

        conversation.add(&call(r#"{"number": "C"#), &[Err("The arguments are not JSON.")]);
        conversation.user("Say hello.");
        conversation.settings = settings(ToolChoice::None, 200);
        let (pieces, turn) = conversation.stream(&*model).await;
        assert!(pieces.len() > 1 && turn.is_ok(), "{kind:?} {turn:?}");

        // In the Responses format, llama-server calls a truncated reply `completed`.
        if kind != ProviderKind::Openai {
            conversation.settings = settings(ToolChoice::None, 1);
            let turn = conversation.ask(&*model).await;
            assert!(matches!(turn, Err(ModelError::Truncated { .. })), "{kind:?} {turn:?}");
        }

        let mut shown = Conversation::new("Book this.");
        shown.picture("receipt.png", "image/png");
        let refusal = shown.ask(&*model).await.unwrap_err().to_string();
        assert!(refusal.contains("`vision`"), "{kind:?} {refusal}");

        let turn = Conversation::new(&"books ".repeat(10_000)).ask(&*model).await;
        assert!(matches!(turn, Err(ModelError::ContextOverflow { .. })), "{kind:?} {turn:?}");
    }
}

fn call(arguments: &str) -> Turn {
    let (verb, arguments) = ("get_customer".into(), arguments.into());
    let call = Call { id: CallId::fresh(), provider_id: String::new(), verb, arguments };
    Turn { calls: vec![call], ..Turn::default() }
}
