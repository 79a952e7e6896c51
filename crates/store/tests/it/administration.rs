use countersign_journal::{FileId, Prefix};
use countersign_store::{Options, Store, StoreError, StoredFile};
use secrecy::ExposeSecret as _;

use crate::fixture::{Database, Engine, on_both_engines};
use crate::script::names;

on_both_engines!(a_configuration_is_saved_only_on_top_of_the_latest);
async fn a_configuration_is_saved_only_on_top_of_the_latest(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    assert_eq!(store.configuration(None).await.unwrap(), None);
    let save = async |author, body: &str, expected| {
        store.save_configuration(author, body.into(), format!("+ {body}"), expected, &[]).await
    };
    assert_eq!(save("ana", "one\0", 0).await.unwrap(), 1);
    for stale in [0, 2, u64::MAX] {
        assert!(matches!(save("bo", "stale", stale).await, Err(StoreError::Conflict)));
    }
    assert_eq!(save("bo", "two", 1).await.unwrap(), 2);

    let body = async |version| store.configuration(version).await.unwrap().map(|it| it.body);
    assert_eq!(body(None).await.as_deref(), Some("two"));
    assert_eq!(body(Some(1)).await.as_deref(), Some("one\0"));
    assert_eq!(body(Some(3)).await, None);
    assert_eq!(store.configuration_version().await.unwrap(), 2);
    let history = store.configuration_history(None, 9).await.unwrap();
    let history: Vec<_> =
        history.iter().map(|it| (it.version, &*it.author, &*it.difference)).collect();
    assert_eq!(history, [(2, "bo", "+ two"), (1, "ana", "+ one\0")]);
    let report = store.verify(None).await.unwrap();
    assert_eq!((report.entries, report.problems), (2, vec![]));
}

on_both_engines!(a_token_works_until_it_is_revoked_and_both_ends_are_audited);
async fn a_token_works_until_it_is_revoked_and_both_ends_are_audited(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let scopes = names(&["run", "approve"]);
    let secret = store.issue_token("root", "ana", "", &scopes).await.unwrap();
    let token = store.token(secret.expose_secret()).await.unwrap().unwrap();
    assert_eq!((&*token.holder, &token.scopes), ("ana", &scopes));
    assert_eq!(store.tokens().await.unwrap(), std::slice::from_ref(&token));
    assert_eq!(store.token(&token.id).await.unwrap(), None);

    assert!(store.revoke_token("root", &token.id).await.unwrap());
    assert!(!store.revoke_token("root", &token.id).await.unwrap());
    assert_eq!(store.token(secret.expose_secret()).await.unwrap(), None);
    assert_eq!(store.verify(None).await.unwrap().entries, 2);
}

on_both_engines!(files_and_prefixes_come_back_whole);
async fn files_and_prefixes_come_back_whole(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    for bytes in [Vec::new(), (0..=255).collect()] {
        let file = store.save_file("ana", "a\0é.bin", bytes.clone()).await.unwrap();
        let expected = StoredFile { file: file.clone(), owner: "ana".into(), bytes };
        assert_eq!(store.file(file.id).await.unwrap(), Some(expected));
        assert_eq!(store.file_info(file.id).await.unwrap(), Some((file, "ana".into())));
    }
    let file = store.save_file("ana", "abc", b"abc".into()).await.unwrap();
    assert_eq!(file.digest, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_eq!(store.file(FileId::fresh()).await.unwrap(), None);

    let text = r#"{"system":"Be brief","verbs":[{"name":"v","description":"","parameters":{ "max": 1.10 }}]}"#;
    let prefix: Prefix = serde_json::from_str(text).unwrap();
    let digest = store.save_prefix(&prefix).await.unwrap();
    assert_eq!(database.open().await.save_prefix(&prefix).await.unwrap(), digest);
    assert_eq!(serde_json::to_string(&store.prefix(&digest).await.unwrap()).unwrap(), text);

    database.execute("DROP TABLE prefixes").await;
    assert_eq!(store.save_prefix(&prefix).await.unwrap(), digest, "it asks no database");
}

on_both_engines!(a_secret_opens_only_under_its_own_name_and_key);
async fn a_secret_opens_only_under_its_own_name_and_key(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    assert!(store.secret("erp").await.unwrap().is_none());
    store.set_secret("erp", "old".into()).await.unwrap();
    store.set_secret("erp", "new".into()).await.unwrap();
    let reopened = database.open().await;
    assert_eq!(reopened.secret("erp").await.unwrap().unwrap().expose_secret(), "new");

    let key = Some(format!("{}=", "A".repeat(43)).into());
    let stranger = Store::open(Options { secret_key: key, ..database.options.clone() }).await;
    assert!(matches!(stranger.unwrap().secret("erp").await, Err(StoreError::Secret(_))));
    database.execute("UPDATE secrets SET name = 'model'").await;
    assert!(matches!(store.secret("model").await, Err(StoreError::Secret(_))));
}

#[tokio::test]
async fn no_secret_or_token_reaches_the_disk() {
    let database = Database::sqlite();
    let store = database.open().await;
    store.set_secret("name-canary", "value-canary".into()).await.unwrap();
    let token = store.issue_token("root", "ana", "", &[]).await.unwrap();

    let files = database.options.folder.read_dir().unwrap();
    let disk: Vec<u8> = files.flat_map(|it| std::fs::read(it.unwrap().path()).unwrap()).collect();
    let disk = String::from_utf8_lossy(&disk);
    let found = ["name-canary", "value-canary", token.expose_secret()].map(|it| disk.contains(it));
    assert_eq!(found, [true, false, false]);
}
