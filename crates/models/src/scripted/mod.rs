//! A model that plays scenarios. Its words and calls are a pure function of the history.

mod arguments;
mod scenario;
mod template;

use std::cmp::Reverse;

use countersign_journal::{Call, CallId, Message, Turn};
use futures::future::BoxFuture;

use self::scenario::{Essence, Step};
pub use self::scenario::{Scenario, ScenarioError};
use self::template::{Results, Unfilled};
use crate::{Model, ModelError, Request};

const STEP: &str = "step_";
const NO_MODEL: &str = "No language model is connected, so this request cannot be answered. \
    To connect one, run `countersign demo --model KIND:NAME`, or set OPENAI_API_KEY, \
    ANTHROPIC_API_KEY or GEMINI_API_KEY.";

#[derive(Debug)]
pub struct Scripted {
    scenarios: Vec<Scenario>,
}

impl Scripted {
    /// The `model` of each turn that it makes.
    pub const MODEL: &str = "scripted";

    /// Of the scenarios that match a request, the first that matches most of it is played.
    pub fn new(scenarios: Vec<Scenario>) -> Self {
        Self { scenarios }
    }

    fn turn(&self, history: &[Message]) -> Turn {
        let found = history.iter().enumerate().rev().find_map(|(index, message)| match message {
            Message::User { text, .. } => Some((index, text)),
            _ => None,
        });
        let Some((asked, text)) = found else { return said(self.note()) };
        let request = Essence::of(text);
        let all = self.scenarios.iter().flat_map(|it| [it].into_iter().chain(&it.sequels));
        let fitting = all.filter_map(|it| Some((it.fit(&request)?, it)));
        let Some((_, scenario)) = fitting.min_by_key(|(fit, _)| Reverse(*fit)) else {
            return said(self.note());
        };
        let since = &history[asked + 1..];
        let played = since.iter().fold(0, played_after);
        // Once a request has results of its own, an older one's rows must not pass for them.
        let results = Results::new(if played == 0 { history } else { since });
        match scenario.script.get(played) {
            Some(step) => play(step, played + 1, &results),
            None => said(results.texts()),
        }
    }

    fn note(&self) -> String {
        let mut note = NO_MODEL.to_owned();
        if !self.scenarios.is_empty() {
            note.push_str("\n\nWithout one, a script can play these example requests:\n");
        }
        note.extend(self.scenarios.iter().flat_map(|scenario| ["\n- ", &scenario.request]));
        note
    }
}

impl Model for Scripted {
    fn reply<'a>(
        &'a self,
        request: Request<'a>,
        on_text: &'a mut (dyn FnMut(&str) + Send),
    ) -> BoxFuture<'a, Result<Turn, ModelError>> {
        Box::pin(async move {
            let turn = self.turn(request.history);
            turn.text.split_inclusive(' ').for_each(on_text);
            Ok(turn)
        })
    }
}

/// A step's calls carry its number, since a summary may have replaced the steps before it.
fn played_after(before: usize, message: &Message) -> usize {
    let Message::Assistant(turn) = message else { return before };
    let number = turn.calls.first().and_then(|call| call.provider_id.strip_prefix(STEP));
    number.and_then(|number| number.parse().ok()).unwrap_or(before + 1)
}

fn play(step: &Step, number: usize, results: &Results) -> Turn {
    let otherwise = || step.otherwise.as_ref().and_then(|words| words.fill(results).ok());
    let failures = results.failures();
    let failed = failures.is_some();
    if let Some(failures) = failures
        && (step.otherwise.is_some() || step.calls.is_empty())
    {
        return said(otherwise().unwrap_or(failures));
    }
    // After a failure the calls go ahead without their words, which were written for a success.
    let say = step.say.as_ref().filter(|_| !failed);
    let scripted = || -> Result<Turn, Unfilled> {
        let text = say.map(|say| say.fill(results)).transpose()?.unwrap_or_default();
        let calls = step.calls.iter().map(|(verb, arguments)| {
            let (verb, arguments) = (verb.clone(), arguments.fill(results)?);
            Ok(Call {
                id: CallId::fresh(),
                provider_id: format!("{STEP}{number}"),
                verb,
                arguments,
            })
        });
        Ok(Turn { calls: calls.collect::<Result<_, _>>()?, ..said(text) })
    };
    scripted().unwrap_or_else(|unfilled| {
        let stop = || format!("{unfilled}\n\n{}", results.texts()).trim_end().to_owned();
        said(otherwise().unwrap_or_else(stop))
    })
}

fn said(text: String) -> Turn {
    Turn { model: Scripted::MODEL.to_owned(), text, ..Turn::default() }
}
