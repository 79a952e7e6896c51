//! A history that owns its messages, as a run's journal does.

use countersign_journal::{Call, Message, Picture, Prefix, Turn, VerbSchema};
use countersign_models::{Model, ModelError, Request, Settings};
use serde_json::value::RawValue;

pub struct Conversation {
    pub model: &'static str,
    pub prefix: Prefix,
    pub settings: Settings,
    entries: Vec<Entry>,
}

enum Entry {
    User(String, String),
    Picture(Picture),
    Assistant(Turn),
    Result(Call, String, bool),
}

impl Conversation {
    pub fn new(text: &str) -> Self {
        let parameters = r#"{"type":"object","properties":{"number":{"enum":["C10000","C20000"]}},"required":["number"]}"#;
        let verbs = vec![VerbSchema {
            name: "get_customer".into(),
            description: "Looks up a customer".into(),
            parameters: RawValue::from_string(parameters.into()).unwrap(),
        }];
        let prefix = Prefix { system: "You keep the books.".into(), verbs };
        let entries = vec![Entry::User(text.into(), "Today is 2027-01-02.".into())];
        Self { model: "some-model", prefix, settings: Settings::default(), entries }
    }

    pub fn user(&mut self, text: &str) {
        self.entries.push(Entry::User(text.into(), String::new()));
    }

    pub fn picture(&mut self, name: &str, media_type: &'static str) {
        let bytes = vec![0xfb, 0xff, 0xfe, 0];
        self.entries.push(Entry::Picture(Picture { name: name.into(), media_type, bytes }));
    }

    /// Keeps the first message and the last few, as a run does that outgrows the context.
    pub fn summarise(&mut self, kept: usize) {
        self.entries.drain(1..self.entries.len() - kept);
        self.entries.insert(0, Entry::User("A summary.".into(), String::new()));
    }

    /// Adds a turn, as it comes back from the store, and the results of its calls.
    pub fn add(&mut self, turn: &Turn, results: &[Result<&str, &str>]) {
        assert_eq!(turn.calls.len(), results.len(), "{turn:?}");
        let stored = serde_json::from_str(&serde_json::to_string(turn).unwrap()).unwrap();
        self.entries.push(Entry::Assistant(stored));
        for (call, result) in turn.calls.iter().zip(results) {
            let (Ok(text) | Err(text)) = *result;
            self.entries.push(Entry::Result(call.clone(), text.into(), result.is_ok()));
        }
    }

    pub async fn ask(&self, model: &dyn Model) -> Result<Turn, ModelError> {
        self.stream(model).await.1
    }

    /// The pieces of text, and the turn.
    pub async fn stream(&self, model: &dyn Model) -> (Vec<String>, Result<Turn, ModelError>) {
        let history = self.entries.iter().map(|entry| match entry {
            Entry::User(text, context) => Message::User { text, context },
            Entry::Picture(picture) => Message::Picture(picture),
            Entry::Assistant(turn) => Message::Assistant(turn),
            Entry::Result(call, text, ok) => Message::Result { call, text, ok: *ok },
        });
        let request = Request {
            model: self.model,
            prefix: &self.prefix,
            history: &history.collect::<Vec<_>>(),
            settings: self.settings.clone(),
        };
        let mut pieces = Vec::new();
        let turn = model.reply(request, &mut |piece| pieces.push(piece.to_owned())).await;
        if let Ok(turn) = &turn {
            assert_eq!(pieces.concat(), turn.text);
        }
        (pieces, turn)
    }
}

/// Each call's verb and arguments.
pub fn calls(turn: &Turn) -> Vec<(&str, &str)> {
    turn.calls.iter().map(|call| (call.verb.as_str(), call.arguments.as_str())).collect()
}
