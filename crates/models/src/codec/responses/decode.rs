//! Reads a Responses reply. Deltas only show text early; finished items are what count.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::codec::{Decoder, OpenAiUsage, Typed, stopped};
use crate::fault::{Fault, Kind};
use crate::reply::{Kept, Reply};

#[derive(Default)]
pub struct Events {
    items: usize,
    /// The text of the item in progress has been shown.
    streamed: bool,
    /// Reasoning is refused without the item after it, so it waits here for one.
    reasoning: Vec<Box<RawValue>>,
    /// An item holds more than text and calls can rebuild.
    keep: bool,
    completed: bool,
}

impl Decoder for Events {
    fn event(&mut self, data: &str, reply: &mut Reply) -> Result<(), Fault> {
        match &*Typed::of(data)? {
            "response.output_text.delta" | "response.refusal.delta" => {
                let Delta { delta } = serde_json::from_str(data)?;
                self.streamed |= !delta.is_empty();
                reply.say(&delta);
                Ok(())
            }
            "response.output_item.done" => {
                self.item(serde_json::from_str::<ItemDone>(data)?.item, reply)
            }
            "response.completed" | "response.incomplete" | "response.failed" => {
                self.finish(serde_json::from_str::<Finished>(data)?.response, reply)
            }
            _ => Ok(()),
        }
    }

    fn whole(&mut self, body: &str, reply: &mut Reply) -> Result<(), Fault> {
        self.finish(serde_json::from_str(body)?, reply)
    }

    fn end(self, reply: &mut Reply) -> Result<(), Fault> {
        if !self.keep {
            reply.kept.clear();
        }
        self.completed.then_some(()).ok_or_else(Fault::cut)
    }
}

impl Events {
    fn item(&mut self, json: &RawValue, reply: &mut Reply) -> Result<(), Fault> {
        self.items += 1;
        let kept = match &*Typed::of(json.get())? {
            "reasoning" => {
                let Reasoning { encrypted_content, content } = serde_json::from_str(json.get())?;
                // With neither, the item is only an id in a store that is switched off.
                if encrypted_content.is_some() || content.is_some_and(|parts| !parts.is_empty()) {
                    self.reasoning.push(json.to_owned());
                }
                return Ok(());
            }
            "message" => {
                let Message { content, phase } = serde_json::from_str(json.get())?;
                if !std::mem::take(&mut self.streamed) {
                    content.iter().for_each(|part| reply.say(&part.text));
                }
                self.keep |= phase.is_some();
                Kept::Item(json.to_owned())
            }
            "function_call" => {
                let Call { id, call_id, name, arguments } = serde_json::from_str(json.get())?;
                reply.call(call_id.unwrap_or_default(), name, arguments.unwrap_or_default());
                Kept::Call(id)
            }
            _ => return Ok(()),
        };
        self.keep |= !self.reasoning.is_empty();
        reply.kept.extend(self.reasoning.drain(..).map(Kept::Item).chain([kept]));
        Ok(())
    }

    fn finish(&mut self, response: Response, reply: &mut Reply) -> Result<(), Fault> {
        if let Some(usage) = response.usage {
            reply.tokens = usage.into();
        }
        if let Some(error) = response.error {
            return Err(Fault::reported(&error));
        }
        let reason = response.incomplete_details.and_then(|details| details.reason);
        match reason.or(response.status).as_deref() {
            Some("completed") => self.completed = true,
            Some(reason @ "max_output_tokens") => return Err(stopped(Kind::Truncated, reason)),
            Some(reason @ "content_filter") => return Err(stopped(Kind::Filtered, reason)),
            Some(reason) => return Err(stopped(Kind::Broken, reason)),
            None => return Err(Fault::cut()),
        }
        let mut unseen = response.output.into_iter().flatten().skip(self.items);
        unseen.try_for_each(|item| self.item(item, reply))
    }
}

#[derive(Deserialize)]
struct Delta<'a> {
    #[serde(borrow)]
    delta: Cow<'a, str>,
}

#[derive(Deserialize)]
struct ItemDone<'a> {
    #[serde(borrow)]
    item: &'a RawValue,
}

#[derive(Deserialize)]
struct Finished<'a> {
    #[serde(borrow)]
    response: Response<'a>,
}

#[derive(Deserialize)]
struct Response<'a> {
    status: Option<String>,
    incomplete_details: Option<Incomplete>,
    error: Option<Value>,
    #[serde(borrow)]
    output: Option<Vec<&'a RawValue>>,
    usage: Option<OpenAiUsage>,
}

#[derive(Deserialize)]
struct Incomplete {
    reason: Option<String>,
}

#[derive(Deserialize)]
struct Reasoning<'a> {
    #[serde(borrow)]
    encrypted_content: Option<&'a RawValue>,
    content: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
struct Message {
    content: Vec<Content>,
    phase: Option<String>,
}

#[derive(Deserialize)]
struct Content {
    #[serde(default, alias = "refusal")]
    text: String,
}

#[derive(Deserialize)]
struct Call {
    id: Option<Box<RawValue>>,
    call_id: Option<String>,
    name: String,
    arguments: Option<String>,
}
