//! Reads a Messages reply, joining each block from its deltas.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};

use super::Block;
use crate::codec::{Decoder, Text, Typed, given, stopped};
use crate::fault::{Fault, Kind};
use crate::reply::{Kept, Reply, Tokens};

#[derive(Default)]
pub struct Events {
    blocks: BTreeMap<u64, Partial>,
    usage: Usage,
    stop_reason: Option<String>,
    stopped: bool,
}

enum Partial {
    Text(String),
    Thinking(Thinking),
    Redacted(Box<RawValue>),
    /// With the input that came in deltas, which replaces the block's own.
    ToolUse(ToolUse, String),
    Unknown,
}

impl Decoder for Events {
    fn event(&mut self, data: &str, reply: &mut Reply) -> Result<(), Fault> {
        match &*Typed::of(data)? {
            "message_start" => {
                self.message(serde_json::from_str::<MessageStart>(data)?.message, reply)?;
            }
            "content_block_start" => {
                let BlockStart { index, content_block } = serde_json::from_str(data)?;
                self.start(index, content_block, reply)?;
            }
            "content_block_delta" => self.extend(serde_json::from_str(data)?, reply)?,
            "message_delta" => {
                let MessageDelta { delta, usage } = serde_json::from_str(data)?;
                self.message(Message { usage, ..delta }, reply)?;
            }
            "message_stop" => self.stopped = true,
            _ => {}
        }
        Ok(())
    }

    fn whole(&mut self, body: &str, reply: &mut Reply) -> Result<(), Fault> {
        Typed::of(body)?;
        self.stopped = true;
        self.message(serde_json::from_str(body)?, reply)
    }

    fn end(self, reply: &mut Reply) -> Result<(), Fault> {
        finish(&self.stop_reason.filter(|_| self.stopped).ok_or_else(Fault::cut)?)?;
        let thought =
            |block: &Partial| matches!(block, Partial::Thinking(_) | Partial::Redacted(_));
        let keep = self.blocks.values().any(thought);
        for block in self.blocks.into_values() {
            let kept = match block {
                // The API sends blank text blocks, yet refuses them.
                Partial::Text(text) if keep && !text.trim().is_empty() => {
                    Kept::Item(to_raw_value(&Block::Text { text: &text })?)
                }
                Partial::Thinking(Thinking { ref thinking, ref signature }) => {
                    Kept::Item(to_raw_value(&Block::Thinking { thinking, signature })?)
                }
                Partial::Redacted(json) => Kept::Item(json),
                Partial::ToolUse(ToolUse { id, name, input }, streamed) => {
                    let input = input.filter(|_| streamed.is_empty());
                    let arguments = input.map_or(streamed, |input| input.get().to_owned());
                    reply.call(id.unwrap_or_default(), name, arguments);
                    Kept::Call(None)
                }
                Partial::Text(_) | Partial::Unknown => continue,
            };
            reply.kept.extend(keep.then_some(kept));
        }
        Ok(())
    }
}

impl Events {
    fn message(&mut self, message: Message, reply: &mut Reply) -> Result<(), Fault> {
        self.stop_reason = message.stop_reason.or(self.stop_reason.take());
        self.usage = message.usage.unwrap_or_default().over(self.usage);
        reply.tokens = self.usage.into();
        (0..).zip(message.content).try_for_each(|(index, block)| self.start(index, block, reply))
    }

    fn start(&mut self, index: u64, json: &RawValue, reply: &mut Reply) -> Result<(), Fault> {
        let block = match &*Typed::of(json.get())? {
            "text" => {
                let TextBlock { text } = serde_json::from_str(json.get())?;
                reply.say(&text);
                Partial::Text(text)
            }
            "thinking" => Partial::Thinking(serde_json::from_str(json.get())?),
            "redacted_thinking" => Partial::Redacted(json.to_owned()),
            "tool_use" => Partial::ToolUse(serde_json::from_str(json.get())?, String::new()),
            _ => Partial::Unknown,
        };
        match self.blocks.insert(index, block) {
            None => Ok(()),
            Some(_) => Err(Fault::new(Kind::Broken, "a block started twice")),
        }
    }

    fn extend(&mut self, event: BlockDelta, reply: &mut Reply) -> Result<(), Fault> {
        let BlockDelta { index, delta } = event;
        let block = self.blocks.get_mut(&index);
        match block.ok_or_else(|| Fault::new(Kind::Broken, "a block has no start"))? {
            Partial::Text(text) => {
                text.extend(given(&delta.text).inspect(|piece| reply.say(piece)));
            }
            Partial::Thinking(Thinking { thinking, signature }) => {
                thinking.extend(given(&delta.thinking));
                signature.extend(given(&delta.signature));
            }
            Partial::ToolUse(_, input) => input.extend(given(&delta.partial_json)),
            Partial::Redacted(_) | Partial::Unknown => {}
        }
        Ok(())
    }
}

fn finish(reason: &str) -> Result<(), Fault> {
    match reason {
        "end_turn" | "tool_use" | "stop_sequence" => Ok(()),
        "max_tokens" => Err(stopped(Kind::Truncated, reason)),
        "model_context_window_exceeded" => Err(stopped(Kind::ContextOverflow, reason)),
        "refusal" => Err(stopped(Kind::Filtered, reason)),
        _ => Err(stopped(Kind::Broken, reason)),
    }
}

#[derive(Deserialize)]
struct MessageStart<'a> {
    #[serde(borrow)]
    message: Message<'a>,
}

#[derive(Deserialize)]
struct MessageDelta<'a> {
    #[serde(borrow)]
    delta: Message<'a>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow, default)]
    content: Vec<&'a RawValue>,
    stop_reason: Option<String>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct BlockStart<'a> {
    index: u64,
    #[serde(borrow)]
    content_block: &'a RawValue,
}

#[derive(Deserialize)]
struct BlockDelta<'a> {
    index: u64,
    #[serde(borrow)]
    delta: Delta<'a>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
struct Delta<'a> {
    text: Option<Text<'a>>,
    thinking: Option<Text<'a>>,
    signature: Option<Text<'a>>,
    partial_json: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct TextBlock {
    text: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Thinking {
    thinking: String,
    signature: String,
}

#[derive(Deserialize)]
struct ToolUse {
    id: Option<String>,
    name: String,
    input: Option<Box<RawValue>>,
}

#[derive(Default, Clone, Copy, Deserialize)]
struct Usage {
    input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl Usage {
    /// A later count replaces an earlier one, and leaves those that it omits.
    fn over(self, earlier: Self) -> Self {
        let latest = |count: fn(Self) -> Option<u64>| count(self).or(count(earlier));
        Self {
            input_tokens: latest(|usage| usage.input_tokens),
            cache_read_input_tokens: latest(|usage| usage.cache_read_input_tokens),
            cache_creation_input_tokens: latest(|usage| usage.cache_creation_input_tokens),
            output_tokens: latest(|usage| usage.output_tokens),
        }
    }
}

impl From<Usage> for Tokens {
    fn from(usage: Usage) -> Self {
        let cached = usage.cache_read_input_tokens.unwrap_or(0);
        let surcharged = usage.cache_creation_input_tokens.unwrap_or(0);
        Self {
            input: usage
                .input_tokens
                .unwrap_or(0)
                .saturating_add(cached)
                .saturating_add(surcharged),
            cached,
            surcharged,
            output: usage.output_tokens.unwrap_or(0),
        }
    }
}
