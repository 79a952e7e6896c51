//! Reads a Gemini reply. Calls arrive whole, and a whole reply has the shape of one chunk.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::Built;
use crate::codec::{Decoder, Text, given, stopped};
use crate::fault::{Fault, Kind};
use crate::reply::{Kept, Reply, Tokens};

#[derive(Default)]
pub struct Chunks {
    /// Unsigned text since the last kept part, which goes back as one.
    text: String,
    signed: bool,
    finished: bool,
}

impl Decoder for Chunks {
    fn event(&mut self, data: &str, reply: &mut Reply) -> Result<(), Fault> {
        let chunk: Chunk = serde_json::from_str(data)?;
        if let Some(error) = chunk.error {
            return Err(Fault::reported(&error));
        }
        if let Some(usage) = chunk.usage_metadata {
            reply.tokens = usage.into();
        }
        if let Some(reason) = chunk.prompt_feedback.and_then(|feedback| feedback.block_reason) {
            return Err(stopped(Kind::Filtered, &reason));
        }
        for candidate in chunk.candidates {
            candidate.content.parts.into_iter().try_for_each(|part| self.part(part, reply))?;
            if let Some(reason) = given(&candidate.finish_reason) {
                finish(reason)?;
                self.finished = true;
            }
        }
        Ok(())
    }

    fn whole(&mut self, body: &str, reply: &mut Reply) -> Result<(), Fault> {
        self.event(body, reply)
    }

    fn end(mut self, reply: &mut Reply) -> Result<(), Fault> {
        self.keep_text(reply)?;
        if !self.signed {
            reply.kept.clear();
        }
        self.finished.then_some(()).ok_or_else(Fault::cut)
    }
}

impl Chunks {
    fn part(&mut self, json: &RawValue, reply: &mut Reply) -> Result<(), Fault> {
        let Part { text, thought, thought_signature, function_call } =
            serde_json::from_str(json.get())?;
        let text = given(&text).filter(|_| !thought).unwrap_or_default();
        reply.say(text);
        self.signed |= thought_signature.is_some();
        let kept = if let Some(Call { id, name, args }) = function_call {
            let arguments = args.map(RawValue::get).unwrap_or_default();
            reply.call(id.unwrap_or_default(), name, arguments.to_owned());
            Kept::Call(thought_signature)
        } else if thought_signature.is_some() {
            Kept::Item(json.to_owned())
        } else {
            self.text.push_str(text);
            return Ok(());
        };
        self.keep_text(reply)?;
        reply.kept.push(kept);
        Ok(())
    }

    fn keep_text(&mut self, reply: &mut Reply) -> Result<(), Fault> {
        if !self.text.is_empty() {
            reply.kept.push(Kept::Item(to_raw_value(&Built::Text { text: &self.text })?));
            self.text.clear();
        }
        Ok(())
    }
}

fn finish(reason: &str) -> Result<(), Fault> {
    match reason {
        "STOP" => Ok(()),
        "MAX_TOKENS" => Err(stopped(Kind::Truncated, reason)),
        "SAFETY" | "RECITATION" | "LANGUAGE" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" => {
            Err(stopped(Kind::Filtered, reason))
        }
        _ => Err(stopped(Kind::Broken, reason)),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Chunk<'a> {
    #[serde(borrow, default)]
    candidates: Vec<Candidate<'a>>,
    prompt_feedback: Option<Feedback>,
    usage_metadata: Option<Usage>,
    error: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Feedback {
    block_reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
struct Candidate<'a> {
    #[serde(default)]
    content: Content<'a>,
    finish_reason: Option<Text<'a>>,
}

#[derive(Default, Deserialize)]
struct Content<'a> {
    #[serde(borrow, default)]
    parts: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
struct Part<'a> {
    text: Option<Text<'a>>,
    #[serde(default)]
    thought: bool,
    thought_signature: Option<Box<RawValue>>,
    function_call: Option<Call<'a>>,
}

#[derive(Deserialize)]
struct Call<'a> {
    id: Option<String>,
    name: String,
    #[serde(borrow)]
    args: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Usage {
    prompt_token_count: u64,
    cached_content_token_count: u64,
    candidates_token_count: u64,
    thoughts_token_count: u64,
}

impl From<Usage> for Tokens {
    fn from(usage: Usage) -> Self {
        Self {
            input: usage.prompt_token_count,
            cached: usage.cached_content_token_count,
            surcharged: 0,
            output: usage.candidates_token_count.saturating_add(usage.thoughts_token_count),
        }
    }
}
