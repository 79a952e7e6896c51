use countersign_store::Method;
use jiff::Timestamp;
use secrecy::ExposeSecret as _;

use crate::fixture::{Database, Engine, on_both_engines};
use crate::release::Release;

const ARGON2: &str = "argon2id 2 19456";

async fn schemes(database: &Database) -> Vec<String> {
    database.texts("SELECT scheme || ' ' || rounds || ' ' || memory FROM passwords").await
}

on_both_engines!(a_new_password_is_stored_as_argon2id_and_opens_only_its_own_account);
async fn a_new_password_is_stored_as_argon2id_and_opens_only_its_own_account(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    store.set_password("ana", "the first one".into()).await.unwrap();
    let version = store.password_version("ana").await.unwrap();
    store.set_password("ana", "the second one".into()).await.unwrap();
    assert_ne!(store.password_version("ana").await.unwrap(), version);
    assert_eq!(schemes(&database).await, [ARGON2]);
    for (user, password, is_right) in [
        ("ana", "the second one", true),
        ("ana", "the first one", false),
        ("bo", "the second one", false),
        ("bo", "", false),
    ] {
        assert_eq!(store.is_password(user, password.into()).await.unwrap(), is_right);
    }
}

on_both_engines!(a_pbkdf2_hash_is_replaced_by_the_right_password_and_nothing_else_changes);
async fn a_pbkdf2_hash_is_replaced_by_the_right_password_and_nothing_else_changes(engine: Engine) {
    let release = Release::first(engine);
    let database = release.database().await;
    let store = database.open().await;
    let facts = release.facts();
    let password = facts["password"].as_str().unwrap();
    let session = store.start_session("maria", Method::Link, Timestamp::MAX).await.unwrap();
    let version = store.password_version("maria").await.unwrap();

    assert!(!store.is_password("maria", "not her password".into()).await.unwrap());
    assert_eq!(schemes(&database).await, ["pbkdf2-sha256 600000 0"]);
    for _ in 0..2 {
        assert!(store.is_password("maria", password.into()).await.unwrap());
        assert_eq!(schemes(&database).await, [ARGON2]);
    }
    assert!(!store.is_password("maria", "not her password".into()).await.unwrap());
    assert_eq!(store.password_version("maria").await.unwrap(), version);
    assert!(store.session(session.expose_secret()).await.unwrap().is_some());
}

/// A scheme whose hash cannot be worked out shows, without a stopwatch, which checks try it.
#[tokio::test]
async fn every_name_is_put_through_every_scheme_that_is_in_use() {
    let database = Database::sqlite();
    let store = database.open().await;
    for user in ["ana", "bo"] {
        store.set_password(user, "a long password".into()).await.unwrap();
    }
    let impossible =
        "UPDATE passwords SET scheme = 'pbkdf2-sha256', rounds = 0 WHERE user_name = 'bo'";
    database.execute(impossible).await;
    for user in ["ana", "bo", "nobody"] {
        assert!(store.is_password(user, "a long password".into()).await.is_err(), "{user}");
    }
}
