//! The same replies in each of the four formats.

use countersign_config::ProviderKind;
use countersign_journal::Turn;
use countersign_models::ModelError;
use serde_json::{Value, json};

use crate::conversation::Conversation;
use crate::server::{Answer, Server};

/// Has more digits than a float holds, and a last zero that one would drop.
pub const ARGUMENTS: &str = r#"{"amount":12345678901234567890.10}"#;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Chat,
    Responses,
    Anthropic,
    Gemini,
}

pub const FORMATS: [Format; 4] =
    [Format::Chat, Format::Responses, Format::Anthropic, Format::Gemini];

/// Says "Grüß dich", calls `get_customer` twice, and uses 100 tokens in (40 cached) and 20 out.
#[derive(Clone, Copy, Default)]
pub struct Reply {
    pub silent: bool,
    pub reasons: bool,
    pub finish: Finish,
}

#[derive(Clone, Copy, Default)]
pub enum Finish {
    #[default]
    Clean,
    Truncated,
    Filtered,
    Unheard,
}

impl Format {
    pub fn kind(self) -> ProviderKind {
        match self {
            Self::Chat => ProviderKind::OpenaiCompatible,
            Self::Responses => ProviderKind::Openai,
            Self::Anthropic => ProviderKind::Anthropic,
            Self::Gemini => ProviderKind::Gemini,
        }
    }

    /// What a fresh server's answers come to, and the number of requests that it took.
    pub async fn ask(
        self,
        answers: impl IntoIterator<Item = Answer>,
    ) -> (Result<Turn, ModelError>, usize) {
        let server = Server::start(answers).await;
        let turn = Conversation::new("Hello").ask(&*server.model(self.kind())).await;
        (turn, server.received().len())
    }

    pub fn answer(self) -> Answer {
        Answer::stream(self.frames(Reply::default()))
    }

    pub fn frames(self, reply: Reply) -> Vec<String> {
        let words: &[&str] = if reply.silent { &[] } else { &["Grüß", " dich"] };
        let events = match self {
            Self::Chat => chat(words, reply),
            Self::Responses => responses(words, reply),
            Self::Anthropic => anthropic(words, reply),
            Self::Gemini => gemini(words, reply),
        };
        let done = (self == Self::Chat).then(|| "data: [DONE]\n\n".to_owned());
        events.iter().map(|event| self.frame(event)).chain(done).collect()
    }

    pub fn frame(self, event: &Value) -> String {
        let data = event.to_string().replace(r#""@arguments""#, ARGUMENTS);
        match (self, event["type"].as_str()) {
            (Self::Gemini, _) => format!("data: {data}\r\n\r\n"),
            (_, Some(name)) => format!("event: {name}\ndata: {data}\n\n"),
            (_, None) => format!("data: {data}\n\n"),
        }
    }

    pub fn overloaded(self) -> String {
        let message = "Overloaded";
        self.frame(&match self {
            Self::Chat => json!({"error": {"code": null, "message": message}}),
            Self::Responses => json!({"type": "error", "code": "server_error", "message": message}),
            Self::Anthropic => {
                json!({"type": "error", "error": {"type": "overloaded_error", "message": message}})
            }
            Self::Gemini => json!({"error": {"code": 503, "message": message}}),
        })
    }
}

fn chat(words: &[&str], reply: Reply) -> Vec<Value> {
    let delta = |delta| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]});
    let mut events = vec![json!({"choices": [], "prompt_filter_results": []})];
    if reply.reasons {
        events.extend(["Let me", " think"].map(|text| delta(json!({"reasoning_content": text}))));
    }
    events.extend(words.iter().map(|word| delta(json!({"content": word}))));
    let (head, tail) = ARGUMENTS.split_at(15);
    for (index, id) in ["call_a", "call_b"].into_iter().enumerate() {
        let function = json!({"name": "get_customer", "arguments": head});
        let mut call = json!({"index": index, "id": id, "function": function});
        if reply.reasons && index == 0 {
            call["extra_content"] = json!({"google": {"thought_signature": "c2lnbmVk"}});
        }
        let rest = json!({"index": index, "function": {"arguments": tail}});
        events.extend([call, rest].map(|piece| delta(json!({"tool_calls": [piece]}))));
    }
    let finish = ["tool_calls", "length", "content_filter", "abort"][reply.finish as usize];
    events.push(json!({"choices": [{"index": 0, "finish_reason": finish}]}));
    events.push(json!({"choices": [], "usage": {
        "prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": {"cached_tokens": 40}
    }}));
    events
}

fn responses(words: &[&str], reply: Reply) -> Vec<Value> {
    let done = |item| json!({"type": "response.output_item.done", "item": item});
    let reasoning = |id, content| json!({"type": "reasoning", "id": id, "summary": [], "encrypted_content": content});
    let mut events = vec![json!({"type": "response.created", "response": {"error": null}})];
    if reply.reasons {
        events.push(json!({"type": "response.output_item.added", "item": reasoning("rs_1", "")}));
        events.push(done(reasoning("rs_1", "c2lnbmVk")));
    }
    events.extend(words.iter().map(|w| json!({"type": "response.output_text.delta", "delta": w})));
    if !words.is_empty() {
        events.push(done(json!({
            "type": "message", "id": "msg_1", "role": "assistant", "status": "completed",
            "phase": reply.reasons.then_some("commentary"),
            "content": [{"type": "output_text", "text": words.concat(), "annotations": []}]
        })));
    }
    events.extend([("fc_a", "call_a"), ("fc_b", "call_b")].map(|(id, call_id)| {
        done(json!({
            "type": "function_call", "id": id, "call_id": call_id, "name": "get_customer",
            "arguments": ARGUMENTS
        }))
    }));
    if reply.reasons {
        events.push(done(reasoning("rs_with_no_item_after_it", "bGFzdA==")));
    }
    let reasons = [None, Some("max_output_tokens"), Some("content_filter"), Some("steered")];
    let reason = reasons[reply.finish as usize];
    let status = if reason.is_some() { "incomplete" } else { "completed" };
    events.push(json!({"type": format!("response.{status}"), "response": {
        "status": status, "incomplete_details": reason.map(|reason| json!({"reason": reason})),
        "usage": {"input_tokens": 100, "output_tokens": 20, "input_tokens_details": {"cached_tokens": 40}}
    }}));
    events
}

fn anthropic(words: &[&str], reply: Reply) -> Vec<Value> {
    let mut blocks = Vec::new();
    if reply.reasons {
        let thought = |text| json!({"type": "thinking_delta", "thinking": text});
        let signature = json!({"type": "signature_delta", "signature": "c2lnbmVk"});
        let thinking = json!({"type": "thinking", "thinking": "", "signature": ""});
        blocks.push((
            thinking.clone(),
            vec![thought("Let me"), thought(" think"), signature.clone()],
        ));
        blocks.push((json!({"type": "text", "text": ""}), vec![]));
        blocks.push((thinking, vec![signature]));
        blocks.push((json!({"type": "redacted_thinking", "data": "aGlkZGVu"}), vec![]));
    }
    let text = words.iter().map(|word| json!({"type": "text_delta", "text": word}));
    blocks.push((json!({"type": "text", "text": ""}), text.collect()));
    let pieces = <[_; 2]>::from(ARGUMENTS.split_at(15))
        .map(|piece| json!({"type": "input_json_delta", "partial_json": piece}));
    blocks.extend(["call_a", "call_b"].map(|id| {
        (
            json!({"type": "tool_use", "id": id, "name": "get_customer", "input": {}}),
            pieces.to_vec(),
        )
    }));
    let mut events = vec![json!({"type": "message_start", "message": {"content": [], "usage": {
        "input_tokens": 52, "cache_read_input_tokens": 40, "cache_creation_input_tokens": 8,
        "output_tokens": 1
    }}})];
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        let delta = |delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.extend(deltas.into_iter().map(delta));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let finish = ["tool_use", "max_tokens", "refusal", "pause_turn"][reply.finish as usize];
    events.push(json!({
        "type": "message_delta", "delta": {"stop_reason": finish}, "usage": {"output_tokens": 20}
    }));
    events.push(json!({"type": "message_stop"}));
    events
}

fn gemini(words: &[&str], reply: Reply) -> Vec<Value> {
    let chunk = |part| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]});
    let mut events = vec![chunk(json!({"text": "Let me think", "thought": true}))];
    events.extend(words.iter().map(|word| chunk(json!({"text": word}))));
    let call = json!({"functionCall": {"name": "get_customer", "args": "@arguments"}});
    let mut first = call.clone();
    if reply.reasons {
        first["thoughtSignature"] = json!("c2lnbmVk");
    }
    events.extend([first, call].map(chunk));
    if reply.reasons {
        events.push(chunk(json!({"text": "", "thoughtSignature": "bGFzdA=="})));
    }
    let finish = ["STOP", "MAX_TOKENS", "SAFETY", "MALFORMED_FUNCTION_CALL"][reply.finish as usize];
    events.push(json!({"candidates": [{"finishReason": finish}], "usageMetadata": {
        "promptTokenCount": 100, "cachedContentTokenCount": 40, "candidatesTokenCount": 15,
        "thoughtsTokenCount": 5
    }}));
    events
}
