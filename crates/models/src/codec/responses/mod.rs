//! OpenAI's Responses format, which its current models need for tools with reasoning.

mod decode;

use countersign_journal::Picture;
use countersign_outbound::below;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use url::Url;

use super::{Codec, Encoded, Piece, UserContent, number};
use crate::replay::{Item, Part, UserText};
use crate::{Request, ToolChoice};

pub struct Responses {
    pub reasoning_effort: Option<String>,
}

impl Codec for Responses {
    const NAME: &str = "responses";
    type Decoder = decode::Events;

    fn url(&self, base: &Url, _model: &str) -> Url {
        below(base, &["responses"])
    }

    fn encode(&self, request: &Request, history: &[Item]) -> serde_json::Result<String> {
        let Request { model, prefix, settings, .. } = request;
        let tools = prefix.verbs.iter().map(|verb| ToolDefinition {
            name: &verb.name,
            description: &verb.description,
            parameters: &verb.parameters,
            strict: false,
        });
        serde_json::to_string(&Body {
            model,
            stream: true,
            store: false,
            include: ["reasoning.encrypted_content"],
            reasoning: self.reasoning_effort.as_ref().map(|effort| json!({"effort": effort})),
            temperature: number(settings.temperature)?,
            max_output_tokens: settings.max_output_tokens,
            tool_choice: request.tool_choice().map(choice),
            tools: tools.collect(),
            instructions: &prefix.system,
            input: input(history),
        })
    }
}

fn choice(choice: &ToolChoice) -> Value {
    match choice {
        ToolChoice::Auto => json!("auto"),
        ToolChoice::None => json!("none"),
        ToolChoice::Required => json!("required"),
        ToolChoice::Named(name) => json!({"type": "function", "name": name}),
    }
}

fn input<'a>(history: &'a [Item]) -> Vec<Piece<'a, Input<'a>>> {
    let mut input = Vec::with_capacity(history.len());
    for item in history {
        match item {
            Item::User(text, pictures) => {
                let content = UserContent::new(text, pictures);
                input.push(Piece::Built(Input::User { role: "user", content }));
            }
            Item::Assistant(parts) => input.extend(parts.iter().map(|part| match part {
                Part::Text(content) => {
                    Piece::Built(Input::Assistant { role: "assistant", content })
                }
                Part::Verbatim(json) => Piece::Verbatim(json),
                Part::Call(call) => Piece::Built(Input::FunctionCall {
                    id: call.attached,
                    call_id: &call.label.id,
                    name: call.label.name,
                    arguments: call.arguments.get(),
                }),
            })),
            Item::Results(results) => input.extend(results.iter().map(|result| {
                let (call_id, output) = (&result.label.id, result.text);
                Piece::Built(Input::FunctionCallOutput { call_id, output })
            })),
        }
    }
    input
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    /// The books stay out of OpenAI's store, so reasoning has to travel with the request.
    store: bool,
    include: [&'a str; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_output_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<ToolDefinition<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    instructions: &'a str,
    input: Vec<Piece<'a, Input<'a>>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct ToolDefinition<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a RawValue,
    /// On if omitted, which would make every optional argument required.
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Input<'a> {
    #[serde(rename = "message")]
    User {
        role: &'a str,
        content: UserContent<'a, UserPart<'a>>,
    },
    #[serde(rename = "message")]
    Assistant {
        role: &'a str,
        content: &'a str,
    },
    FunctionCall {
        /// Pairs the call with the reasoning before it.
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a RawValue>,
        call_id: &'a str,
        name: &'a str,
        arguments: &'a str,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: &'a str,
    },
}

#[derive(Serialize)]
#[serde(tag = "type")]
enum UserPart<'a> {
    #[serde(rename = "input_text")]
    Text { text: &'a UserText<'a> },
    #[serde(rename = "input_image")]
    Image { detail: &'a str, image_url: Encoded<'a> },
    #[serde(rename = "input_file")]
    File { filename: &'a str, file_data: Encoded<'a> },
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
            Self::File { filename: &picture.name, file_data: url }
        } else {
            Self::Image { detail: "auto", image_url: url }
        }
    }
}
