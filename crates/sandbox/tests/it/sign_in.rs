use countersign_sandbox::{Credentials, Options, Quirk};
use reqwest::Method;

use crate::client::{Answer, Client, text};

async fn guarded() -> Client {
    let sign_in = Some(Credentials { id: "app".into(), secret: "key".into() });
    Client::with(Options { sign_in, ..Options::default() }).await
}

async fn grant(client: &Client, secret: &str, fields: [(&str, &str); 2]) -> Answer {
    let url = client.server.url().replace("/BC", "/contoso.example/oauth2/v2.0/token");
    let form = [[("client_id", "app"), ("client_secret", secret)], fields].concat();
    Answer::to(client.http.post(url).form(&form)).await
}

/// Who the sandbox takes the bearer for.
async fn bearer(client: &Client, token: &str) -> Option<String> {
    let answer = Answer::to(client.request(Method::GET, "journals").bearer_auth(token)).await;
    let user = client.sandbox.requests().pop().unwrap().user;
    assert_eq!(answer.status, if user.is_some() { 200 } else { 401 });
    user
}

const AS_APP: [(&str, &str); 2] =
    [("grant_type", "client_credentials"), ("scope", "https://erp.example/.default")];

#[tokio::test]
async fn wrong_or_missing_credentials_are_refused() {
    let client = guarded().await;
    assert_eq!(client.get("customers").await.refusal(), (401, "Authentication_InvalidCredentials"));
    let wrong = client.request(Method::GET, "customers").basic_auth("app", Some("guess"));
    assert_eq!(Answer::to(wrong).await.status, 401);
    assert_eq!(bearer(&client, "guess").await, None);
    assert_eq!(grant(&client, "guess", AS_APP).await.body["error"], "invalid_client");
}

#[tokio::test]
async fn an_applications_token_works_until_it_is_revoked() {
    let client = guarded().await;
    client.sandbox.set_quirks(&[Quirk::RevokedTokens]);
    let token = grant(&client, "key", AS_APP).await.ok();
    for expected in [Some("app"), Some("app"), Some("app"), None] {
        assert_eq!(bearer(&client, text(&token["access_token"])).await.as_deref(), expected);
    }
}

#[tokio::test]
async fn a_refresh_token_names_its_user_and_works_once() {
    let client = guarded().await;
    let refresh = async |token: &str| {
        grant(&client, "key", [("grant_type", "refresh_token"), ("refresh_token", token)]).await
    };
    let first = refresh("ana").await.ok();
    let second = refresh(text(&first["refresh_token"])).await.ok();
    assert_eq!(bearer(&client, text(&second["access_token"])).await.as_deref(), Some("ana"));
    assert_eq!(refresh(text(&first["refresh_token"])).await.body["error"], "invalid_grant");
}

#[test]
fn quirks_read_back_from_their_names() {
    assert_eq!(Quirk::ALL.map(|quirk| quirk.to_string().parse()), Quirk::ALL.map(Ok));
    assert!(
        "lost".parse::<Quirk>().unwrap_err().to_string().contains("Did you mean `lost-reply`?")
    );
}
