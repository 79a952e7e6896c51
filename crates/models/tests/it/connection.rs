//! Addresses, keys, and what a failure tells its reader.

use countersign_config::Provider;
use countersign_config::ProviderKind::*;
use countersign_models::{ModelError, connect};
use serde_json::json;

use crate::conversation::Conversation;
use crate::formats::Format;
use crate::server::{Answer, KEY, Server};

#[tokio::test]
async fn each_kind_has_its_path_and_its_header() {
    let (bearer, azure) = ("authorization", "api-key");
    #[rustfmt::skip]
    let cases = [
        (OpenaiCompatible, "/api/v3/?team=7", None, "/api/v3/chat/completions?team=7", bearer),
        (Ollama, "", None, "/v1/chat/completions", bearer),
        (Ollama, "/v1", None, "/v1/chat/completions", bearer),
        (AzureOpenai, "/", None, "/openai/v1/chat/completions", azure),
        (AzureOpenai, "/openai/v1/", None, "/openai/v1/chat/completions", azure),
        (AzureOpenai, "", Some("2024-10-21"), "/openai/deployments/a%2Fb%3F/chat/completions?api-version=2024-10-21", azure),
        (Openai, "/v1", None, "/v1/responses", bearer),
        (Anthropic, "", None, "/v1/messages", "x-api-key"),
        (Anthropic, "/v1/", None, "/v1/messages", "x-api-key"),
        (Gemini, "", None, "/v1beta/models/a%2Fb%3F:streamGenerateContent?alt=sse", "x-goog-api-key"),
    ];
    let server = Server::start([Answer::json(404, "{}")]).await;
    let mut conversation = Conversation::new("Hello");
    conversation.model = "a/b?";
    for (kind, path, version, target, header) in cases {
        let endpoint = Some(format!("{}{path}", server.url));
        let provider =
            Provider { endpoint, api_version: version.map(Into::into), ..server.provider(kind) };
        conversation.ask(&*connect("main", &provider).unwrap()).await.unwrap_err();
        let request = server.last();
        assert_eq!(request.target, target);
        assert_eq!(
            request.headers[header],
            if header == bearer { format!("Bearer {KEY}") } else { KEY.into() }
        );
        assert_eq!(request.headers.contains_key("anthropic-version"), kind == Anthropic);
    }
}

#[tokio::test]
async fn another_endpoint_gets_no_key_unless_one_is_named() {
    let server = Server::start([Answer::json(401, "")]).await;
    let model =
        connect("main", &Provider { api_key_env: None, ..server.provider(Openai) }).unwrap();
    assert_eq!(
        Conversation::new("Hello").ask(&*model).await.unwrap_err().to_string(),
        "The model provider `main` refused access (HTTP 401). \
         No key was sent: name its environment variable in `api_key_env`."
    );
    assert!(!server.last().headers.contains_key("authorization"));
}

#[test]
fn a_wrong_provider_is_refused_without_repeating_a_secret() {
    let cases = [
        (Openai, None, Some("COUNTERSIGN_UNSET")),
        (Openai, None, Some("sk-proj-secret")),
        (OpenaiCompatible, None, None),
        (Ollama, Some("localhost:11434"), None),
        (Ollama, Some("http://ana:secret@localhost"), None),
        (Scripted, None, None),
    ];
    let errors = cases.map(|(kind, endpoint, variable): (_, Option<&str>, Option<&str>)| {
        let (endpoint, api_key_env) = (endpoint.map(Into::into), variable.map(Into::into));
        let provider = Provider { endpoint, api_key_env, ..Provider::new(kind) };
        connect("main", &provider).err().unwrap().to_string()
    });
    insta::assert_snapshot!(errors.join("\n"));
}

#[tokio::test]
async fn a_failure_says_what_to_check_and_never_shows_the_key() {
    let error = |status, error| Answer::json(status, json!({"error": error}));
    let answers = [
        error(401, json!({"message": format!("Incorrect API key: {KEY}")})),
        error(400, json!({"code": 400, "message": "API key not valid."})),
        error(429, json!({"code": "insufficient_quota", "message": "No quota"})),
        Answer::json(429, json!([{"error": {"code": 429, "message": "Slow down"}}])),
        error(400, json!({"code": "context_length_exceeded", "message": "Too long"})),
        error(400, json!({"message": "prompt is too long: 9 tokens > 8 maximum"})),
        error(400, json!({"code": "content_filter", "message": "Filtered"})),
        error(404, json!("model 'some-model' not found")),
        Answer::json(302, "").header("location", "/login"),
        Answer::new(502, "text/html", [format!("<h1>\r\n\x1bBad</h1>{}{KEY}", "é".repeat(185))]),
        Answer::stream([""; 0]),
        Answer::new(200, "application/json", vec![vec![b' '; 1 << 20]; 65])
            .header("x-should-retry", "false"),
    ];
    let mut errors = Vec::new();
    for answer in answers {
        let server = Server::start([answer]).await;
        let endpoint = Some(format!("{}/v1?code=secret", server.url));
        let model = connect("main", &Provider { endpoint, ..server.provider(Format::Chat.kind()) });
        let error = Conversation::new("Hello").ask(&*model.unwrap()).await.unwrap_err();
        errors.push(error.to_string().replace(&server.url, "URL"));
    }
    insta::assert_snapshot!(errors.join("\n"));
}

#[tokio::test]
async fn a_server_that_is_set_up_wrongly_is_asked_once_and_the_remedy_is_named() {
    for (status, message, remedy) in [
        (500, "tools param requires --jinja flag", "start llama-server with `--jinja`"),
        (400, "\"auto\" tool choice requires --enable-auto-tool-choice", "start vLLM with"),
        (400, "library/gemma:2b does not support tools", "a model that can call tools"),
        (404, "model \"m\" not found, try pulling it first", "`ollama pull`"),
        (400, "Function tools with reasoning_effort are not supported", "`reasoning_effort: none`"),
    ] {
        let server = Server::start([Answer::json(status, json!({"error": message}))]).await;
        let error = Conversation::new("Hello").ask(&*server.model(Ollama)).await.unwrap_err();
        assert!(
            matches!(&error, ModelError::Configuration { problem, .. } if problem.contains(remedy)),
            "{error}"
        );
        assert_eq!(server.received().len(), 1);
    }
}

#[tokio::test]
async fn a_closed_port_is_unreachable() {
    // Bound, so that nobody else has it, but not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}/v1", socket.local_addr().unwrap());
    let model = connect("main", &Provider { endpoint: Some(url.clone()), ..Provider::new(Ollama) });
    let error = Conversation::new("Hello").ask(&*model.unwrap()).await.unwrap_err();
    assert!(
        matches!(&error, ModelError::Unreachable { endpoint, .. } if *endpoint == url),
        "{error}"
    );
}
