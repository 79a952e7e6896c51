//! Google's Gemini format.

mod decode;

use std::borrow::Cow;

use countersign_journal::Picture;
use countersign_outbound::below;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use url::Url;

use super::{Codec, Encoded, Piece, number, user_parts};
use crate::replay::{Item, Label, Part, SentResult, UserText};
use crate::{Request, ToolChoice};

/// Gemini refuses a turn whose first call is unsigned; this stands in on another model's turn.
const UNSIGNED: &str = "skip_thought_signature_validator";

pub struct Gemini;

impl Codec for Gemini {
    const NAME: &str = "gemini";
    type Decoder = decode::Chunks;

    fn url(&self, base: &Url, model: &str) -> Url {
        let method = format!("{}:streamGenerateContent", model.trim_start_matches("models/"));
        let mut url = below(base, &["models", &method]);
        url.query_pairs_mut().append_pair("alt", "sse");
        url
    }

    fn encode(&self, request: &Request, history: &[Item]) -> serde_json::Result<String> {
        let Request { prefix, settings, .. } = request;
        let declarations = prefix.verbs.iter().map(|verb| Declaration {
            name: &verb.name,
            description: &verb.description,
            parameters_json_schema: &verb.parameters,
        });
        let tools = [Tools { function_declarations: declarations.collect() }];
        let system = Instruction { parts: [Built::Text { text: &prefix.system }] };
        serde_json::to_string(&Body {
            generation_config: Generation {
                temperature: number(settings.temperature)?,
                max_output_tokens: settings.max_output_tokens,
            },
            tool_config: request.tool_choice().map(|c| json!({"functionCallingConfig": choice(c)})),
            tools: (!prefix.verbs.is_empty()).then_some(tools),
            system_instruction: (!prefix.system.is_empty()).then_some(system),
            contents: history.iter().map(content).collect(),
        })
    }
}

fn choice(choice: &ToolChoice) -> Value {
    match choice {
        ToolChoice::Auto => json!({"mode": "AUTO"}),
        ToolChoice::None => json!({"mode": "NONE"}),
        ToolChoice::Required => json!({"mode": "ANY"}),
        ToolChoice::Named(name) => json!({"mode": "ANY", "allowedFunctionNames": [name]}),
    }
}

fn content<'a>(item: &'a Item) -> Content<'a> {
    let (role, parts) = match item {
        Item::User(text, pictures) => {
            ("user", user_parts(text, pictures).into_iter().map(Piece::Built).collect())
        }
        Item::Assistant(parts) => ("model", turn(parts)),
        Item::Results(results) => ("user", results.iter().map(result).map(Piece::Built).collect()),
    };
    Content { role, parts }
}

fn turn<'a>(parts: &'a [Part]) -> Vec<Piece<'a, Built<'a>>> {
    let mut stand_in = Some(Piece::Built(UNSIGNED));
    let part = |part: &'a Part| match part {
        Part::Text(text) => Piece::Built(Built::Text { text }),
        Part::Verbatim(json) => Piece::Verbatim(json),
        Part::Call(call) => Piece::Built(Built::Call {
            function_call: Call { target: (&call.label).into(), args: &call.arguments },
            thought_signature: call.attached.map(Piece::Verbatim).or(stand_in.take()),
        }),
    };
    parts.iter().map(part).collect()
}

fn result<'a>(result: &'a SentResult) -> Built<'a> {
    let response = if result.ok { Outcome::Output } else { Outcome::Error }(result.text);
    Built::Result { function_response: Response { target: (&result.label).into(), response } }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    generation_config: Generation,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_config: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<[Tools<'a>; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_instruction: Option<Instruction<'a>>,
    contents: Vec<Content<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Generation {
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_output_tokens: Option<u32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tools<'a> {
    function_declarations: Vec<Declaration<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Declaration<'a> {
    name: &'a str,
    description: &'a str,
    /// `parameters` would take only a subset of OpenAPI.
    parameters_json_schema: &'a RawValue,
}

#[derive(Serialize)]
struct Instruction<'a> {
    parts: [Built<'a>; 1],
}

#[derive(Serialize)]
struct Content<'a> {
    role: &'a str,
    parts: Vec<Piece<'a, Built<'a>>>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Built<'a> {
    Text {
        text: &'a str,
    },
    UserText {
        text: &'a UserText<'a>,
    },
    Picture {
        inline_data: Blob<'a>,
    },
    Call {
        function_call: Call<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        thought_signature: Option<Piece<'a, &'a str>>,
    },
    Result {
        function_response: Response<'a>,
    },
}

#[derive(Serialize)]
struct Call<'a> {
    #[serde(flatten)]
    target: Target<'a>,
    args: &'a RawValue,
}

#[derive(Serialize)]
struct Response<'a> {
    #[serde(flatten)]
    target: Target<'a>,
    response: Outcome<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome<'a> {
    Output(&'a str),
    Error(&'a str),
}

#[derive(Serialize)]
struct Target<'a> {
    /// Only the provider's own. Without one, results are matched by their order.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    name: &'a str,
}

impl<'a> From<&Label<'a>> for Target<'a> {
    fn from(label: &Label<'a>) -> Self {
        let id = if let Cow::Borrowed(id) = label.id { Some(id) } else { None };
        Self { id, name: label.name }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Blob<'a> {
    mime_type: &'a str,
    data: Encoded<'a>,
}

impl<'a> From<&'a UserText<'a>> for Built<'a> {
    fn from(text: &'a UserText<'a>) -> Self {
        Self::UserText { text }
    }
}

impl<'a> From<&'a Picture> for Built<'a> {
    fn from(picture: &'a Picture) -> Self {
        let inline_data = Blob { mime_type: picture.media_type, data: Encoded::Base64(picture) };
        Self::Picture { inline_data }
    }
}
