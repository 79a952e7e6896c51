//! The keys and tokens with which a connection signs in.

use countersign_sandbox::{self as sandbox, Credentials};
use countersign_world::{ANA, World, WorldOptions, assert_has};
use serde_json::json;

#[tokio::test]
async fn only_a_delegated_connection_takes_a_users_token() {
    let refused = World::new().await.runtime.account(ANA).connect("erp", "token".into()).await;
    assert_has(refused.unwrap_err().to_string(), &["`erp` does not use delegated sign-in"]);
}

#[tokio::test]
async fn a_stored_key_opens_business_central_without_a_restart() {
    let sign_in = Some(Credentials { id: "app".into(), secret: "the-right-key".into() });
    let world = World::start(WorldOptions {
        sandbox: sandbox::Options { sign_in, ..Default::default() },
        yaml: "connections: {erp: {auth: {kind: basic, user: app, key_env: STORED_BC_KEY}}}",
        ..WorldOptions::default()
    })
    .await;
    let lookup = async || json!(world.lookup(json!({"tool": "customers"})).await).to_string();
    assert_has(
        lookup().await,
        &["the secret STORED_BC_KEY is neither stored nor in the environment"],
    );
    world.runtime.setup(ANA).set_secret("STORED_BC_KEY", "the-right-key".into()).await.unwrap();
    assert_has(lookup().await, &["C10000"]);
}
