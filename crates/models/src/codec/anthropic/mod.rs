//! Anthropic's Messages format.

mod decode;

use countersign_journal::Picture;
use countersign_outbound::below;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use url::Url;

use super::{Codec, Encoded, Piece, UserContent, number};
use crate::replay::{Item, Part, SentResult, UserText};
use crate::{Request, ToolChoice};

/// The format has no default. This leaves room for thinking and is within every model's limit.
const OUTPUT_TOKENS: u32 = 16_000;

pub struct Anthropic;

impl Codec for Anthropic {
    const NAME: &str = "anthropic";
    type Decoder = decode::Events;

    fn url(&self, base: &Url, _model: &str) -> Url {
        below(base, &["messages"])
    }

    fn encode(&self, request: &Request, history: &[Item]) -> serde_json::Result<String> {
        let Request { model, prefix, settings, .. } = request;
        let tools = prefix.verbs.iter().map(|verb| ToolDefinition {
            name: &verb.name,
            description: &verb.description,
            input_schema: &verb.parameters,
        });
        let system = [System { text: &prefix.system, cache_control: Ephemeral {} }];
        serde_json::to_string(&Body {
            model,
            stream: true,
            max_tokens: settings.max_output_tokens.unwrap_or(OUTPUT_TOKENS),
            cache_control: Ephemeral {},
            temperature: number(settings.temperature)?,
            tool_choice: request.tool_choice().map(choice),
            tools: tools.collect(),
            system: (!prefix.system.trim().is_empty()).then_some(system),
            messages: history.iter().map(message).collect(),
        })
    }
}

fn choice(choice: &ToolChoice) -> Value {
    match choice {
        ToolChoice::Auto => json!({"type": "auto"}),
        ToolChoice::None => json!({"type": "none"}),
        ToolChoice::Required => json!({"type": "any"}),
        ToolChoice::Named(name) => json!({"type": "tool", "name": name}),
    }
}

fn message<'a>(item: &'a Item) -> Message<'a> {
    match item {
        Item::User(text, pictures) => Message::User(UserContent::new(text, pictures)),
        Item::Assistant(parts) => Message::Assistant(parts.iter().map(block).collect()),
        Item::Results(results) => Message::Results(results.iter().map(result).collect()),
    }
}

fn block<'a>(part: &'a Part) -> Piece<'a, Block<'a>> {
    match part {
        Part::Text(text) => Piece::Built(Block::Text { text }),
        Part::Verbatim(json) => Piece::Verbatim(json),
        Part::Call(call) => Piece::Built(Block::ToolUse {
            id: &call.label.id,
            name: call.label.name,
            input: &call.arguments,
        }),
    }
}

fn result<'a>(result: &'a SentResult) -> Block<'a> {
    Block::ToolResult { tool_use_id: &result.label.id, content: result.text, is_error: !result.ok }
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    max_tokens: u32,
    /// Caches up to the last message, without a mark in it that the next request would move.
    cache_control: Ephemeral,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<ToolDefinition<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<[System<'a>; 1]>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "ephemeral")]
struct Ephemeral {}

#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct System<'a> {
    text: &'a str,
    /// Caches the tools and the instructions, which an agent's conversations share.
    cache_control: Ephemeral,
}

#[derive(Serialize)]
struct ToolDefinition<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a RawValue,
}

#[derive(Serialize)]
#[serde(tag = "role", content = "content", rename_all = "lowercase")]
enum Message<'a> {
    User(UserContent<'a, UserPart<'a>>),
    Assistant(Vec<Piece<'a, Block<'a>>>),
    #[serde(rename = "user")]
    Results(Vec<Block<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: &'a str,
    },
    Thinking {
        thinking: &'a str,
        signature: &'a str,
    },
    ToolUse {
        id: &'a str,
        name: &'a str,
        input: &'a RawValue,
    },
    ToolResult {
        tool_use_id: &'a str,
        content: &'a str,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum UserPart<'a> {
    Text { text: &'a UserText<'a> },
    Image { source: Source<'a> },
    Document { source: Source<'a> },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: &'a str,
    data: Encoded<'a>,
}

impl<'a> From<&'a UserText<'a>> for UserPart<'a> {
    fn from(text: &'a UserText<'a>) -> Self {
        Self::Text { text }
    }
}

impl<'a> From<&'a Picture> for UserPart<'a> {
    fn from(picture: &'a Picture) -> Self {
        let source = Source { media_type: picture.media_type, data: Encoded::Base64(picture) };
        if picture.is_pdf() { Self::Document { source } } else { Self::Image { source } }
    }
}
