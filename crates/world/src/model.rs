//! The model of a [`crate::World`]: it plays scripts or a closure, and keeps what it is sent.

use std::sync::{Arc, Mutex};

use countersign_journal::{Call, CallId, Message, Turn};
use countersign_models::{Model, ModelError, Request, Scenario, Scripted};
use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::{Value, json};

use crate::world::parse;

type Reply = BoxFuture<'static, Result<Turn, ModelError>>;
type Mind = dyn Fn(&Request) -> Option<Reply> + Send + Sync;

#[derive(Default)]
pub struct Puppet {
    scenarios: Mutex<Vec<Scenario>>,
    mind: Mutex<Option<Arc<Mind>>>,
    sent: Mutex<Vec<String>>,
}

impl Puppet {
    /// A later script for the same request replaces an earlier one.
    pub fn script(&self, request: &str, steps: &str) {
        let scenario = json!({"request": request, "script": parse(steps)}).to_string();
        self.scenarios.lock().unwrap().insert(0, Scenario::parse("script", &scenario).unwrap());
    }

    /// Answers in place of the scripts.
    pub fn replies(
        &self,
        reply: impl Fn(&Request) -> Result<Turn, ModelError> + Send + Sync + 'static,
    ) {
        self.intercept(move |request| Some(std::future::ready(reply(request)).boxed()));
    }

    /// Answers in its own time, or gives `None` to leave a request to the scripts.
    pub fn intercept(&self, mind: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) {
        *self.mind.lock().unwrap() = Some(Arc::new(mind));
    }

    /// Each request so far, whole, as text.
    pub fn sent(&self) -> Vec<String> {
        self.sent.lock().unwrap().clone()
    }

    /// As [`Self::sent`], and forgets them.
    pub fn take_sent(&self) -> Vec<String> {
        std::mem::take(&mut self.sent.lock().unwrap())
    }

    pub fn last_sent(&self) -> String {
        self.sent().pop().expect("the model was never asked")
    }
}

impl Model for Puppet {
    fn reply<'a>(
        &'a self,
        request: Request<'a>,
        on_text: &'a mut (dyn FnMut(&str) + Send),
    ) -> BoxFuture<'a, Result<Turn, ModelError>> {
        self.sent.lock().unwrap().push(spell(&request));
        let mind = self.mind.lock().unwrap().clone();
        mind.and_then(|mind| mind(&request)).unwrap_or_else(|| {
            let scripted = Scripted::new(self.scenarios.lock().unwrap().clone());
            async move { scripted.reply(request, on_text).await }.boxed()
        })
    }
}

fn spell(request: &Request) -> String {
    let history = request.history.iter().map(|message| match message {
        Message::User { text, context } => format!("user: {text}\n{context}"),
        Message::Assistant(turn) => {
            let calls = turn.calls.iter().map(|it| format!("\n{} {}", it.verb, it.arguments));
            format!("assistant: {}{}", turn.text, calls.collect::<String>())
        }
        Message::Result { text, .. } => format!("result: {text}"),
        Message::Picture(_) => "picture".to_owned(),
    });
    let prefix = [request.prefix.system.clone(), json!(request.prefix.verbs).to_string()];
    prefix.into_iter().chain(history).collect::<Vec<_>>().join("\n")
}

/// A turn that ends the run.
pub fn says(text: &str) -> Turn {
    Turn { model: "puppet".to_owned(), text: text.to_owned(), ..Turn::default() }
}

/// A turn that calls each verb with its arguments.
pub fn calls<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>) -> Turn {
    let calls = calls.into_iter().map(|(verb, arguments)| Call {
        id: CallId::fresh(),
        provider_id: String::new(),
        verb: verb.to_owned(),
        arguments: arguments.to_string(),
    });
    Turn { calls: calls.collect(), ..says("") }
}

/// How many turns the model has had since the last message of the user.
pub fn round(request: &Request) -> usize {
    let since = request.history.iter().rev().take_while(|it| !matches!(it, Message::User { .. }));
    since.filter(|message| matches!(message, Message::Assistant(_))).count()
}
