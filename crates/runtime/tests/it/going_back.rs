//! Restoring a version, undoing one change, and where stored keys go.

use countersign_config::{Config, Loaded};
use countersign_runtime::{Applied, Error, Scope};
use countersign_world::{ANA, MARIA, RITA, World, assert_has};
use secrecy::ExposeSecret;

async fn latest(world: &World) -> (u64, Config) {
    world.runtime.configuration().await.unwrap()
}

#[tokio::test]
async fn a_restore_is_refused_once_someone_else_has_saved() {
    let world = World::new().await;
    world.configure("users: {rita: {roles: [auditor]}}").await;
    let (previewed, _) = latest(&world).await;
    world.configure("users: {nora: {}}").await;
    let restored = world.runtime.setup(ANA).restore_on(1, Some(previewed)).await;
    assert!(matches!(restored, Err(Error::StaleVersion(3))));
    assert!(latest(&world).await.1.users.contains_key("nora"));
}

#[tokio::test]
async fn going_back_and_forth_keeps_a_users_credentials() {
    let world = World::new().await;
    world.configure("users: {nora: {}}").await;
    let token = world.runtime.account("nora").issue_token("own", &[Scope::Run]).await.unwrap();
    let sign_in = world.runtime.portal().sign_in();
    let works = async || sign_in.token_holder(token.expose_secret()).await.unwrap().is_some();
    world.runtime.setup(ANA).restore(1).await.unwrap();
    assert!(!works().await);
    world.runtime.setup(ANA).restore(2).await.unwrap();
    assert!(works().await);
}

#[tokio::test]
async fn one_change_is_undone_and_those_after_it_stay() {
    let world = World::new().await;
    world.configure("users: {rita: {roles: [auditor], name: Rita}}").await;
    world.configure("users: {rita: {email: rita@larkspur.example}, nora: {}}").await;
    let setup = world.runtime.setup(ANA);
    setup.undo(2, None).await.unwrap();
    let users = latest(&world).await.1.users;
    assert!(users[RITA].roles.is_empty() && users[RITA].name.is_none());
    assert!(users[RITA].email.is_some() && users.contains_key("nora"));

    world.configure("users: {rita: {email: other@larkspur.example}}").await;
    assert_has(setup.undo(3, None).await.unwrap_err().to_string(), &["email"]);
}

/// As a card in Setup saves it.
async fn save(
    world: &World,
    by: &str,
    version: u64,
    endpoint: &str,
    key: Option<&str>,
) -> Result<Applied, Error> {
    let mut loaded = Loaded::default();
    loaded.config = latest(world).await.1;
    loaded.config.providers["spare"].endpoint = Some(endpoint.into());
    let name = |key: &str| format!("KEY_{}", key.to_uppercase());
    if let Some(key) = key {
        loaded.config.providers["spare"].api_key_env = Some(name(key));
    }
    let secrets = Vec::from_iter(key.map(|it| (name(it), it.into())));
    world.runtime.setup(by).submit_with_secrets(loaded, Some(version), secrets).await
}

#[tokio::test]
async fn of_two_keys_entered_at_once_one_is_refused_and_the_history_has_the_other() {
    const HERE: &str = "https://one.example/v1";
    let spare =
        format!("providers: {{spare: {{kind: openai, endpoint: '{HERE}', api_key_env: KEY_A}}}}");
    let world = World::with(&spare).await;
    let (one, other) = tokio::join!(
        save(&world, ANA, 1, HERE, Some("a")),
        save(&world, MARIA, 1, HERE, Some("a"))
    );
    let (saved, refused) = if one.is_ok() { (one, other) } else { (other, one) };
    assert_eq!(saved.unwrap().difference, "The secret KEY_A was entered.\n");
    assert!(matches!(refused, Err(Error::StaleVersion(2))));
}

#[tokio::test]
async fn a_restore_does_not_send_a_key_to_an_address_that_it_was_not_given_for() {
    let spare =
        "providers: {spare: {kind: openai, endpoint: 'https://old.example', api_key_env: KEY_A}}";
    let world = World::with(spare).await;
    save(&world, ANA, 1, "https://new.example", Some("a")).await.unwrap();
    let refusal = world.runtime.setup(ANA).restore(1).await.unwrap_err();
    assert_has(refusal.to_string(), &["was given for another address"]);
}

#[tokio::test]
async fn a_key_is_not_moved_by_deleting_its_provider_first() {
    let at = |host| {
        format!(
            "providers: {{spare: {{kind: openai, endpoint: 'https://{host}', api_key_env: KEY_A}}}}"
        )
    };
    let world = World::with(&at("old.example")).await;
    world.runtime.setup(ANA).set_secret("KEY_A", "a".into()).await.unwrap();
    world.configure("providers: {spare: null}").await;
    world.configure(&at("new.example")).await;
    world.configure("providers: {spare: null}").await;
    assert_has(
        world.runtime.setup(ANA).restore(1).await.unwrap_err().to_string(),
        &["another address"],
    );
    world.runtime.setup(ANA).restore(3).await.unwrap();
}

#[tokio::test]
async fn going_back_gives_a_newcomer_nothing_of_an_earlier_user_of_the_name() {
    let world = World::new().await;
    world.configure("users: {bo: {roles: [admin], permission_sets: [everything]}}").await;
    world.configure("users: {bo: null}").await;
    world.configure("users: {bo: {name: New Bo}, rita: {name: Rita}}").await;
    let newcomer = latest(&world).await.1.users["bo"].clone();
    let setup = world.runtime.setup(ANA);
    assert_has(setup.undo(2, None).await.unwrap_err().to_string(), &["an earlier user"]);
    setup.restore(2).await.unwrap();
    let users = latest(&world).await.1.users;
    assert_eq!((&users["bo"], &users[RITA].name), (&newcomer, &None));
}

#[tokio::test]
async fn a_second_provider_leaves_the_agents_with_the_first() {
    let world = World::with("agents: {assistant: {provider: null}}").await;
    let second = serde_json::value::to_raw_value(&serde_json::json!({"kind": "ollama"})).unwrap();
    world.runtime.setup(ANA).edit("providers", "second", Some(&second), None).await.unwrap();
    assert_eq!(latest(&world).await.1.agents["assistant"].provider.as_deref(), Some("main"));
}
