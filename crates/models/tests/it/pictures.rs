//! Models that cannot see.

use countersign_config::ProviderKind::Ollama;
use countersign_config::{Provider, Vision};
use countersign_models::{ModelError, connect};
use serde_json::json;

use crate::conversation::Conversation;
use crate::formats::Format;
use crate::server::{Answer, Server};

#[tokio::test]
async fn what_a_model_cannot_see_becomes_a_note() {
    let mut conversation = Conversation::new("Book these.");
    conversation.picture("a.png", "image/png");
    conversation.picture("b\n.pdf", "application/pdf");
    let server = Server::start([Format::Chat.answer()]).await;
    let sent = async |vision| {
        let model = connect("main", &Provider { vision, ..server.provider(Ollama) }).unwrap();
        conversation.ask(&*model).await.unwrap();
        server.last().json()["messages"][1]["content"].clone()
    };
    let unseen =
        "is a picture or a scan, which you cannot see. Say so, and do not guess what it holds";
    let text = |first| {
        format!(
            "Book these.\n\nToday is 2027-01-02.\n\n(The file \"a.png\" {first}.)\n\n\
             (The file \"b\\n.pdf\" {unseen}.)"
        )
    };
    assert_eq!(sent(Some(Vision::None)).await, text(unseen));
    assert_eq!(
        sent(None).await,
        json!([
            {"type": "image_url", "image_url": {"url": "data:image/png;base64,+//+AA=="}},
            {"type": "text", "text": text("is attached")},
        ])
    );
}

#[tokio::test]
async fn a_refused_picture_is_not_sent_again_and_the_setting_is_named() {
    let refusal = json!({"error": {"message": "image input is not supported"}});
    let server = Server::start([Answer::json(500, refusal)]).await;
    let mut conversation = Conversation::new("Book this.");
    let without = conversation.ask(&*server.model(Ollama)).await;
    assert!(matches!(without, Err(ModelError::Unavailable { .. })), "{without:?}");
    conversation.picture("a.png", "image/png");
    assert_eq!(
        conversation.ask(&*server.model(Ollama)).await.unwrap_err().to_string(),
        "The model provider `main` refused a picture or a scan (HTTP 500: image input is not \
         supported). If the file is sound, choose a model that can see, or set the provider's \
         `vision` to `pictures` or `none`."
    );
    assert_eq!(server.received().len(), 3 + 1);
}
