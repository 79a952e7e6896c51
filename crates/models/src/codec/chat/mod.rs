//! OpenAI's Chat Completions format, which Azure OpenAI, Ollama and most other servers speak.

mod decode;

use countersign_journal::{Picture, VerbSchema};
use countersign_outbound::below;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use url::Url;

use super::{Codec, Encoded, Text, UserContent, number};
use crate::replay::{Item, Part, UserText};
use crate::{Request, ToolChoice};

/// Azure refuses a request with a longer description of a tool.
const LONGEST_AZURE_DESCRIPTION: usize = 1024;

pub struct Chat {
    pub dialect: Dialect,
    pub reasoning_effort: Option<String>,
}

pub enum Dialect {
    Compatible,
    Ollama,
    /// A `version` selects the older, per-deployment URLs.
    Azure {
        version: Option<String>,
    },
}

impl Codec for Chat {
    const NAME: &str = "chat";
    type Decoder = decode::Chunks;

    fn url(&self, base: &Url, model: &str) -> Url {
        match &self.dialect {
            Dialect::Compatible | Dialect::Ollama => below(base, &["chat", "completions"]),
            Dialect::Azure { version: None } => below(base, &["v1", "chat", "completions"]),
            Dialect::Azure { version: Some(version) } => {
                let mut url = below(base, &["deployments", model, "chat", "completions"]);
                url.query_pairs_mut().append_pair("api-version", version);
                url
            }
        }
    }

    fn encode(&self, request: &Request, history: &[Item]) -> serde_json::Result<String> {
        let Request { model, prefix, settings, .. } = request;
        let ollama = matches!(self.dialect, Dialect::Ollama);
        // Ollama has no `tool_choice`, so it is offered only what may be chosen.
        let offered = prefix.verbs.iter().filter(|verb| match &settings.tool_choice {
            ToolChoice::None if ollama => false,
            ToolChoice::Named(name) if ollama => verb.name == *name,
            _ => true,
        });
        let tools: Vec<_> = offered.map(|verb| self.dialect.tool(verb)).collect();
        serde_json::to_string(&Body {
            model,
            stream: true,
            stream_options: StreamOptions { include_usage: true },
            reasoning_effort: self.reasoning_effort.as_deref(),
            temperature: number(settings.temperature)?,
            max_tokens: settings.max_output_tokens.filter(|_| ollama),
            max_completion_tokens: settings.max_output_tokens.filter(|_| !ollama),
            tool_choice: request.tool_choice().filter(|_| !ollama).map(choice),
            tools,
            messages: messages(&prefix.system, history)?,
        })
    }
}

impl Dialect {
    fn tool<'a>(&self, verb: &'a VerbSchema) -> ToolDefinition<'a> {
        let VerbSchema { name, description, parameters } = verb;
        let cut = match self {
            Self::Azure { .. } => description.char_indices().nth(LONGEST_AZURE_DESCRIPTION),
            Self::Compatible | Self::Ollama => None,
        };
        let description = &description[..cut.map_or(description.len(), |(end, _)| end)];
        ToolDefinition { function: Declaration { name, description, parameters } }
    }
}

fn choice(choice: &ToolChoice) -> Value {
    match choice {
        ToolChoice::Auto => json!("auto"),
        ToolChoice::None => json!("none"),
        ToolChoice::Required => json!("required"),
        ToolChoice::Named(name) => json!({"type": "function", "function": {"name": name}}),
    }
}

fn messages<'a>(system: &'a str, history: &'a [Item]) -> serde_json::Result<Vec<Message<'a>>> {
    let mut messages = Vec::with_capacity(history.len() + 1);
    if !system.is_empty() {
        messages.push(Message::System { content: system });
    }
    for item in history {
        match item {
            Item::User(text, pictures) => {
                messages.push(Message::User { content: UserContent::new(text, pictures) })
            }
            Item::Assistant(parts) => messages.push(assistant(parts)?),
            Item::Results(results) => messages.extend(results.iter().map(|result| Message::Tool {
                tool_call_id: &result.label.id,
                content: result.text,
            })),
        }
    }
    Ok(messages)
}

fn assistant<'a>(parts: &'a [Part]) -> serde_json::Result<Message<'a>> {
    let (mut words, mut tool_calls) = (Words::default(), Vec::new());
    for part in parts {
        match part {
            Part::Text(text) => words.content = Some(Text((*text).into())),
            Part::Verbatim(json) => words = serde_json::from_str(json.get())?,
            Part::Call(call) => tool_calls.push(ToolCall {
                id: &call.label.id,
                function: Function { name: call.label.name, arguments: call.arguments.get() },
                extra_content: call.attached,
            }),
        }
    }
    Ok(Message::Assistant { words, tool_calls })
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    stream_options: StreamOptions,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<ToolDefinition<'a>>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct ToolDefinition<'a> {
    function: Declaration<'a>,
}

#[derive(Serialize)]
struct Declaration<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a RawValue,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum Message<'a> {
    System {
        content: &'a str,
    },
    User {
        content: UserContent<'a, UserPart<'a>>,
    },
    Assistant {
        #[serde(flatten)]
        words: Words<'a>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<ToolCall<'a>>,
    },
    Tool {
        tool_call_id: &'a str,
        content: &'a str,
    },
}

/// An assistant's message but for its calls.
#[derive(Default, Serialize, Deserialize)]
struct Words<'a> {
    #[serde(borrow)]
    content: Option<Text<'a>>,
    /// DeepSeek wants it back on turns that call tools.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    reasoning_content: Option<Text<'a>>,
    /// Holds Gemini's signature.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a RawValue>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct ToolCall<'a> {
    id: &'a str,
    function: Function<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a RawValue>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum UserPart<'a> {
    Text { text: &'a UserText<'a> },
    ImageUrl { image_url: Image<'a> },
    File { file: File<'a> },
}

#[derive(Serialize)]
struct Image<'a> {
    url: Encoded<'a>,
}

#[derive(Serialize)]
struct File<'a> {
    filename: &'a str,
    file_data: Encoded<'a>,
}

impl<'a> From<&'a UserText<'a>> for UserPart<'a> {
    fn from(text: &'a UserText<'a>) -> Self {
        Self::Text { text }
    }
}

impl<'a> From<&'a Picture> for UserPart<'a> {
    fn from(picture: &'a Picture) -> Self {
        let url = Encoded::DataUrl(picture);
        if picture.is_pdf() {
            Self::File { file: File { filename: &picture.name, file_data: url } }
        } else {
            Self::ImageUrl { image_url: Image { url } }
        }
    }
}
