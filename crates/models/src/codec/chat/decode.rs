//! Reads a Chat Completions reply. A whole one has the shape of a single chunk.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::Words;
use crate::codec::{Decoder, OpenAiUsage, Text, given, stopped};
use crate::fault::{Fault, Kind};
use crate::reply::{Kept, Reply};

#[derive(Default)]
pub struct Chunks {
    calls: Vec<PartialCall>,
    reasoning: String,
    extra_content: Option<Box<RawValue>>,
    finish: Option<Result<(), Fault>>,
    done: bool,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    extra_content: Option<Box<RawValue>>,
}

impl Decoder for Chunks {
    fn event(&mut self, data: &str, reply: &mut Reply) -> Result<(), Fault> {
        if data.trim_end() == "[DONE]" {
            self.done = true;
            return Ok(());
        }
        let Chunk { choices, usage, error } = serde_json::from_str(data)?;
        if let Some(error) = error {
            return Err(Fault::reported(&error));
        }
        if let Some(usage) = usage {
            reply.tokens = usage.into();
        }
        for choice in choices.into_iter().flatten() {
            if let Some(delta) = choice.delta {
                self.add(delta, reply)?;
            } else if let Some(mut message) = choice.message {
                for (call, index) in message.tool_calls.iter_mut().flatten().zip(0..) {
                    call.index = Some(index);
                }
                self.add(message, reply)?;
            }
            // Azure's filter can overrule a good finish, and nothing overrules a bad one.
            if let Some(reason) = given(&choice.finish_reason)
                && !matches!(self.finish, Some(Err(_)))
            {
                self.finish = Some(finish(reason));
            }
        }
        Ok(())
    }

    fn whole(&mut self, body: &str, reply: &mut Reply) -> Result<(), Fault> {
        self.done = true;
        self.event(body, reply)
    }

    fn end(self, reply: &mut Reply) -> Result<(), Fault> {
        self.finish.ok_or_else(Fault::cut)??;
        if !self.done {
            return Err(Fault::cut());
        }
        let reasoned = !self.reasoning.is_empty() && !self.calls.is_empty();
        let signed = self.calls.iter().any(|call| call.extra_content.is_some());
        let keep = reasoned || signed || self.extra_content.is_some();
        if keep {
            let words = to_raw_value(&Words {
                content: (!reply.text().is_empty()).then(|| Text(reply.text().into())),
                reasoning_content: reasoned.then(|| Text(self.reasoning.into())),
                extra_content: self.extra_content.as_deref(),
            })?;
            reply.kept.push(Kept::Item(words));
        }
        for call in self.calls {
            if keep {
                reply.kept.push(Kept::Call(call.extra_content));
            }
            reply.call(call.id, call.name, call.arguments);
        }
        Ok(())
    }
}

impl Chunks {
    fn add(&mut self, delta: Delta, reply: &mut Reply) -> Result<(), Fault> {
        reply.say(given(&delta.content).or(given(&delta.refusal)).unwrap_or_default());
        self.reasoning.push_str(given(&delta.reasoning_content).unwrap_or_default());
        if let Some(extra) = delta.extra_content {
            self.extra_content = Some(extra.to_owned());
        }
        delta.tool_calls.into_iter().flatten().try_for_each(|piece| self.add_to_call(piece))
    }

    fn add_to_call(&mut self, piece: CallPiece) -> Result<(), Fault> {
        let function = piece.function.unwrap_or_default();
        let arguments = match function.arguments.map(RawValue::get) {
            Some(quoted) if quoted.starts_with('"') => serde_json::from_str(quoted)?,
            // Some servers send the object itself.
            object => Text(object.unwrap_or_default().into()),
        };
        let (index, id, name) = (piece.index, given(&piece.id), given(&function.name));
        let position = self.continued(index, id, name, &arguments).unwrap_or_else(|| {
            self.calls.push(PartialCall { index, ..PartialCall::default() });
            self.calls.len() - 1
        });
        let call = &mut self.calls[position];
        for (field, value) in [(&mut call.id, id), (&mut call.name, name)] {
            if field.is_empty() {
                field.extend(value);
            }
        }
        call.arguments.push_str(&arguments);
        if let Some(extra) = piece.extra_content {
            call.extra_content = Some(extra.to_owned());
        }
        Ok(())
    }

    /// The call that a piece belongs to. Indexes may start anywhere, be missing or be used again;
    /// ids may be missing, or the same for every call, or new in every piece; and the name may be
    /// repeated.
    fn continued(
        &self,
        index: Option<u64>,
        id: Option<&str>,
        name: Option<&str>,
        arguments: &str,
    ) -> Option<usize> {
        let same_index = |call: &PartialCall| index.is_none() || call.index == index;
        let same_id = |call: &PartialCall| same_index(call) && Some(call.id.as_str()) == id;
        let calls = || self.calls.iter();
        let position = calls().rposition(same_id).or_else(|| calls().rposition(same_index))?;
        let call = &self.calls[position];
        let Some(name) = name.filter(|_| !call.name.is_empty()) else { return Some(position) };
        let complete = || serde_json::from_str::<&RawValue>(&call.arguments).is_ok();
        let opens = arguments.starts_with('{') || (index.is_none() && id.is_none());
        let another = name != call.name || id.is_some_and(|id| id != call.id);
        (!(another || (opens && complete()))).then_some(position)
    }
}

fn finish(reason: &str) -> Result<(), Fault> {
    match reason {
        "stop" | "tool_calls" | "function_call" | "eos" | "eos_token" | "end_turn" => Ok(()),
        "length" | "model_length" => Err(stopped(Kind::Truncated, reason)),
        "content_filter" => Err(stopped(Kind::Filtered, reason)),
        _ => Err(stopped(Kind::Broken, reason)),
    }
}

#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<OpenAiUsage>,
    error: Option<Value>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
struct Choice<'a> {
    delta: Option<Delta<'a>>,
    message: Option<Delta<'a>>,
    finish_reason: Option<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
struct Delta<'a> {
    content: Option<Text<'a>>,
    refusal: Option<Text<'a>>,
    reasoning_content: Option<Text<'a>>,
    extra_content: Option<&'a RawValue>,
    tool_calls: Option<Vec<CallPiece<'a>>>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
struct CallPiece<'a> {
    index: Option<u64>,
    id: Option<Text<'a>>,
    function: Option<FunctionPiece<'a>>,
    extra_content: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(bound = "'de: 'a")]
struct FunctionPiece<'a> {
    name: Option<Text<'a>>,
    arguments: Option<&'a RawValue>,
}
