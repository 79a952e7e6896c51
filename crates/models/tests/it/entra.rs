//! Azure OpenAI with an app's token in place of a key.

use std::sync::Arc;

use countersign_config::{EntraApp, Provider, ProviderKind};
use countersign_models::{Model, connect};
use serde_json::json;

use crate::conversation::Conversation;
use crate::formats::Format;
use crate::server::{Answer, KEY, KEY_VARIABLE, Server};

fn model(entra: &Server, azure: &Server) -> Arc<dyn Model> {
    let app = EntraApp {
        tenant: "example.com".into(),
        client_id: "app".into(),
        client_secret_env: KEY_VARIABLE.into(),
        authority: Some(entra.url.clone()),
        scope: None,
    };
    let provider = azure.provider(ProviderKind::AzureOpenai);
    connect("main", &Provider { entra: Some(app), api_key_env: None, ..provider }).unwrap()
}

fn token(value: &str, seconds: u64) -> Answer {
    Answer::json(200, json!({"access_token": value, "expires_in": seconds}))
}

fn bearers(azure: &Server) -> Vec<String> {
    azure.received().iter().map(|it| it.headers["authorization"].to_str().unwrap().into()).collect()
}

#[tokio::test]
async fn a_token_is_used_until_it_expires() {
    let entra = Server::start([Answer::json(503, ""), token("old", 0), token("new", 3599)]).await;
    let azure = Server::start([Format::Chat.answer()]).await;
    let model = model(&entra, &azure);
    for _ in 0..3 {
        Conversation::new("Hello").ask(&*model).await.unwrap();
    }
    assert_eq!(bearers(&azure), ["Bearer old", "Bearer new", "Bearer new"]);
    assert!(!azure.last().headers.contains_key("api-key"));
    let asked = entra.last();
    assert_eq!((entra.received().len(), &*asked.target), (3, "/example.com/oauth2/v2.0/token"));
    assert_eq!(asked.headers["content-type"], "application/x-www-form-urlencoded");
    assert_eq!(
        Vec::from_iter(url::form_urlencoded::parse(asked.body.as_bytes())),
        [
            ("grant_type", "client_credentials"),
            ("scope", "https://cognitiveservices.azure.com/.default"),
            ("client_id", "app"),
            ("client_secret", KEY),
        ]
        .map(|(key, value)| (key.into(), value.into()))
    );
}

#[tokio::test]
async fn a_refusal_says_what_to_check_and_shows_neither_secret_nor_token() {
    let wrong =
        json!({"error": "invalid_client", "error_description": format!("Not {KEY}\r\nTrace")});
    let entra =
        Server::start([Answer::json(401, wrong), token("t1", 3599), token("t2", 3599)]).await;
    let denied = Answer::json(401, json!({"error": "t1 lacks a role"}));
    let azure = Server::start([denied, Format::Chat.answer()]).await;
    let (model, conversation) = (model(&entra, &azure), Conversation::new("Hello"));
    for problem in [
        "check `tenant`, `client_id` and the secret under `entra` \
         (Entra answered invalid_client: Not [secret])",
        "give the app the role Cognitive Services OpenAI User on the resource \
         (HTTP 401: [token] lacks a role)",
    ] {
        let error = conversation.ask(&*model).await.unwrap_err().to_string();
        assert_eq!(error, format!("The model provider `main` is not set up: {problem}."));
    }
    conversation.ask(&*model).await.unwrap();
    assert_eq!(bearers(&azure), ["Bearer t1", "Bearer t2"]);
}
