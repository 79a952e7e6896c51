//! Basic authentication, and Entra tokens for the app and for each user.

use std::sync::Arc;

use countersign_erp::{Cause, Erp};
use countersign_journal::CallStatus;
use countersign_sandbox::{Credentials, Options, Quirk};
use futures::future::join_all;

use crate::desk::{Desk, Keyring, Site, USER, configuration, connect, create, lookup, told};
use crate::relay::Answer;

/// Cargo sets these for a test, which cannot safely set any itself.
const RIGHT: &str = "CARGO_PKG_NAME";
const WRONG: &str = "CARGO_PKG_VERSION";

async fn site() -> Site {
    let credentials = Credentials { id: "app".into(), secret: env!("CARGO_PKG_NAME").into() };
    Site::open(Options { sign_in: Some(credentials), ..Options::default() }).await
}

fn entra(site: &Site, kind: &str, secret: &str) -> String {
    format!(
        "{}, auth: {{kind: {kind}, tenant: contoso, client_id: app, client_secret_env: {secret}, \
         authority: '{}'}}",
        site.relayed(),
        site.relay.origin
    )
}

fn grants(site: &Site) -> usize {
    site.relay.take().iter().filter(|it| it.target == "/contoso/oauth2/v2.0/token").count()
}

async fn as_app() -> Desk {
    let site = site().await;
    Desk::at(&entra(&site, "client-credentials", RIGHT), site, "customers: {WRITES}").await
}

#[tokio::test]
async fn basic_authentication_takes_its_key_from_the_environment() {
    let site = site().await;
    let companies = async |variable| {
        let auth =
            format!("{}, auth: {{kind: basic, user: app, key_env: {variable}}}", site.direct());
        let listed = connect(&configuration(&auth, "")).companies("erp", USER).await;
        listed.map(|it| it.len()).map_err(|error| error.to_string())
    };
    assert_eq!(companies(RIGHT).await, Ok(2));
    assert!(companies(WRONG).await.unwrap_err().contains("Check the connection's `auth`"));
    assert_eq!(
        companies("COUNTERSIGN_UNSET").await.unwrap_err(),
        "Signing in failed: the secret COUNTERSIGN_UNSET is neither \
         stored nor in the environment. Connection: erp."
    );
}

#[tokio::test]
async fn one_token_serves_every_request_and_outlives_a_new_configuration() {
    let site = site().await;
    let config = configuration(&entra(&site, "client-credentials", RIGHT), "");
    let erp = connect(&config);
    let kind = countersign_config::ToolType::WebService;
    let (listed, found) =
        tokio::join!(erp.companies("erp", USER), erp.discover("erp", None, kind, "maria"));
    assert!(listed.is_ok() && found.is_ok());
    let erp = erp.configured(&config);
    erp.refresh_metadata();
    erp.companies("erp", USER).await.unwrap();
    assert_eq!(grants(&site), 1);
}

#[tokio::test]
async fn a_token_is_renewed_when_it_expires() {
    let site = site().await;
    site.relay.rewrite(|json| json.replace("\"expires_in\":3599", "\"expires_in\":0"));
    let desk = Desk::at(&entra(&site, "client-credentials", RIGHT), site, "customers: {}").await;
    for _ in 0..3 {
        desk.select(lookup("customers", "")).await.unwrap();
    }
    assert_eq!(grants(&desk.site), 3);
}

#[tokio::test]
async fn a_revoked_token_is_renewed_for_reads_and_writes() {
    let desk = as_app().await;
    desk.site.sandbox.set_quirks(&[Quirk::RevokedTokens]);
    for _ in 0..4 {
        assert_eq!(desk.write(create("customers", "displayName=New")).await.status, CallStatus::Ok);
    }
    assert_eq!(grants(&desk.site), 1);
    let reads = (0..4).map(|_| desk.values("customers", "displayName eq 'New'", "displayName"));
    assert_eq!(join_all(reads).await, [["New"; 4]; 4]);
    assert_eq!(grants(&desk.site), 1);
}

#[tokio::test]
async fn a_token_is_renewed_only_once_for_a_request() {
    let desk = as_app().await;
    desk.site.relay.intercept(|it| (it.method == "GET").then(|| Answer::new(401, "")));
    desk.select(lookup("customers", "")).await.unwrap_err();
    let methods: Vec<_> = desk.site.relay.take().into_iter().map(|it| it.method).collect();
    assert_eq!(methods, ["GET", "POST", "GET"]);
}

#[tokio::test]
async fn a_write_that_cannot_sign_in_was_not_sent() {
    let mut desk = as_app().await;
    let permit = desk.approve(create("customers", "displayName=New")).await.unwrap();
    desk.erp = connect(&configuration(&entra(&desk.site, "client-credentials", WRONG), ""));
    assert_eq!(
        told(&desk.send(permit).await),
        "failed: Nothing was sent. Signing in failed: Entra answered \
         invalid_client: AADSTS7000215: Invalid client secret provided. Check `tenant`, \
         `client_id`, and the secret in CARGO_PKG_VERSION. Connection: erp."
    );
}

#[tokio::test]
async fn each_user_signs_in_as_themselves_and_their_token_rotates() {
    let (site, keyring) = (site().await, Arc::new(Keyring::default()));
    keyring.0.lock().unwrap().extend(["ana", "maria"].map(|it| (it.to_owned(), it.to_owned())));
    let config = configuration(&entra(&site, "delegated", RIGHT), "");
    let start = || Erp::new(keyring.clone()).configured(&config);
    // The sandbox takes each refresh token once, so a second start needs the one that was saved.
    for erp in [start(), start()] {
        erp.companies("erp", "ana").await.unwrap();
        erp.companies("erp", "maria").await.unwrap();
    }
    let users: Vec<_> = site.sandbox.requests().into_iter().filter_map(|it| it.user).collect();
    assert_eq!(users, ["ana", "maria", "ana", "maria"]);

    keyring.0.lock().unwrap().insert("ana".into(), "ana".into());
    let erp = start();
    let expired = Cause::NotConnected { connection: "erp".into(), user: "ana".into() };
    assert_eq!(erp.companies("erp", "ana").await.unwrap_err().cause, expired);
    assert_eq!(
        erp.companies("erp", "tom").await.unwrap_err().to_string(),
        "tom is not signed in to Business Central, or the sign-in has expired. Connect on the \
         Account page, or run `countersign connect erp --as tom`. Connection: erp."
    );
}
