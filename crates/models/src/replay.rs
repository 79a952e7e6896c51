//! History as every provider accepts it.
//!
//! An item depends only on the messages up to it, so the bytes of one request start the next:
//! caches hit, and signed reasoning stays valid.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use countersign_config::Vision;
use countersign_journal::{Call, Message, Picture, Turn};
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

use crate::Request;
use crate::reply::Kept;

/// Providers refuse an empty message, and many chat templates refuse two of one role in a row.
const NO_REPLY: &str = "(No reply.)";
const NO_MESSAGE: &str = "(No message.)";
const SHOWN: &str = "is attached";
const NOT_SHOWN: &str = "is a picture or a scan, which you cannot see. Say so, and do not guess \
    what it holds";
const LONGEST_ID: usize = 40;
const LONGEST_NAME: usize = 64;

pub enum Item<'a> {
    User(UserText<'a>, Vec<&'a Picture>),
    Assistant(Vec<Part<'a>>),
    /// Those of the turn before, in its calls' order.
    Results(Vec<SentResult<'a>>),
}

pub enum Part<'a> {
    Text(&'a str),
    /// In the format of the codec that is asking.
    Verbatim(&'a RawValue),
    Call(SentCall<'a>),
}

pub struct SentCall<'a> {
    pub label: Label<'a>,
    /// Always a JSON object.
    pub arguments: Cow<'a, RawValue>,
    pub attached: Option<&'a RawValue>,
}

pub struct SentResult<'a> {
    pub label: Label<'a>,
    pub text: &'a str,
    pub ok: bool,
}

/// What ties a result to its call.
#[derive(Clone)]
pub struct Label<'a> {
    /// Borrowed if it is the provider's own.
    pub id: Cow<'a, str>,
    pub name: &'a str,
}

/// Serialises as one string: the text, its context, and a line for each picture.
pub struct UserText<'a> {
    text: &'a str,
    context: &'a str,
    /// Each picture's name, and whether the model is shown it.
    pictures: Vec<(&'a str, bool)>,
}

impl<'a> UserText<'a> {
    fn new(text: &'a str, context: &'a str) -> Self {
        let text = if text.trim().is_empty() { NO_MESSAGE } else { text };
        Self { text, context, pictures: Vec::new() }
    }
}

impl fmt::Display for UserText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.context.is_empty() { "" } else { "\n\n" };
        write!(f, "{}{separator}{}", self.text, self.context)?;
        // Most formats have no place for a picture's name, by which tools know the file.
        self.pictures.iter().try_for_each(|&(name, shown)| {
            write!(f, "\n\n(The file {name:?} {}.)", if shown { SHOWN } else { NOT_SHOWN })
        })
    }
}

impl Serialize for UserText<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

pub fn replay<'a>(
    request: &Request<'a>,
    codec: &str,
    vision: Vision,
) -> serde_json::Result<Vec<Item<'a>>> {
    let mut items = Vec::with_capacity(request.history.len());
    // A call and its result come to the same id, because both are met in the same order.
    let (mut call_ids, mut result_ids) = (HashSet::new(), HashSet::new());
    for message in request.history {
        match *message {
            Message::User { text, context } => add_user(&mut items, text, context),
            Message::Picture(picture) => add_picture(&mut items, picture, vision),
            Message::Assistant(turn) => {
                if matches!(items.last(), None | Some(Item::Assistant(_))) {
                    add_user(&mut items, "", "");
                }
                let calls = turn.calls.iter().map(|call| SentCall::new(call, &mut call_ids));
                let calls = calls.collect::<Result<_, _>>()?;
                items.push(Item::Assistant(parts(turn, calls, kept(turn, codec, request.model)?)));
            }
            Message::Result { call, text, ok } => {
                let result = SentResult { label: Label::new(call, &mut result_ids), text, ok };
                match items.last_mut() {
                    Some(Item::Results(results)) => results.push(result),
                    _ => items.push(Item::Results(vec![result])),
                }
            }
        }
    }
    Ok(items)
}

fn add_user<'a>(items: &mut Vec<Item<'a>>, text: &'a str, context: &'a str) {
    if matches!(items.last(), Some(Item::User(..) | Item::Results(_))) {
        items.push(Item::Assistant(vec![Part::Text(NO_REPLY)]));
    }
    items.push(Item::User(UserText::new(text, context), Vec::new()));
}

fn add_picture<'a>(items: &mut Vec<Item<'a>>, picture: &'a Picture, vision: Vision) {
    if !matches!(items.last(), Some(Item::User(..))) {
        add_user(items, "", "");
    }
    let shown = match vision {
        _ if picture.is_withheld() => false,
        Vision::All => true,
        Vision::Pictures => !picture.is_pdf(),
        Vision::None => false,
    };
    if let Some(Item::User(text, pictures)) = items.last_mut() {
        text.pictures.push((&picture.name, shown));
        pictures.extend(shown.then_some(picture));
    }
}

/// Reasoning and signatures are valid only for the model that made them.
fn kept<'a>(
    turn: &'a Turn,
    codec: &str,
    model: &str,
) -> serde_json::Result<Option<Vec<Kept<&'a RawValue>>>> {
    let raw = turn.raw.as_ref().filter(|raw| raw.codec == codec && turn.model == model);
    raw.map(|raw| serde_json::from_str(raw.json.get())).transpose()
}

fn parts<'a>(
    turn: &'a Turn,
    calls: Vec<SentCall<'a>>,
    kept: Option<Vec<Kept<&'a RawValue>>>,
) -> Vec<Part<'a>> {
    let text = Some(turn.text.as_str()).filter(|text| !text.trim().is_empty());
    if text.is_none() && calls.is_empty() {
        return vec![Part::Text(NO_REPLY)];
    }
    let mut calls = calls.into_iter();
    let Some(kept) = kept else {
        return text.map(Part::Text).into_iter().chain(calls.map(Part::Call)).collect();
    };
    let part = |kept| match kept {
        Kept::Item(json) => Some(Part::Verbatim(json)),
        Kept::Call(attached) => calls.next().map(|call| Part::Call(SentCall { attached, ..call })),
    };
    kept.into_iter().filter_map(part).collect()
}

impl<'a> SentCall<'a> {
    fn new(call: &'a Call, taken: &mut HashSet<&'a str>) -> serde_json::Result<Self> {
        // Servers parse the arguments in history, and fail every later request if they cannot.
        // The full parse is only a check; unlike a raw one, it also catches half a surrogate pair.
        let arguments = match serde_json::from_str::<Map<String, Value>>(&call.arguments) {
            Ok(_) => Cow::Borrowed(serde_json::from_str(&call.arguments)?),
            Err(_) => Cow::Owned(to_raw_value(&json!({"invalid_arguments": call.arguments}))?),
        };
        Ok(Self { label: Label::new(call, taken), arguments, attached: None })
    }
}

impl<'a> Label<'a> {
    fn new(call: &'a Call, taken: &mut HashSet<&'a str>) -> Self {
        let id = if fits(&call.provider_id, LONGEST_ID) && taken.insert(&call.provider_id) {
            Cow::Borrowed(call.provider_id.as_str())
        } else {
            Cow::Owned(format!("call_{}", call.id.0.simple()))
        };
        Self { id, name: if fits(&call.verb, LONGEST_NAME) { &call.verb } else { "invalid_name" } }
    }
}

fn fits(word: &str, longest: usize) -> bool {
    (1..=longest).contains(&word.len())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}
